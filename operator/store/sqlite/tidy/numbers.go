package tidy

import (
	"fmt"
	"math"
	"strconv"

	"tributary/dialect/types"
)

func floatForm(t types.Type) form {
	// Compared with a cast, text counts as a number only if all of it is one.
	f := form{steps: []string{"a = lower(trim($))"}, expected: "a number in its range", result: "CASE WHEN typeof($) = 'real' THEN $ " +
		"WHEN a = 'nan' THEN 'NaN' WHEN a IN ('inf', '+inf', 'infinity', '+infinity') THEN 9e999 WHEN a IN ('-inf', '-infinity') THEN -9e999 " +
		"WHEN $ = CAST($ AS NUMERIC) AND abs(CAST($ AS REAL)) < 9e999 THEN CAST($ AS REAL) END"}
	if t.Is(types.KindFloat8) {
		return f
	}
	// Multiplying by 2^29 + 1 and subtracting twice rounds to 24 bits. The tiniest have fewer, and are rounded by adding to a larger float.
	f.steps = append(f.steps, "a = "+f.result, "b = a * 536870913, c = "+exactFloat(0x1.8p-97))
	f.result = "CASE WHEN a IN (0, 'NaN', 9e999, -9e999) THEN a WHEN abs(a) < " + exactFloat(0x1p-126) + " THEN nullif(a + c - c, 0) " +
		"WHEN abs(b - (b - a)) <= " + exactFloat(math.MaxFloat32) + " THEN b - (b - a) END"
	return f
}

func zeros(count string) string { return "substr(hex(zeroblob(" + count + ")), 1, " + count + ")" }

// numericForm works on the digits as text, so it is exact at any length.
func numericForm(t types.Type) form {
	scale, fits := "max(c, 0)", "1"
	if t.Sized {
		scale, fits = strconv.Itoa(int(t.Scale)), fmt.Sprintf("length(a) <= %d", t.Size)
	}
	return form{expected: "a finite number that fits it", steps: []string{
		// a is the digits, b the exponent, and e the sign.
		"a = lower(trim($)) || 'e', e = iif(trim($) GLOB '-*', '-', '')",
		"a = substr(a, 1 + (a GLOB '[+-]*'))",
		"a = substr(a, 1, instr(a, 'e') - 1), b = substr(a, instr(a, 'e') + 1)",
		"b = CASE WHEN b = '' THEN 0 WHEN b GLOB '*[0-9]e' AND substr(b, 1 + (b GLOB '[+-]*')) NOT GLOB '*[^0-9]?*' AND abs(b + 0.0) <= 1000 THEN CAST(b AS INTEGER) END",
		// c is how many of the digits follow the point, and d how many are to.
		"a = " + when("b NOT NULL AND a GLOB '*[0-9]*' AND a NOT GLOB '*[^0-9.]*' AND a NOT GLOB '*.*.*'", "replace(a, '.', '')") +
			", c = iif(instr(a, '.'), length(a) - instr(a, '.'), 0) - b",
		"d = " + scale,
		"a = '0' || " + zeros("c - d") + " || a || " + zeros("d - c") + ", c = max(c - d, 0)",
		// b says to round up, and then is what comes before the nines that carry.
		"a = substr(a, 1, length(a) - c), b = substr(a, length(a) - c + 1) >= '5'",
		"b = " + when("b", "rtrim(a, '9')"),
		"a = ltrim(coalesce(substr(b, 1, length(b) - 1) || (substr(b, -1) + 1) || " + zeros("length(a) - length(b)") + ", a), '0')",
		"e = iif(a = '', '', e), a = " + when(fits, "a"),
		"a = " + zeros("d + 1 - length(a)") + " || a",
	}, result: "e || substr(a, 1, length(a) - d) || iif(d, '.' || substr(a, -d), '')"}
}
