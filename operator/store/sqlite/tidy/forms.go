package tidy

import (
	"fmt"

	"tributary/dialect/types"
)

// form takes a value that is not NULL, written $, to its stored form, and leaves one that has it alone.
type form struct {
	// steps are assignments to the bench's interim columns. Those of one step all see the values from before it.
	steps []string
	// result is NULL if the value is to be refused.
	result   string
	expected string
}

// cleanText holds for what can be a string of PostgreSQL's.
const cleanText = "typeof($) = 'text' AND NOT instr(CAST($ AS BLOB), x'00')"

func when(condition, value string) string {
	return "CASE WHEN " + condition + " THEN " + value + " END"
}

func formOf(t types.Type) form {
	switch {
	case t.Array:
		return form{result: when(cleanText+" AND trim($) GLOB '[[{]*}'", "$"), expected: "an array in braces, such as {1,2}"}
	case t.IsInteger():
		most := int64(1)<<(8*t.Length()-1) - 1
		return form{result: when(fmt.Sprintf("typeof($) = 'integer' AND $ BETWEEN %d AND %d", -most-1, most), "$"), expected: "a whole number in its range"}
	case t.IsFloat():
		return floatForm(t)
	case t.Is(types.KindNumeric):
		return numericForm(t)
	case t.Is(types.KindTimestamp, types.KindTimestamptz, types.KindDate):
		return calendarForm(t)
	case t.Is(types.KindTime):
		return timeForm(t)
	case t.Is(types.KindBool):
		return boolForm
	case t.Is(types.KindUUID):
		return uuidForm
	case t.Is(types.KindBytea):
		return form{result: when(`typeof($) = 'blob' OR typeof($) = 'text' AND NOT instr($, '\')`, "CAST($ AS BLOB)"), expected: "a blob"}
	case t.Is(types.KindJSON, types.KindJSONB):
		return form{result: when(cleanText+" AND json_valid($)", "$"), expected: "JSON text"}
	case t.Is(types.KindVarchar, types.KindBpchar) && t.Sized:
		value := "$"
		if t.Is(types.KindBpchar) {
			value = fmt.Sprintf("$ || printf('%%%ds', '')", t.Size)
		}
		return form{
			result:   when(fmt.Sprintf("%s AND length(rtrim($)) <= %d", cleanText, t.Size), fmt.Sprintf("substr(%s, 1, %d)", value, t.Size)),
			expected: fmt.Sprintf("text of at most %d characters", t.Size),
		}
	}
	return form{result: when(cleanText, "$"), expected: "text without NUL characters"}
}

var boolForm = form{
	result: "CASE WHEN lower(trim($)) IN ('1', 't', 'true', 'y', 'yes', 'on') THEN 1 " +
		"WHEN lower(trim($)) IN ('0', 'f', 'false', 'n', 'no', 'off') THEN 0 END",
	expected: "1, 0, or a word such as true, f or yes",
}

var uuidForm = form{
	steps: []string{"a = lower(iif(typeof($) = 'blob' AND length($) = 16, hex($), replace(trim($, '{}'), '-', '')))"},
	result: when("length(a) = 32 AND a NOT GLOB '*[^0-9a-f]*'",
		"printf('%s-%s-%s-%s-%s', substr(a, 1, 8), substr(a, 9, 4), substr(a, 13, 4), substr(a, 17, 4), substr(a, 21))"),
	expected: "32 hexadecimal digits, or a blob of 16 bytes",
}
