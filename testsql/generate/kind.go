package generate

import (
	"slices"
	"strings"
)

// kind is a type of column and expression.
type kind struct {
	// name is how templates refer to it, and column is the tables' column that has it.
	name, column, sql string
	// values are few, so that rows repeat, tie and join. Only some worlds have extremes, which make much else fail.
	values, extremes []string
	// settle gives equal values one form. It is empty if they have only one.
	settle string
}

func split(values string) []string { return strings.Split(values, "|") }

// The floats are multiples of 1/8, so that their sums are exact. The times lie around midnights and changes of clocks.
var kinds = []*kind{
	{name: "int", column: "k", sql: "integer", values: split("0|1|2|3|4|5|7|-1|-3|12"), extremes: split("2147483647|-2147483648")},
	{name: "smallint", column: "s", sql: "smallint", values: split("0|1|2|3|-2|100"), extremes: split("32767|-32768")},
	{name: "bigint", column: "b", sql: "bigint", values: split("0|1|2|5|-7|1000|3000000000"),
		extremes: split("9223372036854775807|-9223372036854775808|9007199254740993")},
	{name: "real", column: "r", sql: "real", values: split("0|-0|1|0.5|2.5|-1.25|100"), extremes: split("NaN|Infinity"), settle: "({} + 0::real)"},
	{name: "float", column: "f", sql: "double precision", values: split("0|-0|1|2|1.5|2.5|-0.125|-3|1024.25"),
		extremes: split("NaN|Infinity|-Infinity"), settle: "({} + 0)"},
	{name: "decimal", column: "d", sql: "numeric(12,2)", values: split("0|1|2|2.5|-0.01|1.1|-7.35|99.99"), extremes: split("9999999999.99|-9999999999.99")},
	{name: "numeric", column: "n", sql: "numeric", values: split("0|0.00|1|1.0|1.00|2.5|-3.14159|10|9.999|0.0001"),
		extremes: split("1e40|-123456789012345678901234567890.123456789|1e-30"), settle: "trim_scale({})"},
	{name: "text", column: "t", sql: "text", values: split("|a|A|ab|a |b|abc|a,b|10|9|é|it's|a%_"), extremes: split(`日本語|😀|a\b| |NULL|ß`)},
	{name: "varchar", column: "v", sql: "varchar(6)", values: split("|a|ab|B|a |abc|zzzzzz"), extremes: split("éééééé")},
	{name: "char", column: "c", sql: "char(3)", values: split("|a|ab|abc|B| a"), extremes: split("é|a\t")},
	{name: "bytea", column: "y", sql: "bytea", values: split(`\x|\x00|\x61|\x6162|\xff|\x0001`), extremes: split(`\x5c27`)},
	{name: "bool", column: "ok", sql: "boolean", values: split("t|f"), extremes: split("t")},
	{name: "date", column: "dt", sql: "date", values: split("2026-03-07|2026-03-08|2026-03-09|2026-03-29|2026-01-31|2024-02-29|1969-12-31"),
		extremes: split("infinity|-infinity|0001-01-01|9999-12-31|0044-03-15 BC")},
	{name: "time", column: "tm", sql: "time", values: split("00:00|02:30|12:00|12:00:00.5|23:59:59.999999"), extremes: split("24:00")},
	{name: "timestamp", column: "ts", sql: "timestamp",
		values:   split("2026-03-08|2026-03-07 23:59:59.999999|2026-03-08 02:30|2026-03-08 12:00|2026-03-09|2026-03-29 02:30|2026-03-29|2025-11-02 01:30"),
		extremes: split("infinity|-infinity|1969-12-31 23:59:59.5|9999-12-31 23:59:59")},
	{name: "timestamptz", column: "tz", sql: "timestamptz",
		values: split("2026-03-08 00:00Z|2026-03-07 23:59:59.999999Z|2026-03-08 05:00Z|2026-03-08 07:00Z|2026-03-09 00:00Z|" +
			"2026-03-28 23:00Z|2026-03-29 01:00Z|2025-11-02 05:30Z|2025-11-02 06:30Z"),
		extremes: split("infinity|-infinity|1883-01-01 00:00Z|2100-07-01 00:00Z")},
	{name: "interval", column: "iv", sql: "interval", values: split("0|1 day|24 hours|1 mon|30 days|90 min|-1 hour|1 year 2 days 0.5 sec"),
		extremes: split("1 mon -30 days|1000 years|0.000001 sec"), settle: "justify_interval(justify_interval({}))"},
	{name: "uuid", column: "u", sql: "uuid",
		values:   split("00000000-0000-0000-0000-000000000000|7fffffff-0000-4000-8000-000000000001|80000000-0000-4000-8000-000000000001"),
		extremes: split("ffffffff-ffff-ffff-ffff-ffffffffffff")},
	{name: "jsonb", column: "jb", sql: "jsonb", values: split(`null|1|"a"|true|[]|[1, 2]|{}|{"a": 1}|{"a": {"b": [3]}, "b": "x"}|{"b": null}`),
		extremes: split(`[[], {}]|{"é": -2.5}`)},
	{name: "ints", column: "ia", sql: "integer[]", values: split("{}|{1}|{1,2}|{2,1}|{1,NULL}|{3,3,0}"), extremes: split("{NULL}|{-2147483648}")},
	{name: "texts", column: "ta", sql: "text[]", values: split(`{}|{a}|{a,b}|{""}|{NULL,ab}|{"a,b"}`), extremes: split(`{"NULL"}|{"\"é"}`)},
	{name: "json", column: "js", sql: "json", values: split(`null|1.0|"a"|[1,  2]|{"b":1,"a":2}|{"a":1,"a":"x"}`), extremes: split(` {} `)},
}

var (
	integer = kindNamed("int")
	boolean = kindNamed("bool")
	// plainJSON has no equality, so it is only ever an argument.
	plainJSON = kindNamed("json")
)

func kindNamed(name string) *kind {
	return kinds[slices.IndexFunc(kinds, func(k *kind) bool { return k.name == name })]
}

func (k *kind) null() *phrase { return word("null::" + k.sql) }

func (k *kind) settled(p *phrase) *phrase {
	if k.settle == "" {
		return p
	}
	return form(k.settle, p)
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
