package copyformat_test

import (
	"testing"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/copyformat"
	"tributary/planner/plan"
)

func TestWritesAsPostgres(t *testing.T) {
	const strings = `unnest(array[null, '', 'a', 'é b', '\N', '\.', '\', 'a,b|c', '"', '''', E'\b\f\n\r\t\x0b\x01', E'\r']) s`
	for query, fields := range map[string][]types.Field{
		"select from " + strings:   nil,
		"select s from " + strings: fieldsOf(types.Text),
		"select s, length(s), length(s) / 8.0, convert_to(s, 'utf8'), array[s, s], to_jsonb(s), '2024-02-29 01:02:03.5+00', s > 'a' from " + strings: fieldsOf(
			types.Text, types.Int4, types.Decimal(6, 3), types.Bytea, types.ArrayOf(types.Text), types.JSONB, types.Timestamptz, types.Bool),
	} {
		tb := newTable(t, fields)
		tb.query("insert into t " + query)
		var all []rows.Row
		for _, printed := range tb.query("select * from t") {
			row := make(rows.Row, len(fields))
			for i, field := range printed {
				if field != nil {
					var err error
					if row[i], err = types.Parse(fields[i].Type, string(field), inUTC); err != nil {
						t.Fatal(err)
					}
				}
			}
			all = append(all, row)
		}
		quoted := csv.withHeader().with("force_quote *", func(f *plan.CopyFormat) {
			for range fields {
				f.ForceQuote = append(f.ForceQuote, true)
			}
		})
		empty := newTable(t, fields)
		for _, v := range append([]variant{binary, quoted}, variants...) {
			w := copyformat.NewWriter(v.CopyFormat, fields, inUTC)
			data := w.AppendHeader(nil)
			for _, row := range all {
				data = w.AppendRow(data, row)
			}
			got, want := string(w.AppendTrailer(data)), tb.dump(v)
			if got != want {
				t.Errorf("%s:\n got %q\nwant %q", v.options, got, want)
			}
			if v.options != quoted.options {
				empty.checkReading(v, want)
			}
		}
	}
}
