package functiontest

import (
	"strings"

	"tributary/dialect/types"
)

var (
	strs = []string{"", "a", "abc", "Hello, World", "  two  words ", "żółć €😀", `a%b_c\d`, `it's "x"`, "12"}
	docs = []string{
		`null`, `true`, `1.50`, `-7`, `"a"`, `""`, `[]`, `{}`, `[1, "a", null, [2]]`,
		`{"b": {"a": [1, 2]}, "a": null, "abc": "é\n"}`,
	}
	moments = []string{
		"1970-01-01 00:00:00", "2000-01-01 00:00:00", "1969-12-31 23:59:59.999999", "2024-02-29 12:34:56.789012",
		"2021-03-14 02:30:00", "2021-11-07 01:30:00", "2023-01-31 23:00:00.5", "0001-01-01 00:00:00",
		"0044-03-15 12:00:00 BC", "20000-06-30 01:02:03", "infinity", "-infinity",
	}
	objects = []string{"0", "99999", "4294967295"}
)

var samples = map[types.Kind][]string{
	types.KindBool: {"t", "f"},
	types.KindInt2: strings.Fields("0 1 -1 2 3 -7 10 255 32767 -32768"),
	types.KindInt4: strings.Fields("0 1 -1 2 3 -7 10 65 100000 2147483647 -2147483648"),
	types.KindInt8: strings.Fields("0 1 -1 2 3 -7 10 5000000000 9007199254740993 9223372036854775807 -9223372036854775808"),
	types.KindFloat4: strings.Fields(`0 -0 1 -1 0.1 0.5 2.5 -3.5 100 1234567 1e-05 3.4028235e38 -3.4028235e38 1e-45
		NaN Infinity -Infinity`),
	types.KindFloat8: strings.Fields(`0 -0 1 -1 0.1 0.5 2 2.5 -3.5 100 1700000000.123456 1e15 1e-05 1e23
		1.7976931348623157e308 -1.7976931348623157e308 5e-324 NaN Infinity -Infinity`),
	types.KindNumeric: strings.Fields(`0 0.00 1 -1 2 0.5 -2.5 1.10 3.14159 100 9999.995 -0.000012 99999999.99 -999999999999999999
		9223372036854775807 -9223372036854775808 12345678901234567890.123456789 9999999999999999999999999999.9999999999 1e40`),
	types.KindText:        strs,
	types.KindVarchar:     strs,
	types.KindBpchar:      strs,
	types.KindName:        strs,
	types.KindUnknown:     strs,
	types.KindChar:        {"", "a", "Z", `\351`},
	types.KindBytea:       {`\x`, `\x00`, `\x616263`, `\x00ff5c2780`, `\xc3a9`},
	types.KindDate:        strings.Split("1970-01-01,2000-01-01,1969-12-31,2024-02-29,2021-03-14,2023-01-31,0001-01-01,0044-03-15 BC,5874897-12-31,infinity,-infinity", ","),
	types.KindTime:        {"00:00:00", "00:00:00.000001", "12:34:56.789012", "23:59:59.999999", "24:00:00"},
	types.KindTimestamp:   moments,
	types.KindTimestamptz: moments,
	types.KindInterval: {
		"0", "1 microsecond", "1.5 seconds", "15 minutes", "-1 hour", "24 hours", "1 day", "30 days", "1 month",
		"1 year 2 months 3 days 04:05:06.789", "-1 month 2 days -03:00:00", "178000000 years",
	},
	types.KindUUID:         {"00000000-0000-0000-0000-000000000000", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "ffffffff-ffff-ffff-ffff-ffffffffffff"},
	types.KindJSON:         append([]string{` {"a":1,  "a" : 2e1} `}, docs...),
	types.KindJSONB:        docs,
	types.KindVoid:         {""},
	types.KindOID:          objects,
	types.KindRegclass:     objects,
	types.KindRegtype:      objects,
	types.KindRegproc:      objects,
	types.KindRegnamespace: objects,
	types.KindInt2Vector:   {"0", "1", "3 -1 2"},
	types.KindOIDVector:    {"0", "23", "25 4294967295"},
	types.KindXID:          {"0", "731", "4294967295"},
	types.KindRegrole:      objects,
}

// Samples gives the texts of a type's ordinary and extreme values, and Null. Records have only that.
func Samples(t types.Type) []string {
	list := samples[t.Kind]
	if t.Array && len(list) > 0 {
		at := func(i int) string {
			return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(list[i%len(list)]) + `"`
		}
		a, b, c, d := at(0), at(1), at(2), at(len(list)-1)
		list = []string{
			"{}", "{NULL}", "{" + b + "}", "{" + a + "," + b + "," + c + "}", "{" + d + ",NULL," + b + "," + b + "}",
			"{{" + a + "," + b + "},{" + c + "," + d + "}}", "[0:2]={" + a + "," + b + "," + c + "}",
		}
	}
	return append(list[:len(list):len(list)], Null)
}
