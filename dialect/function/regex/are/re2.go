package are

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// maxRE2States and maxRE2Length keep a translation well within the memory that RE2 allows itself.
const (
	maxRE2States = 2000
	maxRE2Length = 2000
)

var re2Constraints = map[constraint]string{textStart: `\A`, textEnd: `\z`, lineStart: `(?m:^)`, lineEnd: `(?m:$)`}

// RE2 gives a pattern in RE2's syntax that finds a match in the same texts, though not
// the same match, or "" if there is none. It holds no quotes.
func (r *Regexp) RE2() string {
	var b strings.Builder
	if len(r.machine.states) > maxRE2States || !writeRE2(&b, r.root) {
		return ""
	}
	// Go's package has RE2's limits on repetition.
	if _, err := regexp.Compile(b.String()); err != nil {
		return ""
	}
	return b.String()
}

func writeRE2(b *strings.Builder, n *node) bool {
	switch n.op {
	case opChar:
		return writeRE2Set(b, n.set)
	case opConstraint:
		text, ok := re2Constraints[n.constraint]
		b.WriteString(text)
		return ok
	}
	b.WriteString("(?:")
	for i, part := range n.parts {
		if i > 0 && n.op == opChoice {
			b.WriteByte('|')
		}
		if !writeRE2(b, part) || b.Len() > maxRE2Length {
			return false
		}
	}
	b.WriteByte(')')
	if n.op == opRepeat && n.max == unbounded {
		fmt.Fprintf(b, "{%d,}", n.min)
	} else if n.op == opRepeat {
		fmt.Fprintf(b, "{%d,%d}", n.min, n.max)
	}
	return true
}

func writeRE2Set(b *strings.Builder, set *charSet) bool {
	ranges := without(set.ranges, []charRange{{unicode.MaxRune + 1, lastChar}})
	b.WriteByte('[')
	for _, each := range ranges {
		if fmt.Fprintf(b, `\x{%x}`, each.low); each.high > each.low {
			fmt.Fprintf(b, `-\x{%x}`, each.high)
		}
	}
	b.WriteByte(']')
	return len(ranges) > 0
}
