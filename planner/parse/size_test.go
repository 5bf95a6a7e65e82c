package parse

import (
	"math/rand/v2"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// No way of quoting may hide tokens from the count, or have a long string count as many.
func TestCountAgreesWithScanner(t *testing.T) {
	pieces := []string{"'", "''", "e'", `\`, `\'`, `"`, "$$", "$a$", "a$", "$1", "--", "\n", "/*", "*/", " ", "a", "1 ", "1.5 ", "u&'", "é"}
	const many = 50
	tail, random, scanned := strings.Repeat(",", many), rand.New(rand.NewPCG(1, 1)), 0
	for range 3000 {
		var ends [2]string
		for i := range 2 + random.IntN(7) {
			ends[i%3/2] += pieces[random.IntN(len(pieces))]
		}
		text := ends[0] + tail + ends[1]
		result, err := pg.Scan(text)
		if err != nil {
			continue
		}
		scanned++
		if got, want := countTokens(text), len(result.Tokens); got >= many != (want >= many) {
			t.Errorf("%q around commas counts as %d tokens, and has %d", ends, got, want)
		}
	}
	if scanned < 100 {
		t.Errorf("only %d texts could be scanned", scanned)
	}
}
