package tidy

import (
	"fmt"
	"math"
	"strings"

	"tributary/dialect/types"
)

// like is the test that a value matches a GLOB pattern in which # is a digit.
func like(value, pattern string) string {
	return value + " GLOB '" + strings.ReplaceAll(pattern, "#", "[0-9]") + "'"
}

// clockSteps read a time of day in a. They leave its microseconds in b and its offset's in d, or NULL in either.
var clockSteps = []string{
	"a = iif(" + like("a", "#:*") + ", '0' || a, a)",
	"a = iif(substr(a, 6, 1) = ':', a, substr(a, 1, 5) || ':00' || substr(a, 6))",
	"d = iif(substr(a, 9, 1) = '.', ltrim(substr(a, 10), '0123456789'), substr(a, 9))",
	"b = ('0' || substr(a, 9, length(a) - length(d) - 8)) * 1e6, d = trim(d)",
	// A half goes to the even microsecond, as in PostgreSQL.
	"b = " + when(like("a", "##:[0-5]#:##*")+" AND substr(a, 7, 2) <= '60'",
		"(substr(a, 1, 2) * 3600 + substr(a, 4, 2) * 60 + substr(a, 7, 2)) * 1000000 + CAST(b + 0.5 AS INTEGER) - (b - CAST(b / 2 AS INTEGER) * 2 = 0.5)") +
		// Go writes the zone's name after the offset.
		", d = CASE WHEN d IN ('', 'Z', 'UTC', 'GMT') THEN '+0000' WHEN length(d) = 3 THEN d || '00' WHEN " + like("d", "?##:##") +
		" THEN replace(d, ':', '') WHEN " + like("d", "?#### [A-Z][A-Z][A-Z]*") + " AND length(d) <= 10 THEN substr(d, 1, 5) ELSE d END",
	"b = " + when("b <= 86400000000", "b") + ", d = " + when(like("d", "[+-]##[0-5]#")+" AND substr(d, 2, 2) < '16'",
		"(substr(d, 1, 1) || '1') * (substr(d, 2, 2) * 60 + substr(d, 4)) * 60000000"),
}

// counted is the microseconds since 1970 that the number e stands for. Its size tells the unit, as for a registered table.
var counted = "CASE WHEN e >= 2.4e6 AND e < 2.5e6 THEN CAST(round((e - 2440587.5) * 86400000) AS INTEGER) * 1000" +
	" WHEN e = 0 OR e >= 1e8 AND e < 1e10 THEN " + scaled(1e6) + " WHEN e >= 1e11 AND e < 1e13 THEN " + scaled(1e3) +
	" WHEN e >= 1e14 AND e < 1e16 THEN " + scaled(1) + " WHEN e >= 1e17 AND e < 9e18 THEN (CAST(e AS INTEGER) + 500) / 1000 END"

func scaled(micros int) string {
	return fmt.Sprintf("CAST(e AS INTEGER) * %d + CAST(round((e - CAST(e AS INTEGER)) * %[1]d) AS INTEGER)", micros)
}

// rounded is the step that rounds b to a type's precision, with a half going away from origin.
func rounded(t types.Type, origin int64) []string {
	if !t.Sized {
		return nil
	}
	return []string{fmt.Sprintf("b = %d + (b - %[1]d + iif(b < %[1]d, -%[2]d, %[2]d) / 2) / %[2]d * %[2]d", origin, int64(math.Pow10(6-int(t.Size))))}
}

const (
	// postgresEpoch is 2000-01-01 in microseconds.
	postgresEpoch = 946684800e6
	fraction      = "iif(c, printf('.%06d', c), '')"
)

func calendarForm(t types.Type) form {
	steps := append([]string{
		// e is the value if it is a number, c its date if it has one, and a the rest.
		"a = upper(trim($)), e = " + when("$ = CAST($ AS NUMERIC)", "$ + 0"),
		"c = replace(substr(a, 1, 10), '/', '-'), a = CASE WHEN length(a) = 10 THEN '00:00' WHEN substr(a, 11, 1) IN (' ', 'T') THEN ltrim(substr(a, 12)) END",
	}, clockSteps...)
	// The infinities, and our own forms of the years that have no four digits, are beyond SQLite's functions.
	beyond := func(rest string) string {
		return "CASE WHEN lower($) IN ('infinity', '-infinity') THEN lower($) WHEN (" + like("$", ".####-##-##*") + " OR " + like("$", ">#######-##-##*") +
			") AND length($) - 3 * ($ GLOB '>*') IN (" + rest + ") THEN $ END"
	}
	const expected = "ISO 8601 text such as 2026-08-11 21:05:00, seconds or milliseconds since 1970, or a Julian day"
	isDate := like("c", "####-##-##") + " AND date(c, '+0 days') = c"
	if t.Is(types.KindDate) {
		return form{steps, "CASE WHEN e NOT NULL THEN date((" + counted + ") / 1e6, 'unixepoch') WHEN " + isDate + " AND b + d NOT NULL THEN c ELSE " + beyond("11") + " END", expected}
	}
	steps = append(steps, "b = CASE WHEN e NOT NULL THEN "+counted+" WHEN "+isDate+" THEN strftime('%s', c) * 1000000 + b - d END")
	steps = append(append(steps, rounded(t, postgresEpoch)...), "c = (b % 1000000 + 1000000) % 1000000", "a = datetime((b - c) / 1000000, 'unixepoch')")
	return form{steps, "CASE WHEN a >= '0' THEN a || " + fraction + " ELSE " + beyond("20, 27") + " END", expected}
}

func timeForm(t types.Type) form {
	steps := append([]string{"a = upper(trim($))"}, clockSteps...)
	steps = append(append(steps, rounded(t, 0)...), "c = b % 1000000, b = b / 1000000")
	return form{steps, when("b + d NOT NULL", "printf('%02d:%02d:%02d', b / 3600, b / 60 % 60, b % 60) || "+fraction), "a time such as 21:05:00"}
}
