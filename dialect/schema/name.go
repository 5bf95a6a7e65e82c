package schema

import (
	"strconv"
	"unicode/utf8"
)

// MaxName is the most bytes that a name has.
const MaxName = 63

// FreeName is the first of wanted, wanted_2, wanted_3, …, cut to fit, that is not taken.
func FreeName(wanted string, taken func(string) bool) string {
	for n := 1; ; n++ {
		if name := Numbered(wanted, n, MaxName); !taken(name) {
			return name
		}
	}
}

// Numbered is the nth of wanted, wanted_2, wanted_3, …, cut to limit bytes.
func Numbered(wanted string, n, limit int) string {
	suffix := ""
	if n > 1 {
		suffix = "_" + strconv.Itoa(n)
	}
	return Clip(wanted, limit-len(suffix)) + suffix
}

// FreeColumnName is FreeName among t's columns.
func (t *Table) FreeColumnName(wanted string) string {
	return FreeName(wanted, func(name string) bool { return t.Named(name) >= 0 })
}

// Clip cuts a name to at most limit bytes, between characters.
func Clip(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	for limit > 0 && !utf8.RuneStart(name[limit]) {
		limit--
	}
	return name[:limit]
}
