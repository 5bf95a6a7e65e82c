package generate

import (
	"regexp"
	"slices"
	"strings"
)

// template is SQL with holes:
//
//	<int>       an expression of that kind
//	<~numeric>  the same, settled
//	<!float>    a stored column, or else a constant
//	<'date>     a quoted literal without a type
//	<1>         the first hole again
//	<a|b|c>     one of these texts
//
// T stands for any one kind. A template that begins with "finite " is kept from worlds with extreme
// values, as it would make a numeric of NaN or infinity.
type template struct {
	words, holes []string
	finite       bool
}

var hole = regexp.MustCompile(`<([~!']?\w+|[^<>|\s][^<>|]*(?:\|[^<>|]*)+)>`)

// templates reads one template a line, or several with ;; between them.
func templates(text string) (read []template) {
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimSpace(text), ";;", "\n")) {
		line, finite := strings.CutPrefix(strings.TrimSpace(line), "finite ")
		t := template{words: hole.Split(line, -1), finite: finite}
		for _, match := range hole.FindAllStringSubmatch(line, -1) {
			t.holes = append(t.holes, match[1])
		}
		read = append(read, t)
	}
	return read
}

// choose prefers a template whose first hole a column can fill, since constants are only folded.
func (g *generator) choose(from []template, s scope) template {
	for tries := 0; ; tries++ {
		t := pick(g.dice, from)
		if t.finite && g.world.extreme {
			continue
		}
		at := slices.IndexFunc(t.holes, func(h string) bool { return !strings.Contains(h, "|") })
		if tries > 5 || at < 0 || t.holes[at] == "T" || slices.ContainsFunc(s.columns, func(c column) bool { return strings.TrimLeft(t.holes[at], "~!") == c.kind.name }) {
			return t
		}
	}
}

// fill completes a template in which T is generic. It also gives the parts of each kind.
func (g *generator) fill(t template, generic *kind, s scope, depth int) (*phrase, map[*kind][]*phrase) {
	p, byKind := &phrase{words: t.words}, map[*kind][]*phrase{}
	for _, h := range t.holes {
		if strings.Contains(h, "|") {
			p.parts = append(p.parts, word(pick(g.dice, split(h))))
			continue
		}
		if h == "1" {
			p.parts = append(p.parts, p.parts[0])
			continue
		}
		k := generic
		if name := strings.TrimLeft(h, "~!'"); name != "T" {
			k = kindNamed(name)
		}
		var part *phrase
		switch h[0] {
		case '\'':
			part = word(quoted(g.world.value(g.dice, k)))
		case '!':
			part = g.leaf(k, s.only(func(c column) bool { return c.stored }))
		case '~':
			part = k.settled(g.expr(k, s, depth))
		default:
			part = g.expr(k, s, depth)
			byKind[k] = append(byKind[k], part)
		}
		p.parts = append(p.parts, part)
	}
	return p, byKind
}
