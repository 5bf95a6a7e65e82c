package are

import (
	"strings"
	"unicode/utf8"

	"tributary/dialect/pgerr"
)

const (
	maxCount = 255
	maxDepth = 500
	// maxWeight bounds a pattern's atoms and the ranges of their sets together.
	maxWeight = 1 << 19
	end       = rune(-1)
)

// parser keeps its first error and drops the rest of the pattern, so that every loop ends.
type parser struct {
	Options
	rest string
	err  error
	// closed tells of each group whether its end has been read.
	closed                 []bool
	depth, looking, weight int
}

func (p *parser) stop(err error) {
	if p.rest = ""; p.err == nil {
		p.err = err
	}
}

func (p *parser) fail(reason string) { p.stop(invalid(reason)) }

func (p *parser) peek() rune {
	if p.rest == "" {
		return end
	}
	r, _ := utf8.DecodeRuneInString(p.rest)
	return r
}

func (p *parser) next() rune {
	r := p.peek()
	_, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) skipSpace() {
	for p.expanded {
		if p.take("#") {
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		} else if class("space", p.ASCII).has(p.peek()) {
			p.next()
		} else {
			return
		}
	}
}

func (p *parser) skipComments() {
	for p.skipSpace(); p.take("(?#"); p.skipSpace() {
		_, p.rest, _ = strings.Cut(p.rest, ")")
	}
}

func (p *parser) pattern() *node {
	if p.literal && (p.expanded || p.stopAtNewline || p.anchorAtNewline) {
		p.fail("invalid argument to regex function")
	}
	if !p.literal {
		p.prefixes()
	}
	if p.literal {
		var pieces []*node
		for p.rest != "" {
			pieces = append(pieces, p.char(p.single(p.next())))
		}
		return sequence(pieces)
	}
	if p.olderSyntax {
		p.stop(pgerr.Unsupported("basic or extended syntax in a regular expression"))
	}
	root := p.choice()
	if p.rest != "" {
		p.fail(badParentheses)
	}
	return root
}

func (p *parser) prefixes() {
	switch {
	case p.take("***="):
		p.literal = true
		return
	case p.take("***?"):
		p.fail("invalid regexp (reg version 0.8)")
	case p.take("***:"):
		p.olderSyntax = false
	}
	letters, whole := class("alpha", p.ASCII), p.rest
	if p.olderSyntax || !p.take("(?") || !letters.has(p.peek()) {
		p.rest = whole
		return
	}
	for !p.take(")") && p.err == nil {
		if !p.Set(p.next()) {
			p.fail("invalid embedded option")
		}
	}
}

func (p *parser) choice() *node {
	all := &node{op: opChoice, traits: longer}
	for more := true; more; more = p.take("|") {
		var pieces []*node
		for p.skipComments(); p.rest != "" && p.peek() != '|' && p.peek() != ')'; p.skipComments() {
			pieces = append(pieces, p.piece())
		}
		branch := sequence(pieces)
		all.parts = append(all.parts, branch)
		all.traits |= (all.traits | branch.traits).inherited()
	}
	if len(all.parts) == 1 {
		return all.parts[0]
	}
	return all
}

func (p *parser) piece() *node {
	p.spend(8)
	atom := p.atom()
	if atom.op == opConstraint {
		return atom
	}
	p.skipComments()
	least, most, prefers := 0, unbounded, longer
	switch {
	case p.take("*"):
	case p.take("+"):
		least = 1
	case p.take("?"):
		most = 1
	case p.takeBrace():
		least, most, prefers = p.bounds()
	default:
		return atom
	}
	if p.take("?") && prefers != 0 {
		prefers = shorter
	}
	return repeat(atom, least, most, prefers)
}

func (p *parser) spend(weight int) {
	if p.weight += weight; p.weight > maxWeight {
		p.fail(tooComplex)
	}
}

// takeBrace reads a brace if it opens bounds. Any other is an ordinary character.
func (p *parser) takeBrace() bool {
	whole := p.rest
	if p.take("{") {
		if p.skipSpace(); isDigit(p.peek()) {
			return true
		}
	}
	p.rest = whole
	return false
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func (p *parser) bounds() (least, most int, prefers traits) {
	least = p.count()
	if most = least; p.take(",") {
		most, prefers = unbounded, longer
		if p.skipSpace(); isDigit(p.peek()) {
			most = p.count()
		}
	}
	if p.rest == "" {
		p.fail("braces {} not balanced")
	}
	if !p.take("}") || most != unbounded && least > most {
		p.fail(badCount)
	}
	return least, most, prefers
}

func (p *parser) count() (n int) {
	for ; isDigit(p.peek()); p.skipSpace() {
		if n = n*10 + int(p.next()-'0'); n > maxCount {
			p.fail(badCount)
		}
	}
	return n
}

func (p *parser) atom() *node {
	switch {
	case p.takeBrace():
		p.fail(badOperand)
	case p.take("[[:<:]]"):
		return assert(wordStart)
	case p.take("[[:>:]]"):
		return assert(wordEnd)
	}
	r := p.next()
	switch r {
	case '*', '+', '?':
		p.fail(badOperand)
	case '^':
		return p.anchor(textStart, lineStart)
	case '$':
		return p.anchor(textEnd, lineEnd)
	case '.':
		return p.char(p.allBut(nil))
	case '[':
		return p.char(p.bracket())
	case '(':
		return p.parenthesized()
	case '\\':
		return p.escape()
	}
	return p.char(p.single(r))
}

func assert(c constraint) *node { return &node{op: opConstraint, constraint: c} }

func (p *parser) anchor(ofText, ofLine constraint) *node {
	if p.anchorAtNewline {
		return assert(ofLine)
	}
	return assert(ofText)
}

func (p *parser) char(spans []charRange) *node {
	p.spend(len(spans) + 1)
	return &node{op: opChar, set: newCharSet(spans)}
}

func (p *parser) parenthesized() *node {
	for _, look := range []string{"?=", "?!", "?<=", "?<!"} {
		if p.take(look) {
			n := assert(lookAhead)
			if n.negated = strings.HasSuffix(look, "!"); look[1] == '<' {
				n.constraint = lookBehind
			}
			p.looking++
			n.parts = []*node{p.enclosed()}
			p.looking--
			return n
		}
	}
	if p.take("?:") || p.looking > 0 {
		inner := p.enclosed()
		return &node{op: opSequence, parts: []*node{inner}, traits: inner.traits}
	}
	p.closed = append(p.closed, false)
	group := len(p.closed)
	inner := p.enclosed()
	p.closed[group-1] = true
	return &node{op: opGroup, group: group, parts: []*node{inner}, traits: inner.traits | captures}
}

func (p *parser) enclosed() *node {
	if p.depth++; p.depth > maxDepth {
		p.fail(tooComplex)
	}
	inner := p.choice()
	if p.depth--; !p.take(")") {
		p.fail(badParentheses)
	}
	return inner
}
