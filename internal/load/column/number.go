package column

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// The decimal marks, as indexes.
const (
	point = iota
	comma
)

var typographic = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func allDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return true
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return false
		}
	}
	return true
}

// readNumber gives the JSON form of a number as people write it with a decimal mark, or "" if it is none.
func readNumber(s string, mark int) string {
	if !isASCII(s) {
		s = typographic.Replace(width.Narrow.String(s))
	}
	sign := ""
	switch last := len(s) - 1; {
	case last < 1:
	case s[0] == '-':
		sign, s = "-", s[1:]
	case s[0] == '+':
		s = s[1:]
	case s[0] == '(' && s[last] == ')':
		sign, s = "-", s[1:last]
	case s[last] == '-':
		sign, s = "-", s[:last]
	}
	if s == "" || !isDigit(s[0]) && s[0] != ".,"[mark] {
		return ""
	}
	exponent := ""
	if at := strings.IndexAny(s, "eE"); at >= 0 {
		if _, err := strconv.ParseInt(s[at+1:], 10, 10); err != nil {
			return ""
		}
		s, exponent = s[:at], s[at:]
	}
	whole, fraction, _ := strings.Cut(s, ".,"[mark:mark+1])
	if at := strings.IndexAny(whole, ",."[mark:mark+1]+" '"); at >= 0 {
		whole = ungroup(whole, whole[at:at+1])
	}
	if whole+fraction == "" || !allDigits(whole) || !allDigits(fraction) {
		return ""
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if fraction != "" {
		return sign + whole + "." + fraction + exponent
	}
	return sign + whole + exponent
}

// ungroup removes thousands separators, if they stand in threes or as in India's 12,34,567.
func ungroup(whole, separator string) string {
	groups := strings.Split(whole, separator)
	last := len(groups) - 1
	if groups[0] == "" || groups[0][0] == '0' || len(groups[0]) > 3 || len(groups[last]) != 3 {
		return whole
	}
	for _, group := range groups[1:last] {
		if len(group) != 3 && (len(group) != 2 || separator != ",") {
			return whole
		}
	}
	return strings.Join(groups, "")
}

// isCode reports whether a number is rather a name: 007, a telephone number or an IP address.
func isCode(s string) bool {
	const shortestTelephone = len("+12345678")
	if len(s) > 1 && s[0] == '0' && isDigit(s[1]) || len(s) >= shortestTelephone && s[0] == '+' && !strings.ContainsAny(s, ".,") {
		return true
	}
	return strings.Count(s, ".") == 3 && !strings.Contains(s, ",")
}

// isFloatWord reports whether s is one of the values of a float that have no digits.
func isFloatWord(s string) bool {
	s = strings.TrimLeft(s, "+-")
	return strings.EqualFold(s, "nan") || strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity")
}

// span is what a column's numbers need of its type.
type span struct {
	count                             int64
	fraction, beyondDouble, beyondInt bool
	// uneven says that some number is not whole, and not merely written like 12.0.
	uneven          bool
	least, greatest float64
}

func (s *span) add(number string) {
	x, _ := strconv.ParseFloat(number, 64)
	if s.count++; s.count == 1 {
		s.least, s.greatest = x, x
	}
	s.least, s.greatest = min(s.least, x), max(s.greatest, x)
	if strings.ContainsAny(number, ".eE") {
		s.fraction, s.uneven = true, s.uneven || x != math.Trunc(x)
	} else if math.Abs(x) >= 1<<53 {
		_, err := strconv.ParseInt(number, 10, 64)
		s.beyondDouble, s.beyondInt = true, s.beyondInt || err != nil
	}
}

// withoutZeroFraction turns 12.0 into 12.
func withoutZeroFraction(number string) string {
	if whole, fraction, ok := strings.Cut(number, "."); ok && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return number
}

// readBool reads the words for a boolean. Single letters and digits are as often something else.
func readBool(s string) (value string, ok bool) {
	if len(s) > len("falsch") {
		return "", false
	}
	switch strings.ToLower(s) {
	case "true", "yes", "wahr", "vrai":
		return "true", true
	case "false", "no", "falsch", "faux":
		return "false", true
	}
	return "", false
}
