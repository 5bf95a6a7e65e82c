package are

import (
	"strconv"
	"strings"
	"unicode"

	"tributary/dialect/pgerr"
)

var (
	constraintEscapes = map[rune]constraint{'A': textStart, 'Z': textEnd, 'm': wordStart, 'M': wordEnd, 'y': wordEdge, 'Y': notWordEdge}
	classEscapes      = map[rune]string{'d': "digit", 's': "space", 'w': "word", 'D': "digit", 'S': "space", 'W': "word"}
	charEscapes       = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
)

// escape reads what follows a backslash outside brackets.
func (p *parser) escape() *node {
	if c, ok := constraintEscapes[p.peek()]; ok {
		p.next()
		return assert(c)
	}
	if ranges, ok := p.classEscape(); ok {
		return p.char(ranges)
	}
	if group := p.backReference(); group > len(p.closed) || group > 0 && (!p.closed[group-1] || p.looking > 0) {
		p.fail("invalid backreference number")
	} else if group > 0 {
		p.stop(pgerr.Unsupported("a back-reference in a regular expression"))
	}
	return p.char(p.single(p.charEscape()))
}

func (p *parser) classEscape() ([]charRange, bool) {
	name, ok := classEscapes[p.peek()]
	if !ok {
		return nil, false
	}
	ranges := class(name, p.ASCII).ranges
	if unicode.IsUpper(p.next()) {
		ranges = complement(ranges)
	}
	return ranges, true
}

// backReference gives the group that the digits ahead name, or 0 if they are to be read as octal.
func (p *parser) backReference() int {
	digits := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "0123456789"))]
	group, err := strconv.Atoi(digits)
	if err != nil || digits[0] == '0' || len(digits) > 1 && group > len(p.closed) {
		return 0
	}
	return group
}

func (p *parser) charEscape() rune {
	if isDigit(p.peek()) && p.backReference() == 0 {
		if p.peek() > '3' {
			return p.number(8, 1, 2)
		}
		return p.number(8, 1, 3)
	}
	r := p.next()
	if char, ok := charEscapes[r]; ok {
		return char
	}
	switch {
	case r == 'c' && p.rest != "":
		return p.next() & 0x1f
	case r == 'u':
		return p.number(16, 4, 4)
	case r == 'U':
		return p.number(16, 8, 8)
	case r == 'x':
		return p.number(16, 1, maxCount)
	case r == end || class("alnum", true).has(r):
		p.fail(badEscape)
	}
	return r
}

func (p *parser) number(base, least, most int) rune {
	var n uint32
	length := 0
	for ; length < most && p.rest != ""; length++ {
		digit, err := strconv.ParseUint(p.rest[:1], base, 8)
		if err != nil {
			break
		}
		n, p.rest = n*uint32(base)+uint32(digit), p.rest[1:]
	}
	if length < least || n > lastChar {
		p.fail(badEscape)
	}
	return rune(n)
}
