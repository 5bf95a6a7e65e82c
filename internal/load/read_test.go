package load

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/encoding/unicode"

	"tributary/internal/load/column"
	"tributary/internal/load/source"
)

// read gives the types and the records that a file would be sent as.
func read(t *testing.T, file string, c Config) (string, error) {
	t.Helper()
	c.Log = io.Discard
	l := &loader{Config: c}
	var err error
	if l.file, err = source.Open("-", strings.NewReader(file), c.Source); err != nil {
		return "", err
	}
	defer l.file.Close()
	if err := l.prepare(t.Context(), newTable); err != nil {
		return "", err
	}
	sent := l.node.types + "\n"
	err = l.eachBatch(func(b *batch) error {
		sent += string(b.body)
		return nil
	})
	return sent, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		header = "timestamp,site,code,kw,ok\n"
		rows   = "2024-01-31 10:00:00,Köln,007,1234.5,true\n2024-02-01 11:30:00,NA,120,,false\n"
		clean  = header + rows
		want   = `{"code":"text","kw":"double precision","ok":"boolean","site":"text"}
{"timestamp":"2024-01-31 10:00:00","site":"Köln","code":"007","kw":1234.5,"ok":true}
{"timestamp":"2024-02-01 11:30:00","site":"NA","code":"120","kw":null,"ok":false}
`
	)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	times := func(first, second string) string {
		return with("2024-01-31 10:00:00", first, "2024-02-01 11:30:00", second)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zipper, clean)
	_ = zipper.Close()
	_, records, _ := strings.Cut(want, "\n")
	for name, file := range map[string]string{
		"clean": clean, "BOM and CRLF": "\ufeff" + with("\n", "\r\n"), "CR": with("\n", "\r"), "UTF-16": utf16, "Windows-1252": with("ö", "\xf6"), "gzip": zipped.String(),
		"sep":              "sep=|\n" + with(",", "|"),
		"decimal commas":   with(",", ";", "1234.5", "1.234,5"),
		"thousands":        with("1234.5", `"1,234.5"`),
		"title and totals": "Power,,,,\n# made today\n\n" + clean + "Total,,,1234.5,\n\nEnd of report\n",
		"empty and padded": with(",", " , ", "\n", ",\n,,,\n"),
		"two headers":      header + strings.Replace(rows, "\n", "\n"+header, 1),
		"words":            with("true", "Yes", "false", "FALSE", ",,", ",n/a,"),
		"day first":        times("31.01.2024 10:00", "01.02.2024 11:30"),
		"month first":      times("1/31/2024 10:00 AM", "2/1/2024 11:30 AM"),
		"month names":      times("31 Jan 2024 10:00", `"February 1, 2024 11:30"`),
		"offsets":          times("2024-01-31T12:00:00+02:00", "2024-02-01T11:30:00Z"),
		"epochs":           times("1706695200", "1706787000000"),
		"JSON lines":       records,
		"JSON array":       "\ufeff[\r\n" + strings.Replace(records, "\n", ",", 1) + "]",
	} {
		if got, err := read(t, file, Config{}); got != want || err != nil {
			t.Errorf("%s: got %s%v", name, got, err)
		}
	}
}

func TestAmbiguityStopsUntilAFlagSettlesIt(t *testing.T) {
	for _, c := range []struct {
		file, names, flag string
		settled           Config
		want              string
	}{
		{"d,n\n01/02/2024,1\n", `line 2: "01/02/2024"`, "--dates", Config{Cells: column.Options{Dates: "dmy"}}, `"d":"2024-02-01"`},
		{"a;n\nx;1.234\n", `line 2: "1.234"`, "--decimal", Config{Cells: column.Options{Decimal: "comma"}}, `"n":1234}`},
		{"a,n\nx,\"1,234\"\n", `line 2: "1,234"`, "--decimal", Config{Cells: column.Options{Decimal: "comma"}}, `"n":1.234}`},
		{"a;n\n1.5;2,5\n", `line 2: "2,5"`, "--decimal", Config{Types: map[string]string{"a": "text"}}, `"a":"1.5","n":2.5`},
		{"date,n\n45322,1\n", `line 2: "45322"`, "--epoch", Config{Cells: column.Options{Epoch: "excel"}}, `"2024-01-31 00:00:00"`},
		{"timestamp,n\n60,1\n", `line 2: "60"`, "--epoch", Config{Cells: column.Options{Epoch: "s"}}, `"1970-01-01 00:01:00"`},
		{"n\n1\n2\n#DIV/0!\n", `line 4: "#DIV/0!"`, "--null", Config{Cells: column.Options{Nulls: []string{"#DIV/0!"}}}, `{"n":null}`},
		{"x,1\ny,2\n", `line 1`, "--columns", Config{Source: source.Options{Columns: []string{"a", "n"}}}, `{"a":"x","n":1}`},
		{"a,2024\ny,2\n", `line 1`, "--header", Config{Source: source.Options{Header: 1}}, `"2024":2`},
		{"t,n\ns,kW\n1,2\n", `line 2: "s,kW"`, "--skip 2", Config{Source: source.Options{Skip: []int64{2}}}, `{"t":1,"n":2}`},
		{"a,b,c\n1,2,3\n4,5\n", `line 3: "4,5"`, "--all-rows", Config{Source: source.Options{AllRows: true}}, `"b":5,"c":null`},
		{"a,b;c\n1,5;2\n", `line 1`, "--delimiter", Config{Source: source.Options{Delimiter: ";"}}, `"a,b":1.5`},
		{"a\n\xcf\xf0\xe8\xe2\xe5\xf2\n", `line 2`, "--encoding", Config{Source: source.Options{Encoding: "windows-1251"}}, "Привет"},
	} {
		if _, err := read(t, c.file, Config{}); err == nil || !strings.Contains(err.Error(), c.names) || !strings.Contains(err.Error(), c.flag) {
			t.Errorf("%q: got %v, want %s and %s", c.file, err, c.names, c.flag)
		}
		if got, err := read(t, c.file, c.settled); !strings.Contains(got, c.want) {
			t.Errorf("%q settled: got %s%v, want %s", c.file, got, err, c.want)
		}
	}
}

