package datetime

// isoMoment is the fast path for what programs write: 2024-01-02, then perhaps
// a space or T and 03:04:05.678, then perhaps Z, +05, +0530 or +05:30. It leaves
// anything else, errors included, to the general reader.
func isoMoment(s string, zone *Zone) (m moment, ok bool) {
	if len(s) < 10 || s[4] != '-' || s[7] != '-' {
		return m, false
	}
	century, year, month, day := pair(s, 0), pair(s, 2), pair(s, 5), pair(s, 8)
	if century < 1 || year < 0 || month < 1 || month > 12 || day < 1 || day > DaysIn(century*100+year, month) {
		return m, false
	}
	m.date = DateOf(century*100+year, month, day)
	if s = s[10:]; s != "" {
		if s[0] != ' ' && s[0] != 'T' {
			return m, false
		}
		if m.clock, s, ok = isoClock(s[1:]); !ok {
			return m, false
		}
	}
	switch s {
	case "":
		m.zone = zone
	case "Z":
	default:
		m.offset, ok = isoOffset(s)
		return m, ok
	}
	return m, true
}

func isoClock(s string) (n int64, rest string, ok bool) {
	if len(s) < 8 || s[2] != ':' || s[5] != ':' {
		return 0, "", false
	}
	hour, minute, second := pair(s, 0), pair(s, 3), pair(s, 6)
	if hour|minute|second < 0 || hour > 23 || minute > 59 || second > 59 {
		return 0, "", false
	}
	n, rest = hour*Hour+minute*Minute+second*Second, s[8:]
	if first(rest) != '.' {
		return n, rest, true
	}
	i, digits, scale := 1, int64(0), int64(1)
	for ; i < len(rest) && i <= 9 && isDigit(rest[i]); i++ {
		digits, scale = digits*10+int64(rest[i]-'0'), scale*10
	}
	return n + fractionMicros(float64(digits)/float64(scale)), rest[i:], true
}

func isoOffset(s string) (seconds int64, ok bool) {
	var minutes int64
	switch {
	case len(s) == 5, len(s) == 6 && s[3] == ':':
		minutes = pair(s, len(s)-2)
	case len(s) != 3:
		return 0, false
	}
	hours := pair(s, 1)
	seconds, ok = hours*3600+minutes*60, hours|minutes >= 0 && hours <= 15 && minutes <= 59
	if s[0] == '-' {
		return -seconds, ok
	}
	return seconds, ok && s[0] == '+'
}

// pair reads two digits, or gives -1.
func pair(s string, at int) int64 {
	tens, ones := s[at]-'0', s[at+1]-'0'
	if tens > 9 || ones > 9 {
		return -1
	}
	return int64(tens*10 + ones)
}
