package lookup

import (
	"net"
	"slices"
	"strings"
	"unicode"

	"tributary/dialect/pgerr"
)

// Bring takes parts of values, and says how to present them.
type Bring struct {
	modifiers
	// columns has one entry, unless the format has keys or columns.
	columns   []column
	separator string
}

// piece is a path, or else a literal text.
type piece struct {
	path    path
	literal string
}

// column is pieces to join.
type column struct {
	name   string
	pieces []piece
	// address joins two pieces as a host and a port.
	address bool
}

// ParseBring compiles a text that starts with the word bring.
func ParseBring(text string, variables Variables) (*Bring, error) {
	return whole(text, variables, (*scanner).bring)
}

// Value is what b takes from v. That keeps its JSON type if b is one path, and is null if no path finds anything.
// Of a table it is the first column.
func (b *Bring) Value(v Value) Value { return b.columns[0].value(v) }

func (c column) value(v Value) Value {
	if len(c.pieces) == 1 && c.pieces[0].path != nil {
		return c.pieces[0].path.get(v)
	}
	if c.address {
		host, port := c.pieces[0].path.get(v), c.pieces[1].path.get(v)
		if host.IsNull() || port.IsNull() {
			return Value{}
		}
		return stringValue(net.JoinHostPort(host.Text(), port.Text()))
	}
	var text strings.Builder
	sought, found := false, false
	for _, p := range c.pieces {
		text.WriteString(p.literal)
		if p.path != nil {
			part := p.path.get(v)
			text.WriteString(part.Text())
			sought, found = true, found || !part.IsNull()
		}
	}
	if sought && !found {
		return Value{}
	}
	return stringValue(text.String())
}

var escapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t")

func (s *scanner) bring() (*Bring, error) {
	if !s.keyword("bring") {
		return nil, s.expected("bring")
	}
	b := &Bring{}
	if err := s.modifiers(&b.modifiers); err != nil {
		return nil, err
	}
	var pieces []piece
	for s.more() {
		if s.keyword("separator") {
			if err := s.separator(b); err != nil {
				return nil, err
			}
			return b, b.arrange(pieces)
		}
		p, err := s.piece()
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, p)
	}
	if b.ipPort {
		b.separator = ","
	}
	return b, b.arrange(pieces)
}

func (s *scanner) separator(b *Bring) error {
	if b.format != Text {
		return pgerr.New(pgerr.SyntaxError, "bring.%s takes no separator", b.format)
	}
	if s.skip(); !s.take("=") {
		return s.expected("=")
	}
	separator, err := s.value("")
	b.separator = escapes.Replace(separator)
	return err
}

func (s *scanner) piece() (p piece, err error) {
	switch {
	case strings.HasPrefix(s.rest, "["):
		p.path, err = s.path()
		return p, err
	case s.atQuote():
		p.literal, err = s.quoted()
		p.literal = escapes.Replace(p.literal)
		return p, err
	}
	word := s.until(wordEnds + `["'`)
	if word == "" {
		return p, s.expected("the end")
	}
	if isVariable(word) {
		p.literal, err = s.resolve(word)
		return p, err
	}
	// A bare word is more likely a slip than a text to repeat.
	if p.literal = escapes.Replace(word); strings.ContainsFunc(p.literal, func(r rune) bool { return unicode.IsLetter(r) || r == ']' }) {
		return p, pgerr.New(pgerr.SyntaxError, "bring takes a [key], a quoted text or separator = TEXT, and not %.40q", word)
	}
	return p, nil
}

func keyPiece(key string) piece {
	return piece{path: path{{key: key, every: key == "*", position: -1}}}
}

// arrange makes columns of the pieces.
func (b *Bring) arrange(pieces []piece) error {
	named := b.format == Table || b.format == JSON
	switch {
	case b.ipPort && len(pieces) > 0:
		return pgerr.New(pgerr.SyntaxError, "bring.ip_port takes no keys")
	case b.ipPort:
		b.columns = []column{{name: "ip_port", pieces: []piece{keyPiece("ip"), keyPiece("port")}, address: true}}
	case len(pieces) == 0 && b.format == Table:
		b.columns = columnsOf([]piece{keyPiece("*"), keyPiece("name"), keyPiece("id"), keyPiece("date"), keyPiece("ledger")})
	case len(pieces) == 0 && (!b.given || b.separator != "" || b.extreme != 0):
		return pgerr.New(pgerr.SyntaxError, "bring needs a [key]")
	case len(pieces) == 0:
		if b.columns = []column{{pieces: []piece{{path: path{}}}}}; b.format != Count {
			b.format = List
		}
	case named:
		b.columns = columnsOf(pieces)
	default:
		b.columns = []column{{pieces: pieces}}
	}
	if len(b.columns) > maxColumns {
		return pgerr.New(pgerr.TooManyColumns, "bring can give at most %d columns", maxColumns)
	}
	if slices.ContainsFunc(b.sortBy, func(n int) bool { return n >= len(b.columns) }) {
		return pgerr.New(pgerr.InvalidColumnReference, "bring.sort counts columns from 0, and there are only %d", len(b.columns))
	}
	return nil
}
