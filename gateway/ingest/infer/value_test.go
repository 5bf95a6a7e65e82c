package infer

import (
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func TestAValueIsKeptOrRefused(t *testing.T) {
	c := types.Context{Zone: datetime.UTC}
	for _, group := range []struct {
		of types.Type
		// cases gives for each JSON value the text that it has in the column, or the code of its refusal.
		cases map[string]string
	}{
		{types.Int2, map[string]string{`21.0`: "21", `1.0e3`: "1000", `"7"`: "7", `40000`: "22003", `1.0000000000000000001`: "22P02", `true`: "42804"}},
		{types.Float8, map[string]string{
			`9007199254740992`: "9.007199254740992e+15", `9007199254740993`: "22003", `1.0e999`: "22003", `1.0e-999`: "22003", `"NaN"`: "NaN", `[1]`: "42804",
		}},
		{types.Float4, map[string]string{`0.1`: "0.1", `16777217`: "22003"}},
		{types.Decimal(4, 1), map[string]string{`1.50`: "1.5", `1.55`: "22003", `"1.55"`: "22003", `1000`: "22003"}},
		{types.Bool, map[string]string{`1`: "t", `"no"`: "f", `2`: "42804"}},
		{types.Text, map[string]string{`1.50`: "1.50", `false`: "false"}},
		{types.JSONB, map[string]string{`"12"`: `"12"`, `12`: "12"}},
		{types.Date, map[string]string{`"2026-01-02T23:00:00-05:00"`: "2026-01-02", `"20260102"`: "2026-01-02"}},
		{types.Timestamp, map[string]string{
			`"2026-01-01T02:00:00+02:00"`: "2026-01-01 00:00:00", `"Thu, 01 Jan 2026 00:00:00 GMT"`: "2026-01-01 00:00:00",
			`1767225600`: "2026-01-01 00:00:00", `1767225600.25`: "2026-01-01 00:00:00.25", `"1767225600123"`: "2026-01-01 00:00:00.123",
			`1767225600123456`: "2026-01-01 00:00:00.123456", `1767225600123456789`: "2026-01-01 00:00:00.123457", `86400`: "22008", `20260101000000`: "22008",
			`"01/02/2026"`: "22007", `"1.2.26 10:00"`: "22007", `"01/13/2026 10:00"`: "2026-01-13 10:00:00", `"2026/01/02"`: "2026-01-02 00:00:00",
		}},
	} {
		for value, want := range group.cases {
			v, err := readerOf(group.of, c)(classifyPart(value))
			var got string
			if err != nil {
				got = string(pgerr.From(err).Code)
			} else {
				got = types.Format(group.of, v, c)
			}
			if got != want {
				t.Errorf("%s as %s gives %s, want %s", value, group.of, got, want)
			}
		}
	}
}

func TestOnlyADateWithATimeIsADateTime(t *testing.T) {
	for text, want := range map[string]bool{
		"2026-01-02T03:04": true, "2026-01-02 03:04:05.678 UTC": true, "2026-01-02T03:04:05-0530": true,
		"2026-01-02": false, "2026-02-30 03:04:05": false, "2026-01-02 03:04:05 on": false, "now": false,
	} {
		if isDateTime(text) != want {
			t.Errorf("%q gives %v", text, !want)
		}
	}
}
