package generate

import (
	"slices"
	"strings"
)

// phrase is a piece of SQL that knows its simpler forms. One phrase may stand in several
// places, as a group's key does, and is then simplified in all of them at once.
type phrase struct {
	// words has one more element than parts, which go between them.
	words []string
	parts []*phrase
	// simpler holds what could stand here and still leave the statement one right answer.
	simpler []*phrase
}

func word(text string) *phrase { return &phrase{words: []string{text}} }

// form puts a part in place of each {}.
func form(format string, parts ...*phrase) *phrase {
	return &phrase{words: strings.Split(format, "{}"), parts: parts}
}

func list(parts []*phrase) *phrase {
	return form(strings.TrimPrefix(strings.Repeat(", {}", len(parts)), ", "), parts...)
}

// optional is a form that may be left out.
func optional(format string, parts ...*phrase) *phrase { return form(format, parts...).or(word("")) }

func (p *phrase) or(simpler ...*phrase) *phrase {
	p.simpler = append(p.simpler, simpler...)
	return p
}

func (p *phrase) String() string {
	var b strings.Builder
	p.write(&b)
	return b.String()
}

func (p *phrase) write(b *strings.Builder) {
	for i, part := range p.parts {
		b.WriteString(p.words[i])
		part.write(b)
	}
	b.WriteString(p.words[len(p.parts)])
}

// reduce simplifies p in place, outermost parts first, keeping each step after which holds is still true.
func (p *phrase) reduce(holds func() bool) (changed bool) {
	before := *p
	for _, simpler := range slices.Clone(p.simpler) {
		if *p = *simpler; holds() {
			p.reduce(holds)
			return true
		}
	}
	*p = before
	for _, part := range p.parts {
		changed = part.reduce(holds) || changed
	}
	return changed
}
