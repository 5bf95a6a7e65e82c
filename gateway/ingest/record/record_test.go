package record

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"tributary/dialect/pgerr"
)

// outline gives each record's members, or its code and text, and then the body's error.
func outline(body string) string {
	var parts []string
	err := Each(iotest.HalfReader(strings.NewReader(body)), func(r *Record) error {
		var members []string
		for _, m := range r.Members {
			members = append(members, m.Key+"="+m.Text)
		}
		if r.Err != nil {
			members = []string{string(r.Err.Code), r.Text}
		}
		parts = append(parts, strings.Join(members, " "))
		return nil
	})
	if err != nil {
		parts = append(parts, pgerr.From(err).Message)
	}
	return strings.Join(parts, "|")
}

func TestBodies(t *testing.T) {
	var little, big []byte
	for _, unit := range utf16.Encode([]rune("\ufeff{\"é\":\"😀\"}\r\n")) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for body, want := range map[string]string{
		" \n": "", "[]": "", string(little): "é=😀", string(big): "é=😀",
		`{"a":-1.5e3,"b":[1,{"c":null}],"\u00e9":"x\n\"\ud83d\ude00"}`: "a=-1.5e3 b=[1,{\"c\":null}] é=x\n\"😀",
		"\ufeff{\"a\":1}\r\n\r\n\ufeff{\"a\":2}{\"a\":3} {\n\"a\":4}":  "a=1|a=2|a=3|a=4",
		"[{\"a\":1}, 2,\n{\"a\":3}]\n[{\"a\":4}]":                      "a=1|22023 2|a=3|a=4",
		"{\"a\":\n{\"a\":2}\n{\"a\":3}, x\n{\"a\":4}\n{\"a\":\"5":      `22P02 {"a":|a=2|22P02 {"a":3}, x|a=4|22P02 {"a":"5`,
		"A title\nand more\n{\"a\":1}":                                 "22P02 A title|22P02 and more|a=1",
		"[{\"a\":\"\\u0000\"},{\"a\":\"\xe9\"},{\"a\":1}]":             "22P05 {\"a\":\"\\u0000\"}|22021 {\"a\":\"\xe9\"}|a=1",
		`{"a":01}`:                   `invalid JSON at line 1, column 7: expected "," or "}", found "1"`,
		`[{"a":1},]`:                 `a=1|invalid JSON at line 1, column 10: expected a value, found "]" after a comma`,
		`{"a":NaN}`:                  "invalid JSON at line 1, column 6: expected a value, found NaN or an infinity",
		`[{"é":1}`:                   `é=1|invalid JSON at line 1, column 9: expected "]", found the end`,
		"{\"rows\": [\n{\"a\":1}\n]": `invalid JSON at line 3, column 2: expected "," or "}", found the end`,
		"{\"a\":\"" + strings.Repeat("x", MaxBytes+100) + `"}`: fmt.Sprintf("the record that begins on line 1 is over %d bytes", MaxBytes),
	} {
		if got := outline(body); got != want {
			t.Errorf("%.80q\ngives %.200q\n want %q", body, got, want)
		}
	}
}

func TestABlockMayEndAnywhere(t *testing.T) {
	const line = `{"a":true,"b":"x\"é","c":-12.5e+1,"d":[null]}`
	for pad := firstBlock - 3*len(line); pad <= firstBlock; pad++ {
		got := outline(strings.Repeat("\n", pad) + "[" + line + "," + line + "\n?")
		want := strings.Repeat(`a=true b=x"é c=-12.5e+1 d=[null]|`, 2) + fmt.Sprintf(`invalid JSON at line %d, column 1: expected "," or "]", found "?"`, pad+2)
		if got != want {
			t.Fatalf("after %d bytes: %s", pad, got)
		}
	}
}
