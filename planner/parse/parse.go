// Package parse turns text into PostgreSQL's own syntax trees, after making sure
// that doing so cannot overflow the C parser's stack, which would end the process.
package parse

import (
	"errors"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v5"
	"github.com/pganalyze/pg_query_go/v5/parser"

	"tributary/dialect/pgerr"
)

// Statement is one parsed statement.
type Statement struct {
	// Text is the statement's own part of what was parsed, which starts Offset bytes into it.
	Text   string
	Offset int
	// Node's locations count bytes from the start of all that was parsed.
	Node *pg.Node
}

// Parse reads the statements of a text. An empty text has none.
func Parse(text string) ([]*Statement, error) {
	if !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0 {
		return nil, pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`)
	}
	if _, err := Cost(text); err != nil {
		return nil, err
	}
	if err := checkDepth(text); err != nil {
		return nil, err
	}
	result, err := pg.Parse(text)
	if err != nil {
		return nil, syntaxError(text, err)
	}
	statements := make([]*Statement, len(result.Stmts))
	for i, raw := range result.Stmts {
		own := text[raw.StmtLocation:]
		if raw.StmtLen > 0 {
			own = own[:raw.StmtLen]
		}
		statements[i] = &Statement{Text: own, Offset: int(raw.StmtLocation), Node: raw.Stmt}
	}
	return statements, nil
}

func syntaxError(text string, err error) error {
	cause, ok := errors.AsType[*parser.Error](err)
	if !ok {
		return pgerr.New(pgerr.SyntaxError, "%v", err)
	}
	failure := pgerr.New(codeOf(cause), "%s", cause.Message)
	if cause.Cursorpos <= 0 {
		return failure
	}
	// The parser counts characters.
	left := cause.Cursorpos
	for at := range text {
		if left--; left == 0 {
			return failure.At(at + 1)
		}
	}
	return failure.At(len(text) + 1)
}

// codeOf restores an error's SQLSTATE, as the parser hands on only its message and who raised it.
func codeOf(cause *parser.Error) pgerr.Code {
	switch message := cause.Message; {
	case cause.Funcname == "report_invalid_encoding":
		return pgerr.CharacterNotInRepertoire
	case cause.Funcname == "processCASbits":
		return pgerr.FeatureNotSupported
	case cause.Funcname != "base_yyparse": // the scanner's messages end in the client's own words
	case strings.HasPrefix(message, "role name "), strings.HasSuffix(message, " cannot be used as a role name here"):
		return pgerr.ReservedName
	case strings.HasPrefix(message, "frame "):
		return pgerr.WindowingError
	case strings.HasPrefix(message, "precision for type float "):
		return pgerr.InvalidParameterValue
	case strings.HasSuffix(message, " not yet implemented"), strings.HasSuffix(message, " cannot include schema elements"):
		return pgerr.FeatureNotSupported
	}
	return pgerr.SyntaxError
}

// EndsTransaction reports whether s may run in a failed transaction.
func (s *Statement) EndsTransaction() bool {
	kind := s.Node.GetTransactionStmt().GetKind()
	return kind == pg.TransactionStmtKind_TRANS_STMT_COMMIT || kind == pg.TransactionStmtKind_TRANS_STMT_ROLLBACK ||
		kind == pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO
}

// After gives what follows the first AS that stands outside parentheses, and how far into Text that is.
func (s *Statement) After() (text string, offset int) {
	scanned, _ := pg.Scan(s.Text) // it has been parsed, so it scans
	open := 0
	tokens := scanned.GetTokens()
	for i, token := range tokens {
		switch {
		case token.Token == pg.Token_ASCII_40:
			open++
		case token.Token == pg.Token_ASCII_41:
			open--
		case token.Token == pg.Token_AS && open == 0 && i+1 < len(tokens):
			offset = int(tokens[i+1].Start)
			return s.Text[offset:], offset
		}
	}
	return "", len(s.Text)
}
