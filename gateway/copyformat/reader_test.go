package copyformat_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/copyformat"
	"tributary/planner/plan"
)

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

// randomData is a few lines of about two fields, full of what the format gives a meaning to.
func randomData(r *rand.Rand, v variant) string {
	delimiter, quote := string(v.Delimiter), string(max(v.Quote, '"'))
	ending := pick(r, "\n", "\n", "\r\n", "\r")
	field := func() (s string) {
		for range r.IntN(3) {
			if s += pick(r, "a", "b", "é", " ", "7", `\N`, `\\`, `\t`, `\101`, `\x4A`, `\x`, `\é`, quote+quote); r.IntN(8) == 0 {
				s += pick(r, delimiter, quote, `"`, `\`, "\n", "\r", ending, `\.`, `\.`+ending, `\303\251`, `\377`, `\0`)
			}
		}
		if v.Encoding == plan.CopyCSV && r.IntN(2) == 0 {
			return quote + s + pick(r, "", "", ending) + quote
		}
		return s
	}
	var data string
	for range r.IntN(6) {
		data += pick(r, "a", field()) + delimiter + pick(r, "b", field()) + ending
	}
	return data + pick(r, "", "", field()+delimiter+field(), `\.`, `\.`+pick(r, "\n", "\r", "\r\n")+field())
}

func TestReadsRandomLinesAsPostgres(t *testing.T) {
	match := func(f *plan.CopyFormat) { f.Header, f.MatchHeader = true, true }
	tb, r := newTable(t, fieldsOf(types.Text, types.Text)), rand.New(rand.NewPCG(1, 2))
	for _, v := range append([]variant{
		text.with("header match", match), csv.with("header match", match),
		csv.with("force_null (a, b), force_not_null (b)", func(f *plan.CopyFormat) {
			f.ForceNull, f.ForceNotNull = []bool{true, true}, []bool{false, true}
		}),
	}, variants...) {
		for range 300 {
			tb.checkReading(v, randomData(r, v))
		}
	}
}

func TestReadsAwkwardLinesAsPostgres(t *testing.T) {
	long := strings.Repeat("é", 70)
	for _, fields := range [][]types.Field{nil, fieldsOf(types.Int4), fieldsOf(types.Text, types.Int2, types.JSONB)} {
		tb := newTable(t, fields)
		for _, data := range []string{
			"", "\n\n", "1\n2", "1\nx\n", "a,1,{}\nb,99999,{}\n", "a,x\n", "a,1,[1 2]\n", "a,1,1,1\n", "x" + long + "\n", "a,x" + long + ",1\n",
			"\xff\n", "1\n\xc3\n", "\xe2\x82", "a\x00b\n", "\\\xff\n", "\xed\xa0\x80\n", "\uFFFD,1,1\n", "\\.\n\xff", "a,1,1\\",
			"a,1,1\né,2,2\n\xc3,3,3\na,4,4\na,5,5\n", "a,1,1\n\x01,2,2\na,x,3\na,4,4\na,5,5\n",
			strings.Repeat("a,1,1\n", 2500) + strings.Repeat(long, 1500) + ",2,2\n",
		} {
			tb.checkReading(csv, data)
			tb.checkReading(text, strings.ReplaceAll(data, ",", "\t"))
		}
	}
}

func TestReadsDamagedBinaryAsPostgres(t *testing.T) {
	tb := newTable(t, fieldsOf(types.Text, types.Bytea))
	tb.query("insert into t values ('a', null), ('', 'c')")
	data := tb.dump(binary)
	tb.query("truncate t")
	tb.checkReading(binary, data+"x")
	tb.checkReading(binary, data[:18]+"\x02xx"+data[19:])
	for i := range len(data) {
		tb.checkReading(binary, data[:i])
		for _, b := range []string{"\x01", "\x02", "\xfe"} {
			tb.checkReading(binary, data[:i]+b+data[i+1:])
		}
	}
}

func TestLocatesRefusedRowsAsPostgres(t *testing.T) {
	tb := newTable(t, fieldsOf(types.Int4, types.Text))
	tb.query("alter table t add check (a > 0)")
	lines := []string{"x", "\"x\ny\"", "x", "x", "\"\n\n\n\"", "\"\n\"", "x"}
	for _, v := range []variant{csv, csv.withHeader()} {
		for refused := 1; refused < len(lines); refused++ {
			var data string
			for i, line := range lines {
				data += fmt.Sprintf("%d,%s\n", (i-refused)*(i-refused), line)
			}
			r := tb.reader(v, strings.NewReader(data))
			all, err := rows.Collect(r)
			if err != nil {
				t.Fatal(err)
			}
			where := pgerr.From(r.Locate(&pgerr.Error{Row: int64(len(all) - len(lines) + refused + 1)})).Where
			if want := tb.load(v, data); !strings.Contains(want, "|"+where+":") {
				t.Errorf("%s, row %d: got %q, want as in %q", v.options, refused, where, want)
			}
		}
	}
}

func TestPassesOnFailureOfInput(t *testing.T) {
	failure := pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed")
	header := string(copyformat.NewWriter(binary.CopyFormat, nil, inUTC).AppendHeader(nil))
	for _, c := range []struct {
		variant
		data string
	}{
		{text, ""}, {text, "1\n"}, {text, "1\n-"}, {text, "1\n\\.\nmore"}, {text, "1\n\\."}, {csv, "\"1"}, {csv.withHeader(), "a"},
		{binary, "PG"}, {binary, header}, {binary, header + "\x00\x01\x00"}, {binary, header + "\xff\xff"},
	} {
		from := io.MultiReader(strings.NewReader(c.data), iotest.ErrReader(failure))
		if _, err := rows.Collect(copyformat.NewReader(from, c.CopyFormat, "t", fieldsOf(types.Int4), inUTC)); !pgerr.Is(err, failure.Code) {
			t.Errorf("%s: %q gave %v", c.options, c.data, err)
		}
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestRefusesEndlessRow(t *testing.T) {
	header := string(copyformat.NewWriter(binary.CopyFormat, nil, inUTC).AppendHeader(nil))
	for start, v := range map[string]variant{`"`: csv, header + "\x00\x01\x7f\xff\xff\xff": binary} {
		from := io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat("x", 1<<16)})
		if _, err := copyformat.NewReader(from, v.CopyFormat, "t", fieldsOf(types.Text), inUTC).Next(); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
			t.Errorf("%s: %v", v.options, err)
		}
	}
}

