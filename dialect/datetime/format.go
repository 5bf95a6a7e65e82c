package datetime

import "strconv"

// AppendDate prints a date.
func AppendDate(dst []byte, date int64) []byte {
	if !FiniteDate(date) {
		return appendInfinity(dst, date)
	}
	return appendEra(appendCivil(dst, date), date)
}

// AppendTime prints a time of day.
func AppendTime(dst []byte, n int64) []byte { return appendClock(dst, uint64(n)) }

// AppendTimestamp prints a timestamp.
func AppendTimestamp(dst []byte, n int64) []byte {
	if !FiniteTimestamp(n) {
		return appendInfinity(dst, n)
	}
	return appendEra(appendLocal(dst, n), FloorDiv(n, Day))
}

// AppendTimestamptz prints a timestamptz as a zone's clocks show it.
func AppendTimestamptz(dst []byte, n int64, z *Zone) []byte {
	if !FiniteTimestamp(n) {
		return appendInfinity(dst, n)
	}
	offset := z.Offset(n)
	n += offset * Second
	return appendEra(appendOffset(appendLocal(dst, n), offset), FloorDiv(n, Day))
}

// AppendInterval prints an interval.
func AppendInterval(dst []byte, iv Interval) []byte {
	start, afterNegative := len(dst), false
	begin := func(negative bool) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if negative {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = negative
	}
	for i, n := range [...]int32{iv.Months / 12, iv.Months % 12, iv.Days} {
		if n == 0 {
			continue
		}
		begin(n < 0)
		dst = strconv.AppendUint(dst, magnitude(int64(n)), 10)
		dst = append(dst, [...]string{" year", " mon", " day"}[i]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if iv.Micros != 0 || len(dst) == start {
		begin(iv.Micros < 0)
		dst = appendClock(dst, magnitude(iv.Micros))
	}
	return dst
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendLocal(dst []byte, n int64) []byte {
	date, clock := Split(n)
	return AppendTime(append(appendCivil(dst, date), ' '), clock)
}

func appendCivil(dst []byte, date int64) []byte {
	year, month, day := Civil(date)
	if year <= 0 {
		year = 1 - year
	}
	dst = appendPair(appendPair(dst, uint64(year)/100), uint64(year)%100)
	dst = appendPair(append(dst, '-'), uint64(month))
	return appendPair(append(dst, '-'), uint64(day))
}

func appendEra(dst []byte, date int64) []byte {
	const firstDateAD = -719162
	if date < firstDateAD {
		return append(dst, " BC"...)
	}
	return dst
}

func appendClock(dst []byte, n uint64) []byte {
	seconds, micros := n/uint64(Second), n%uint64(Second)
	dst = appendPair(dst, seconds/3600)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if micros == 0 {
		return dst
	}
	dst = appendPair(appendPair(appendPair(append(dst, '.'), micros/10000), micros/100%100), micros%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func appendOffset(dst []byte, offset int64) []byte {
	sign, seconds := byte('+'), magnitude(offset)
	if offset < 0 {
		sign = '-'
	}
	dst = appendPair(append(dst, sign), seconds/3600)
	if seconds%3600 != 0 {
		dst = appendPair(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendPair(append(dst, ':'), seconds%60)
	}
	return dst
}

// appendPair prints at least two digits.
func appendPair(dst []byte, n uint64) []byte {
	if n >= 100 {
		return strconv.AppendUint(dst, n, 10)
	}
	return append(dst, '0'+byte(n/10), '0'+byte(n%10))
}
