// Package are matches PostgreSQL's advanced regular expressions, as in a C.UTF-8 database.
//
// Go's regexp cannot stand in: it prefers other submatches, has no look-around, knows only
// ASCII words, and cannot start within a text. Here an automaton finds the earliest match,
// the longest or the shortest as the whole pattern prefers, and the match is then divided
// among the pattern's parts. Back-references, and basic and extended syntax, are refused.
package are

import (
	"context"

	"tributary/dialect/pgerr"
)

// Options say how a pattern is read, unless it begins with options of its own.
type Options struct {
	// ASCII gives other characters no case and no class, as the collation "C" does.
	ASCII bool
	// Fold ignores case.
	Fold bool

	literal, expanded, olderSyntax bool
	stopAtNewline, anchorAtNewline bool
}

// Set applies an option's letter, and reports whether there is such an option.
func (o *Options) Set(letter rune) bool {
	switch letter {
	case 'b', 'e':
		o.olderSyntax, o.literal = true, false
	case 'q':
		o.olderSyntax, o.literal = false, true
	case 'c', 'i':
		o.Fold = letter == 'i'
	case 't', 'x':
		o.expanded = letter == 'x'
	case 'm', 'n':
		o.stopAtNewline, o.anchorAtNewline = true, true
	case 'p', 's', 'w':
		o.stopAtNewline, o.anchorAtNewline = letter == 'p', letter == 'w'
	default:
		return false
	}
	return true
}

// Span is a range of bytes. Start is negative for a group that took no part in a match.
type Span struct{ Start, End int }

// Regexp is a compiled pattern with its working memory. One goroutine uses it at a time.
type Regexp struct {
	root    *node
	machine *machine
	subject subject
	groups  []Span
	// splits holds the places at which the part being divided could end.
	splits []int
}

// Compile reads a pattern.
func Compile(pattern string, o Options) (*Regexp, error) {
	p := parser{rest: pattern, Options: o}
	root := p.pattern()
	if p.err != nil {
		return nil, p.err
	}
	r := &Regexp{root: root, groups: make([]Span, len(p.closed)+1)}
	r.subject.word = class("word", o.ASCII)
	c := compiler{subject: &r.subject}
	if r.machine = c.machine(root); c.size > maxStates {
		return nil, invalid(tooComplex)
	}
	return r, nil
}

// Groups counts the capturing parentheses.
func (r *Regexp) Groups() int { return len(r.groups) - 1 }

// Reset gives the text that later calls search. They find nothing once the context has ended.
func (r *Regexp) Reset(ctx context.Context, text string) {
	r.subject.ctx, r.subject.text, r.subject.err = ctx, text, nil
	r.subject.generation++
}

// Err tells whether a call since Reset was cut short.
func (r *Regexp) Err() error { return r.subject.err }

// Matches reports whether there is any match.
func (r *Regexp) Matches() bool { return r.machine.occurs(r.root, 0, true) }

// Find gives the first match that starts at or after a byte.
func (r *Regexp) Find(from int) (match Span, found bool) {
	r.machine.run(r.root, from, len(r.subject.text), true, func(s Span) verdict {
		match, found = s, true
		if r.root.traits&shorter != 0 {
			return seekEarlier
		}
		return seekEarlierOrLonger
	})
	return match, found
}

// Submatches gives a match and then what each group took of it. The next call reuses the slice.
func (r *Regexp) Submatches(match Span) []Span {
	for i := range r.groups {
		r.groups[i] = Span{-1, -1}
	}
	r.groups[0] = match
	r.divide(r.root, match)
	return r.groups
}

const (
	tooComplex     = "regular expression is too complex"
	badEscape      = `invalid escape \ sequence`
	badParentheses = "parentheses () not balanced"
	badBrackets    = "brackets [] not balanced"
	badRange       = "invalid character range"
	badCount       = "invalid repetition count(s)"
	badOperand     = "quantifier operand invalid"
)

func invalid(reason string) error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}