func TestOddAndBrokenFiles(t *testing.T) {
	for file, want := range map[string]string{
		"a,,a\n1,2,3\n":                       `{"a":1,"column_2":2,"a_2":3}`,
		",v\n0,5\n":                           `{"column_1":0,"v":5}`,
		"part,n\n5\" pipe,(3)\n":              `{"part":"5\" pipe","n":-3}`,
		"ip,n\n192.168.100.200,1e3\n":         `{"ip":"192.168.100.200","n":1e3}`,
		"n\n12345678901234567890\n":           `{"n":"numeric"}`,
		"a,b\n1,\"open\n2,3\n":                "line 2: extraneous or missing",
		"a,b\n1,2\n3,4\n5,6,7\n":              "line 4: \"5,6,7\" has 3 cells",
		"{\"a\":1}\n\n{\"a\":\n":              "line 3: the JSON is cut short",
		"[{\"a\":1},\n{\"a\":1,\n\"b\":NaN}]": "line 3: invalid JSON at \"NaN}]\"",
		"[{\"a\":1},\n5]":                     "line 2: a record must be a JSON object",
		"PAR1\x15 and no more":                "damaged or cut short",
		" \n":                                 "the file is empty",
	} {
		got, err := read(t, file, Config{})
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", file, got, want)
		}
	}
}

func TestParquet(t *testing.T) {
	type point struct {
		X    int32    `parquet:"x"`
		Tags []string `parquet:"tags,list"`
	}
	type record struct {
		At     time.Time        `parquet:"at,timestamp(millisecond)"`
		Day    int32            `parquet:"day,date"`
		Price  int64            `parquet:"price,decimal(2:18)"`
		Wide   [9]byte          `parquet:"wide,decimal(3:20)"`
		Big    uint64           `parquet:"big"`
		ID     [16]byte         `parquet:"id,uuid"`
		Raw    []byte           `parquet:"raw"`
		Code   *string          `parquet:"code"`
		Points []point          `parquet:"points,list"`
		Counts map[string]int64 `parquet:"counts"`
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []record{{
		time.UnixMilli(1706695200123), 19753, 999999999999999999, [9]byte(bytes.Repeat([]byte{0xff}, 9)), 1<<64 - 1, [16]byte{15: 1}, []byte{0, 255}, new("007"),
		[]point{{1, []string{"a", "b"}}, {2, nil}}, map[string]int64{"k": 7},
	}, {At: time.Unix(0, 0)}}); err != nil {
		t.Fatal(err)
	}
	const want = `{"at":"timestamp without time zone","big":"numeric(20,0)","code":"text","counts":"jsonb","day":"date","id":"uuid","points":"jsonb","price":"numeric(18,2)","raw":"bytea","wide":"numeric(20,3)"}
{"at":"2024-01-31 10:00:00.123","day":"2024-01-31","price":9999999999999999.99,"wide":-0.001,"big":18446744073709551615,"id":"00000000-0000-0000-0000-000000000001","raw":"\\x00ff","code":"007","points":[{"x":1,"tags":["a","b"]},{"x":2,"tags":[]}],"counts":{"k":7}}
{"at":"1970-01-01 00:00:00","day":"1970-01-01","price":0.00,"wide":0.000,"big":0,"id":"00000000-0000-0000-0000-000000000000","raw":"\\x","code":null,"points":[],"counts":{}}
`
	if got, err := read(t, file.String(), Config{}); got != want {
		t.Errorf("got %s%v", got, err)
	}
}
