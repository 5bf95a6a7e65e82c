package schema

import (
	"strconv"

	"tributary/dialect/identifier"
)

// FreeName is the first of wanted, wanted_2, wanted_3, …, cut to fit, that is not taken.
func FreeName(wanted string, taken func(string) bool) string {
	for n := 1; ; n++ {
		if name := Numbered(wanted, n, identifier.MaxBytes); !taken(name) {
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
	return identifier.Clip(wanted, limit-len(suffix)) + suffix
}

// FreeColumnName is FreeName among t's columns.
func (t *Table) FreeColumnName(wanted string) string {
	return FreeName(wanted, func(name string) bool { return t.Named(name) >= 0 })
}
