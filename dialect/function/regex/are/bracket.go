package are

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tributary/dialect/pgerr"
)

// bracket reads a bracket expression, from after its opening.
func (p *parser) bracket() (ranges []charRange) {
	negated := p.take("^")
	for first := true; p.err == nil && (first || !p.take("]")); first = false {
		if !first && p.atRange() {
			p.fail(badRange)
		}
		more := p.bracketItem()
		p.spend(len(more))
		ranges = append(ranges, more...)
	}
	if negated {
		return p.allBut(ranges)
	}
	return ranges
}

func (p *parser) atRange() bool { return p.peek() == '-' && !strings.HasPrefix(p.rest, "-]") }

func (p *parser) bracketItem() []charRange {
	if ranges, ok := p.bracketClass(); ok {
		return ranges
	}
	low := p.bracketChar()
	if !p.atRange() {
		return p.single(low)
	}
	p.next()
	if _, ok := p.bracketClass(); ok {
		p.fail(badRange)
	}
	high := p.bracketChar()
	if high < low {
		p.fail(badRange)
	}
	ranges := []charRange{{low, high}}
	if p.Fold {
		for _, cased := range unicode.CaseRanges {
			for r := max(low, rune(cased.Lo)); r <= min(high, rune(cased.Hi)); r++ {
				ranges = append(ranges, p.single(r)...)
			}
		}
	}
	return ranges
}

func (p *parser) bracketClass() ([]charRange, bool) {
	whole := p.rest
	switch {
	case p.take("[="):
		return p.single(p.element("=]")), true
	case p.take("[:"):
		name := p.until(":]")
		if p.Fold && (name == "lower" || name == "upper") {
			name = "alpha"
		}
		if set := class(name, p.ASCII); set != nil {
			return set.ranges, true
		}
		p.fail("invalid character class")
		return nil, true
	case p.take(`\`):
		if ranges, ok := p.classEscape(); ok {
			return ranges, true
		}
	}
	p.rest = whole
	return nil, false
}

func (p *parser) bracketChar() rune {
	switch {
	case p.rest == "":
		p.fail(badBrackets)
	case p.take("[."):
		return p.element(".]")
	case p.take(`\`):
		return p.charEscape()
	}
	return p.next()
}

func (p *parser) until(closing string) string {
	name, rest, found := strings.Cut(p.rest, closing)
	if p.rest = rest; !found || rest == "" {
		p.fail(badBrackets)
	}
	return name
}

func (p *parser) element(closing string) rune {
	name := p.until(closing)
	r, size := utf8.DecodeRuneInString(name)
	if name == "" {
		p.fail("invalid collating element")
	} else if size < len(name) {
		p.stop(pgerr.Unsupported("a named collating element in a regular expression"))
	}
	return r
}

// single gives the characters that one of the pattern matches.
func (p *parser) single(r rune) []charRange {
	if !p.Fold || p.ASCII && r >= utf8.RuneSelf {
		return []charRange{{r, r}}
	}
	lower, upper := unicode.ToLower(r), unicode.ToUpper(r)
	return []charRange{{lower, lower}, {upper, upper}}
}

func (p *parser) allBut(ranges []charRange) []charRange {
	if p.stopAtNewline {
		ranges = append(ranges, charRange{'\n', '\n'})
	}
	return complement(ranges)
}