func BenchmarkReadRow(b *testing.B) {
	fields := fieldsOf(types.Timestamptz, types.Text, types.Text, types.Int8, types.Int4, types.Int4, types.Float8, types.Float8, types.Float8, types.Bool)
	const line = "2024-03-01 12:34:50+00,host_117,eu-central-1,1234567890,58,2,24.375,61.5,0.8125,t\n"
	sample, err := rows.Collect(copyformat.NewReader(strings.NewReader(line), csv.CopyFormat, "t", fields, inUTC))
	if err != nil {
		b.Fatal(err)
	}
	for _, v := range []variant{text, csv, binary} {
		b.Run(string(v.Encoding), func(b *testing.B) {
			w := copyformat.NewWriter(v.CopyFormat, fields, inUTC)
			body := &endless{text: strings.Repeat(string(w.AppendRow(nil, sample[0])), 1000)}
			r := copyformat.NewReader(io.MultiReader(strings.NewReader(string(w.AppendHeader(nil))), body), v.CopyFormat, "t", fields, inUTC)
			b.ReportAllocs()
			for pending := 0; b.Loop(); pending-- {
				if pending == 0 {
					chunk, err := r.Next()
					if err != nil {
						b.Fatal(err)
					}
					pending = len(chunk)
				}
			}
		})
	}
}
