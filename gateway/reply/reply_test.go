package reply

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tributary/dialect/rows"
	"tributary/dialect/types"
)

func TestValuesAsJSON(t *testing.T) {
	for _, c := range []struct {
		kind       types.Type
		text, want string
	}{
		{types.Int8, "-9223372036854775808", "-9223372036854775808"},
		{types.Numeric, "1.50", "1.50"},
		{types.Float8, "1e100", "1e+100"},
		{types.Float4, "0.1", "0.1"},
		{types.Float8, "nan", `"NaN"`},
		{types.Float8, "-inf", `"-Infinity"`},
		{types.Bool, "t", "true"},
		{types.Bool, "f", "false"},
		{types.Text, "a\"\\\n\x01é", `"a\"\\\n\u0001é"`},
		{types.JSON, "{\"a\":\n [1, \"b c\"]}", `{"a":[1,"b c"]}`},
		{types.JSONB, `{"a":1}`, `{"a": 1}`},
		{types.Bytea, `\x00ff`, `"\\x00ff"`},
		{types.Timestamptz, "2026-01-02 03:04:05+01", `"2026-01-02 02:04:05+00"`},
		{types.ArrayOf(types.Int4), "{1,2}", `"{1,2}"`},
	} {
		v, err := types.Parse(c.kind, c.text, types.Context{})
		if err != nil {
			t.Fatal(err)
		}
		objects := NewObjects([]types.Field{{Name: `a"`, Type: c.kind}, {Name: "b", Type: c.kind}}, types.Context{})
		if got, want := string(objects.AppendRow([]byte("["), rows.Row{v, types.Null})), `[{"a\"":`+c.want+`,"b":null}`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnyBytesMakeAJSONString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		var got string
		if err := json.Unmarshal(AppendString(nil, text), &got); err != nil || got != string([]rune(text)) {
			t.Fatalf("%q came back as %q: %v", text, got, err)
		}
	})
}

var nameAndValue = []types.Field{{Name: "name", Type: types.Text}, {Name: "value", Type: types.Float8}}

func TestTableAligns(t *testing.T) {
	table := NewTable(nameAndValue, types.Context{})
	var got []byte
	for _, row := range []rows.Row{
		{types.NewStr("温度計です"), types.NewFloat(1.5)},
		{types.NewStr("two\nlines"), types.Null},
		{types.NewStr("a\tb"), types.NewFloat(math.NaN())},
		{types.NewStr("\x1b[2Je\u0301"), types.NewFloat(-3)},
	} {
		got = table.AppendRow(got, row)
	}
	want := "    name    | value\n" +
		"------------+-------\n" +
		" 温度計です |   1.5\n" +
		" two       +|\n" +
		" lines      |\n" +
		" a       b  |   NaN\n" +
		" \\x1B[2Je\u0301   |    -3\n"
	if got = table.AppendEnd(got); string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTableStreamsAfterItsFirstPage(t *testing.T) {
	for text, count := range map[string]int{"a": pageRows, strings.Repeat("a", pageBytes): 1} {
		table := NewTable(nameAndValue, types.Context{})
		var got []byte
		for range count {
			got = table.AppendRow(got, rows.Row{types.NewStr(text), types.Null})
		}
		if lines := strings.Count(string(got), "\n"); lines != count+2 {
			t.Errorf("%d lines after %d rows", lines, count)
		}
		wide := strings.Repeat("b", widestColumn+1)
		got = table.AppendEnd(table.AppendRow(nil, rows.Row{types.NewStr(wide), types.NewFloat(1)}))
		if string(got) != " "+wide+" |     1\n" {
			t.Errorf("a later, wider row is %q", got)
		}
	}
}
