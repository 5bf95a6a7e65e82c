package fuzz

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/copyformat"
	"tributary/planner/bind"
	"tributary/planner/plan"
)

var utc = types.Context{Zone: datetime.UTC, Now: now}

// typed has a type's name, and texts of that type.
var typed = [][]string{
	{"bool", "yes"}, {"int2", " -32768"}, {"int4", "+7"}, {"int8", "9223372036854775807"}, {"oid", "-1"},
	{"float4", "1.17549e-38", "NaN"}, {"float8", "-0", "Infinity", "0x1p-3"}, {"numeric", "-12345678.000100e-3"}, {"numeric(7,2)", "1.005"},
	{"text", "é\\\t"}, {"varchar(3)", "abc  "}, {"char(4)", "a"}, {"name", "n"}, {`"char"`, `\101`}, {"bytea", `\x00 ff`, `a\\\001`},
	{"date", "2024-02-29", "Jan 8, 99 BC", "J2451187", "infinity"}, {"time", "24:00:00", "04:05:06.789 PM"}, {"time(1)", "040506.75-08"},
	{"timestamp", "294246-01-01T04:05:06.5", "epoch", "1999.008 allballs"}, {"timestamp(0)", "tomorrow"},
	{"timestamptz", "2026-03-29 02:30 Europe/Berlin", "19990108 040506+05:30:15", "Thu Jan 8 04:05:06 1999 PST"},
	{"interval", "1.5 years -2 mons 3 days 04:05:06.7 ago", "P1Y2M3DT4H5M6.5S", "P0001-02-03T04:05:06", "1-2 3"}, {"interval day to second(2)", "1 2:03:04.567"},
	{"uuid", "{123e4567-e89b12d3-a456-426614174000}"}, {"json", ` {"a" : [1e400, "\u0000"]}`}, {"jsonb", `{"b":1.50,"a":[null,true,"\ud83d\ude00"],"b":-0e1}`},
	{"int4[]", "[0:1][-1:0]={{1,2},{NULL,4}}", "{}"}, {"text[]", `{"a,\"b", c\ d ,"NULL",""}`}, {"numeric(4,1)[]", "{1.25}"},
	{"timestamptz[]", `{"2026-01-01 00:00Z"}`}, {"jsonb[]", `{"{\"a\": 1}"}`}, {"bytea[]", `{"\\x01"}`}, {"int2vector", "1 2"}, {"oidvector", "3"},
}

func typesOf(f *testing.F) (all []types.Type) {
	for _, entry := range typed {
		t, err := bind.TypeNamed(entry[0])
		if err != nil {
			f.Fatal(entry[0], err)
		}
		all = append(all, t)
	}
	return all
}

func parsed(f *testing.F, t types.Type, text string) types.Value {
	v, err := types.Parse(t, text, utc)
	if err != nil {
		f.Fatal(text, err)
	}
	return v
}

// Whatever passes for a value, as text or in binary, comes back the same from its text, binary and packed forms.
func FuzzValue(f *testing.F) {
	all := typesOf(f)
	var seeds []string
	var kinds []uint8
	for i, entry := range typed {
		for _, text := range entry[1:] {
			seeds = append(seeds, text, string(types.AppendBinary(nil, all[i], parsed(f, all[i], text))))
			kinds = append(kinds, uint8(i), uint8(i))
		}
	}
	words := wordsOf(seeds)
	sow(len(seeds), func(i int, edits []byte) { f.Add(kinds[i], seeds[i], edits) })
	f.Fuzz(func(t *testing.T, kind uint8, text string, edits []byte) {
		typ, text := all[int(kind)%len(all)], words.edit(text, edits)
		bounded(t, typ.String()+" "+text, func() {
			if v, err := types.DecodeBinary(typ, []byte(text), utc); !asInPostgres(err) && !refused(t, err) {
				survivesBothForms(t, typ, v)
			}
			if v, err := types.Parse(typ, text, utc); !refused(t, err) {
				survivesBothForms(t, typ, v)
			}
		})
	})
}

