package distribution

import (
	"testing"

	"tributary/dialect/types"
)

func TestAValueHasOneKeyInSQLAndInJSON(t *testing.T) {
	for _, c := range []struct {
		typ  types.Type
		sql  string
		json []string
		want Key
	}{
		{types.Int8, "7", []string{`7`, `7.0`, `"007"`, `0.7e1`}, "7"},
		{types.Int8, "9007199254740993", []string{`9007199254740993`}, "9007199254740993"},
		{types.Float8, "1e15", []string{`1000000000000000`}, "1000000000000000"},
		{types.Float8, "-0", []string{`0`, `-0.0`}, "0"},
		{types.Float4, "0.1", []string{`0.10`, `1e-1`}, "0.1"},
		{types.Decimal(6, 3), "2.5", []string{`2.5`}, "2.5"},
		{types.Bool, "yes", []string{`true`}, "true"},
		{types.Type{Kind: types.KindBpchar, Sized: true, Size: 9}, "Pump É", []string{`"pump \u00c9"`}, "pump É"},
		{types.Timestamp, "1970-01-02 00:00", []string{`"1970-01-02T02:00:00+02:00"`, `"1970-01-02"`}, "86400000000"},
		{types.Timestamptz, "1970-01-01 01:00:01.5+01", []string{`"1970-01-01T00:00:01.500Z"`}, "1500000"},
		{types.JSONB, `{"b":1,"a":2}`, []string{`{ "a":2, "b":1 }`}, `{"a": 2, "b": 1}`},
		{types.Text, "", []string{`null`, ``, `""`}, ""},
	} {
		v, err := types.Parse(c.typ, c.sql, utc)
		if got := OfValue(c.typ, v); err != nil || got != c.want {
			t.Errorf("the %s %q has the key %q (%v), want %q", c.typ, c.sql, got, err, c.want)
		}
		for _, text := range c.json {
			if got := OfJSON(text); got != c.want {
				t.Errorf("%s has the key %q, want %q", text, got, c.want)
			}
		}
	}
}

// The MD5 sums of these keys begin d41d8cd9, 0cc175b9 and 90015098 (RFC 1321).
func TestThePlaceOfAKeyNeverChanges(t *testing.T) {
	l := Layout{Clusters: make([]string, 1000)}
	for key, want := range map[Key]int{"": 0xd41d8cd9 % 1000, "a": 0x0cc175b9 % 1000, "abc": 0x90015098 % 1000} {
		if got := l.Place(key); got != want {
			t.Errorf("%q goes to place %d, want %d", key, got, want)
		}
	}
}
