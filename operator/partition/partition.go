// Package partition gives the ranges and names of a rule's partitions. Ranges follow
// the calendar in UTC and restart with each larger unit, so that every node finds the
// same ones without agreeing on an origin, and a name says what its partition holds.
package partition

import (
	"fmt"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

const dayMicros = 24 * int64(time.Hour/time.Microsecond)

// Only the years that a name can spell have partitions.
var (
	earliest = time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	latest   = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
)

// maxCount keeps ranges far from overflow.
const maxCount = 10000

// Range is one partition's span of time. Its JSON form is stored.
type Range struct {
	// Label is the middle of its name, as "2026_08_11_d01". It tells the range from any other.
	Label string `json:"label"`
	// From and To are microseconds since 1970. To is not in the range.
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Check refuses a rule that has no ranges.
func Check(p schema.Partitioning) error {
	switch p.Unit {
	case schema.Hour, schema.Day, schema.Week, schema.Month, schema.Year:
		if p.Count >= 1 && p.Count <= maxCount {
			return nil
		}
	}
	return pgerr.New(pgerr.InvalidParameterValue, "cannot partition by %d %s", p.Count, p.Unit).
		WithHint("Use 1 to %d hours, days, weeks, months or years.", maxCount)
}

// Of finds the range of a checked rule that holds v, a date or a timestamp of type t.
// There is none for NULL, the infinities, or a year before 1 or after 9999.
func Of(p schema.Partitioning, t types.Type, v types.Value) (Range, bool) {
	if from, to := (Range{From: earliest, To: latest}).Bounds(t); v.IsNull() || v.Int() < from || v.Int() >= to {
		return Range{}, false
	}
	micros := v.Int()
	if t.Is(types.KindDate) {
		micros *= dayMicros
	}
	at, n := time.UnixMicro(micros).UTC(), p.Count
	year, month, day := at.Year(), int(at.Month()), at.Day()
	switch p.Unit {
	case schema.Hour:
		i := at.Hour() / n
		label := fmt.Sprintf("%04d_%02d_%02d_%02d_h%02d", year, month, day, i, n)
		return Range{label, start(year, month, day, i*n), start(year, month, day, min((i+1)*n, 24))}, true
	case schema.Day, schema.Week:
		if p.Unit == schema.Week {
			n *= 7
		}
		i := (day - 1) / n
		label := fmt.Sprintf("%04d_%02d_%02d_d%02d", year, month, ordinal(i, n), n)
		return Range{label, start(year, month, i*n+1, 0), min(start(year, month, (i+1)*n+1, 0), start(year, month+1, 1, 0))}, true
	case schema.Month:
		i := (month - 1) / n
		label := fmt.Sprintf("%04d_%02d_m%02d", year, ordinal(i, n), n)
		return Range{label, start(year, i*n+1, 1, 0), start(year, min((i+1)*n, 12)+1, 1, 0)}, true
	}
	first := year / n * n
	return Range{fmt.Sprintf("%04d_y%02d", first, n), max(start(first, 1, 1, 0), earliest), min(start(first+n, 1, 1, 0), latest)}, true
}

// ordinal is how a name counts: a single day or month by its own number, and runs of them from 0.
func ordinal(i, n int) int {
	if n == 1 {
		return i + 1
	}
	return i
}

func start(year, month, day, hour int) int64 {
	return time.Date(year, time.Month(month), day, hour, 0, 0, 0, time.UTC).UnixMicro()
}

// Bounds gives From and To as values of a date or timestamp type hold them.
func (r Range) Bounds(t types.Type) (from, to int64) {
	if t.Is(types.KindDate) {
		return daysUp(r.From), daysUp(r.To)
	}
	return r.From, r.To
}

func daysUp(micros int64) int64 {
	if micros%dayMicros > 0 {
		return micros/dayMicros + 1
	}
	return micros / dayMicros
}

// Overlaps reports whether two ranges share an instant.
func (r Range) Overlaps(o Range) bool { return r.From < o.To && o.From < r.To }

// Name is the partition's name, as par_t_2026_08_11_d01_ts.
func (r Range) Name(table, column string) string {
	return "par_" + table + "_" + r.Label + "_" + column
}
