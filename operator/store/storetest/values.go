package storetest

import (
	"slices"
	"strings"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/store"
)

type sample struct {
	t     types.Type
	texts []string
}

func sized(kind types.Kind, size int32) types.Type {
	return types.Type{Kind: kind, Sized: true, Size: size}
}

var (
	timestamps = []string{
		"-infinity", "4714-11-24 00:00:00 BC", "0045-03-15 12:00:00 BC", "0002-12-31 23:59:59.999999 BC", "0001-02-29 00:00:00 BC",
		"0001-01-01", "1969-12-31 23:59:59.5", "1970-01-01", "2026-08-11 21:05:00", "2026-08-11 21:05:00.000001",
		"9999-12-31 23:59:59.999999", "10000-01-01", "294000-12-31 23:59:59", "infinity",
	}
	strs = []string{"", " ", "007", "1e3", "B", "NULL", "NaN", "a", "a\t", "a ", "it's \"x\" \\ {,} $1", "é", "\uffff", "😀"}

	samples = []sample{
		{types.Bool, []string{"f", "t"}},
		{types.Int2, []string{"-32768", "0", "32767"}},
		{types.Int4, []string{"-2147483648", "-1", "16777217", "2147483647"}},
		{types.Int8, []string{"-9223372036854775808", "0", "9007199254740993", "9223372036854775807"}},
		{types.Float4, []string{"-Infinity", "-3.4028235e38", "-0", "0", "1e-45", "0.1", "1", "Infinity", "NaN"}},
		{types.Float8, []string{"-Infinity", "-1.7976931348623157e308", "-0", "0", "5e-324", "0.30000000000000004", "1", "1e23", "Infinity", "NaN"}},
		{types.Numeric, []string{"-99999999999999999999999999999999999999", "0", "0.000", "0.00000000000000000001", "1.0", "1.00", "9", "10"}},
		{types.Decimal(12, 3), []string{"-999999999.999", "0", "1.5", "9", "10"}},
		{types.Text, append([]string{strings.Repeat("long ", 2000)}, strs...)},
		{sized(types.KindVarchar, 40), strs},
		{sized(types.KindBpchar, 30), strs},
		{types.Bpchar, strs},
		{types.Bytea, []string{`\x`, `\x00`, `\x0000`, `\x27`, `\x4e614e`, `\xff00`}},
		{types.Date, []string{"-infinity", "4714-11-24 BC", "0002-12-31 BC", "0001-12-31 BC", "0001-01-01", "2024-02-29", "9999-12-31", "10000-01-01", "5874897-12-31", "infinity"}},
		{types.Time, []string{"00:00", "00:00:00.000001", "09:59:59.5", "23:59:59.999999", "24:00"}},
		{types.Timestamp, timestamps},
		{types.Timestamptz, timestamps},
		{sized(types.KindTimestamptz, 0), []string{"2026-08-11 21:05:00+05:30", "2026-08-11 16:00:00"}},
		{types.Interval, []string{"-178000000 years", "-1 days +02:03:04.000005", "0", "24 hours", "1 day", "30 days", "1 mon", "2562047788 hours"}},
		{types.UUID, []string{"00000000-0000-0000-0000-000000000000", "9fffffff-0000-4000-8000-00000000000a", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"}},
		{types.JSON, []string{`null`, `1.0`, ` {"b": 1,  "a": [], "b": "é"} `}},
		{types.JSONB, []string{`null`, `1`, `1.0`, `"B"`, `"a"`, `{"b": 1e2, "aa": [true, "\u00e9\n"]}`}},
	}
)

// eachSample visits every column type, and the array of it, with values of it, the last of which is NULL.
func (f fixture) eachSample(visit func(t types.Type, values []types.Value)) {
	for _, s := range samples {
		values := make([]types.Value, len(s.texts)+1)
		for i, text := range s.texts {
			var err error
			values[i], err = types.Parse(s.t, text, inUTC)
			Must(f, err)
		}
		visit(s.t, values)
		array := types.ArrayOf(s.t)
		square, err := types.Parse(array, "[0:1][-1:-1]={{NULL},{NULL}}", inUTC)
		Must(f, err)
		visit(array, []types.Value{types.NewArray(nil), types.NewArray(values), types.NewArray(values[:1]), types.NewArray(values[1:2]), square, types.Null})
	}
}

func column(values []types.Value) []rows.Row {
	chunk := make([]rows.Row, len(values))
	for i, v := range values {
		chunk[i] = rows.Row{v}
	}
	return chunk
}

func testValues(f fixture) {
	f.eachSample(func(t types.Type, values []types.Value) {
		table := f.create("values of "+t.String(), []store.Column{{Name: "v", Type: t}}, column(values))
		want := make([]rows.Row, len(values))
		for i, v := range values {
			want[i] = rows.Row{v, types.NewInt(int64(i + 1))}
		}
		Same(f, "inserted "+t.String(), f.contents(table), want)
		f.write(func(w store.Writer) error {
			Must(f, w.Clear(table.Name))
			for _, row := range want {
				Must(f, w.Put(table, row))
			}
			return nil
		})
		Same(f, "put "+t.String(), f.contents(table), want)
		if !schema.Keyable(t) && !f.store.Traits().Dialect.Equates(t) {
			return
		}
		s := f.snapshot()
		defer s.Close()
		for _, v := range values[:len(values)-1] {
			found, err := s.Find(table, []int{0}, []rows.Row{{v}})
			Must(f, err)
			equal := slices.DeleteFunc(slices.Clone(want), func(row rows.Row) bool { return row[0].IsNull() || types.Compare(t, row[0], v) != 0 })
			Same(f, "found "+t.String(), byIdentity(found), equal)
		}
	})
}

func byIdentity(whole []rows.Row) []rows.Row {
	slices.SortFunc(whole, func(a, b rows.Row) int { return types.Compare(types.Int8, a[len(a)-1], b[len(b)-1]) })
	return whole
}
