package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

type token struct {
	kind       pg.Token
	start, end int
	text       string
}

// scan gives a text's tokens but its comments, as they lie in a copy of the same length. It gives none if that does not scan.
func scan(text, copied string) (tokens []token) {
	scanned, _ := pg.Scan(copied)
	for _, t := range scanned.GetTokens() {
		if t.Token != pg.Token_SQL_COMMENT && t.Token != pg.Token_C_COMMENT {
			tokens = append(tokens, token{t.Token, int(t.Start), int(t.End), text[t.Start:max(t.Start, t.End)]})
		}
	}
	return tokens
}

// spells reports whether the tokens from one on are these words.
func (e *Expansion) spells(i int, words ...string) bool {
	return i >= 0 && i+len(words) <= len(e.tokens) &&
		slices.EqualFunc(e.tokens[i:i+len(words)], words, func(t token, word string) bool { return strings.EqualFold(t.text, word) })
}

// enclosingCall gives the word before the parenthesis that is open at a token.
func (e *Expansion) enclosingCall(i int) string {
	for depth := 0; i > 0; i-- {
		if depth += e.tokens[i].nesting(); depth > 0 {
			return strings.ToLower(e.tokens[i-1].text)
		}
	}
	return ""
}

func (t token) nesting() int {
	switch t.text {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	}
	return 0
}

var afterTarget = strings.Fields(", ; from into where group having window order limit offset fetch for union intersect except")

// Target gives, as it was written, the entry of a select list that starts at an offset into Text and has no alias.
func (e *Expansion) Target(offset int) string {
	start := e.Written(offset)
	end := start
	first, _ := slices.BinarySearchFunc(e.tokens, start, func(t token, at int) int { return t.start - at })
	for i, depth := first, 0; i < len(e.tokens); i++ {
		t := e.tokens[i]
		continues := e.spells(i-1, ".") || e.spells(i-1, "distinct", "from") || e.spells(i-1, "within", "group") || e.spells(i-1, "collation", "for")
		if depth += t.nesting(); depth < 0 || depth == 0 && !continues && slices.Contains(afterTarget, strings.ToLower(t.text)) {
			break
		}
		end = t.end
	}
	return e.written[start:end]
}
