package parse

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
)

// checkDepth bounds the depth of text's tree from its tokens, as scanning does not recurse.
func checkDepth(text string) error {
	if len(text) <= ceiling.StatementDepth {
		return nil
	}
	scanned, err := pg.Scan(text)
	if err != nil {
		return syntaxError(text, err)
	}
	open, previous := nesting{{}}, pg.Token_NUL
	for _, token := range scanned.Tokens {
		if token.Token == pg.Token_SQL_COMMENT || token.Token == pg.Token_C_COMMENT {
			continue
		}
		isName := token.KeywordKind != pg.KeywordKind_NO_KEYWORD && (previous == pg.Token_ASCII_46 || previous == pg.Token_AS)
		if previous = token.Token; !isName {
			open = open.after(token.Token)
		}
		if len(open)+open[len(open)-1].depth() > ceiling.StatementDepth {
			return pgerr.New(pgerr.StatementTooComplex, "statement is nested too deeply").
				WithDetail("A statement may nest %d levels deep.", ceiling.StatementDepth).At(int(token.Start) + 1)
		}
	}
	return nil
}

// group is what lies between a pair of brackets, or between CASE and END.
type group struct {
	isCase bool
	// spine counts joins and set operations, which nest across commas.
	spine int
	// operators and inner, the depth of the deepest group, are those of the current term.
	operators, inner int
	deepestTerm      int
	// betweens counts the ANDs that are still owed to a BETWEEN, and so end no term.
	betweens int
}

func (g *group) depth() int { return g.spine + max(g.deepestTerm, g.operators+g.inner) }

func (g *group) endTerm() {
	g.deepestTerm, g.operators, g.inner = max(g.deepestTerm, g.operators+g.inner), 0, 0
}

// nesting is the groups that are open, the outermost first.
type nesting []group

func (n nesting) close() nesting {
	if len(n) == 1 {
		return n
	}
	outer := &n[len(n)-2]
	outer.inner = max(outer.inner, n[len(n)-1].depth()+1)
	return n[:len(n)-1]
}

func (n nesting) after(token pg.Token) nesting {
	g := &n[len(n)-1]
	switch token {
	case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_PARAM, pg.Token_ASCII_46:
	case pg.Token_ASCII_40, pg.Token_ASCII_91, pg.Token_CASE:
		return append(n, group{isCase: token == pg.Token_CASE})
	case pg.Token_ASCII_41, pg.Token_ASCII_93:
		for n[len(n)-1].isCase {
			n = n.close()
		}
		return n.close()
	case pg.Token_END_P:
		if g.isCase {
			return n.close()
		}
	case pg.Token_ASCII_59:
		if len(n) == 1 {
			*g = group{}
		}
	case pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT, pg.Token_JOIN:
		g.spine++
		g.endTerm()
	case pg.Token_BETWEEN:
		g.betweens++
		g.operators++
	case pg.Token_AND:
		if g.betweens == 0 {
			g.endTerm()
		}
		g.betweens = max(g.betweens-1, 0)
	case pg.Token_ASCII_44, pg.Token_OR, pg.Token_WHEN:
		g.endTerm()
	default:
		g.operators++
	}
	return n
}
