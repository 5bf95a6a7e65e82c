package text_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"tributary/dialect/function/functiontest"
	"tributary/dialect/types"
)

// everyCharacter has a space before each character of the planes that have cases, and a letter after it.
func everyCharacter() string {
	var all []rune
	for r := rune(1); r < 0x20000; r++ {
		if (unicode.IsGraphic(r) || unicode.In(r, unicode.Cc, unicode.Cf)) && r != ' ' {
			all = append(all, ' ', r, 'x')
		}
	}
	return string(all)
}

func TestMapsEveryCharacterAsPostgres(t *testing.T) {
	// PostgreSQL leaves alone what is newer than the Unicode of its C library.
	const query = `select NAME($1), string_agg((c ~ '^[[:print:][:cntrl:]]+$')::int::text, '' order by n)
		from string_to_table($1, ' ') with ordinality t(c, n) where c <> ''`
	all, oracle := everyCharacter(), functiontest.NewOracle(t, "UTC")
	for _, name := range []string{"lower", "upper", "initcap"} {
		want := oracle.Ask(functiontest.Query{SQL: strings.Replace(query, "NAME", name, 1), Args: []string{all}})[0]
		got, err := call(nil, name+"(text)", nil, types.NewStr(all))
		if err != nil || want.Err != nil {
			t.Fatal(err, want.Err)
		}
		given, ours, theirs := []rune(all), []rune(got.Str()), []rune(want.Values[0])
		for i, known := range want.Values[1] {
			// Which combining marks are part of a word changes from one Unicode to the next.
			if name == "initcap" && unicode.IsMark(given[3*i+1]) {
				continue
			}
			if a, b := ours[3*i:3*i+3], theirs[3*i:3*i+3]; known == '1' && !slices.Equal(a, b) {
				t.Errorf("%s of %U gives %U, want %U", name, given[3*i+1], a, b)
			}
		}
	}
}
