package text

import (
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

// repeatEntries have no forms, as no other engine keeps to maxLength.
func repeatEntries() []*function.Function {
	counted, filled := function.Of(types.Text, types.Int4), function.Of(types.Text, types.Int4, types.Text)
	lpad := func(a []types.Value) (string, error) { return pad(a, true) }
	rpad := func(a []types.Value) (string, error) { return pad(a, false) }
	return []*function.Function{
		fallible("repeat", counted, types.Text, func(a []types.Value) (string, error) { return repeat(a[0].Str(), a[1].Int()) }),
		fallible("lpad", counted, types.Text, lpad), fallible("lpad", filled, types.Text, lpad),
		fallible("rpad", counted, types.Text, rpad), fallible("rpad", filled, types.Text, rpad),
	}
}

func repeat(s string, n int64) (string, error) {
	n = max(n, 0)
	if err := checkLength(int64(len(s)) * n); err != nil {
		return "", err
	}
	return strings.Repeat(s, int(n)), nil
}

func pad(a []types.Value, onLeft bool) (string, error) {
	s, width, fill := a[0].Str(), a[1].Int(), " "
	if len(a) == 3 {
		fill = a[2].Str()
	}
	return widen(s[:characters.offset(s, width)], width, fill, onLeft)
}

// widen brings s up to a width with repeats of fill.
func widen(s string, width int64, fill string, onLeft bool) (string, error) {
	missing, period := width-characters.count(s), characters.count(fill)
	if missing <= 0 || period == 0 {
		return s, nil
	}
	whole, err := repeat(fill, missing/period)
	if err != nil {
		return "", err
	}
	part := fill[:characters.offset(fill, missing%period)]
	if onLeft {
		return join(whole, part, s)
	}
	return join(s, whole, part)
}
