package datetime

import "math"

// Sum adds up products, and remembers whether any step overflowed an int64.
type Sum struct {
	Total    int64
	Overflow bool
}

// Add adds n times a scale that is not zero.
func (s *Sum) Add(n, scale int64) {
	product := n * scale
	total := s.Total + product
	if product/scale != n || n == math.MinInt64 && scale == -1 || total < s.Total != (product < 0) {
		s.Overflow = true
	}
	s.Total = total
}

func fitsInt32(n int64) bool { return n == int64(int32(n)) }