func survivesBothForms(t *testing.T, typ types.Type, v types.Value) {
	t.Helper()
	if v == types.Null {
		return
	}
	text := types.Format(typ, v, utc)
	if err := types.CheckEncoding(text); err != nil {
		t.Fatalf("the %s %q: %v", typ, text, err)
	}
	if back, err := types.Parse(typ, text, utc); (err != nil || back != v) && !unreadableInPostgres(typ, v) {
		t.Fatalf("the %s %q comes back from its text as %v and %v", typ, text, back, err)
	}
	if back, err := types.DecodeBinary(typ, types.AppendBinary(nil, typ, v), utc); err != nil || back != v {
		t.Fatalf("the %s %q comes back from its binary form as %v and %v", typ, text, back, err)
	}
	if back, rest, err := types.Unpack(string(types.AppendPacked(nil, v))); err != nil || rest != "" || back != v {
		t.Fatalf("the %s %q comes back from its packed form as %v and %v", typ, text, back, err)
	}
}

// PostgreSQL 15 prints the most negative time of an interval in a way that it refuses to read.
func unreadableInPostgres(typ types.Type, v types.Value) bool {
	return typ.Is(types.KindInterval) && v.Interval().Micros == math.MinInt64
}

// COPY's data gives the same rows however it is cut into reads, and writing them gives data that reads the same.
func FuzzCopy(f *testing.F) {
	fields := []types.Field{{Name: "n", Type: types.Int4}, {Name: "s", Type: types.Text}, {Name: "b", Type: types.Bytea}, {Name: "a", Type: types.ArrayOf(types.Text)}}
	formats := []plan.CopyFormat{
		{Encoding: plan.CopyText, Delimiter: '\t', Null: `\N`},
		{Encoding: plan.CopyText, Delimiter: '|', Header: true, Null: "-"},
		{Encoding: plan.CopyCSV, Delimiter: ',', Quote: '"', Escape: '"'},
		{Encoding: plan.CopyCSV, Delimiter: ';', Quote: '\'', Escape: '\\', Null: "nil", Header: true, MatchHeader: true},
		{Encoding: plan.CopyBinary},
	}
	write := func(format plan.CopyFormat, all []rows.Row) []byte {
		w := copyformat.NewWriter(format, fields, utc)
		data := w.AppendHeader(nil)
		for _, row := range all {
			data = w.AppendRow(data, row)
		}
		return w.AppendTrailer(data)
	}
	read := func(format plan.CopyFormat, from io.Reader) ([]rows.Row, error) {
		return rows.Collect(copyformat.NewReader(from, format, "t", fields, utc))
	}
	sample := []rows.Row{{types.NewInt(1), types.NewStr("a\t\"b',\\.\r\né"), types.NewStr("\x00\xff"), parsed(f, fields[3].Type, `{x,NULL}`)},
		{types.Null, types.NewStr(""), types.Null, types.Null}}
	var seeds []string
	for _, format := range formats {
		seeds = append(seeds, string(write(format, sample)))
	}
	seeds = append(seeds, "1\t\\x41\\101\\\n\t\\N\t{}\r\n\\.\r\nrest")
	words := wordsOf(seeds)
	sow(len(seeds), func(i int, edits []byte) { f.Add(uint8(i), seeds[i], edits) })
	f.Fuzz(func(t *testing.T, choice uint8, data string, edits []byte) {
		format, data := formats[int(choice)%len(formats)], words.edit(data, edits)
		bounded(t, data, func() {
			all, err := read(format, strings.NewReader(data))
			piecemeal, other := read(format, iotest.HalfReader(iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(data)))))
			if refused(t, err) != refused(t, other) || err == nil && !sameRows(all, piecemeal) {
				t.Fatalf("at once it is %v and %v, and byte by byte %v and %v", all, err, piecemeal, other)
			}
			if err != nil {
				return
			}
			for _, format := range formats {
				written := write(format, all)
				if back, err := read(format, bytes.NewReader(written)); err != nil || !sameRows(all, back) {
					t.Fatalf("%v is written as %q, which gives %v and %v", all, written, back, err)
				}
			}
		})
	})
}

func sameRows(a, b []rows.Row) bool { return slices.EqualFunc(a, b, slices.Equal) }
