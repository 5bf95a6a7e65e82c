package format

import (
	"strings"

	"tributary/dialect/pgerr"
)

var numberPatterns = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V b c d eeee fm g l mi pl pr rn sg sp s th v")

// numberItem is a pattern, in upper case, and how it was written. A literal has only the text.
type numberItem struct{ pattern, text string }

type numberPicture struct {
	items []numberItem
	// before and after count the digits on each side of the point, and shift the nines after V.
	before, after, shift int
	// Where there are zeros, they pad from the digit firstZero, counted from 0, and are kept up to lastZero, counted from 1.
	zeros               bool
	firstZero, lastZero int

	point, shifted, fill, blank, roman, scientific bool
	// anchored is S, whose sign is written next to the digits: after them unless it is leading.
	anchored, leading     bool
	plus, minus, brackets bool
	digitsBeforeSign      int
}

func parseNumberPicture(text string) (*numberPicture, error) {
	p := &numberPicture{}
	for text != "" {
		var item numberItem
		if item.text, text = cutAny(text, numberPatterns...); item.text == "" {
			item.text, text, _ = cutLiteral(text)
		} else {
			item.pattern = strings.ToUpper(item.text)
			if conflict := p.conflict(item.pattern); conflict != "" {
				return nil, pgerr.New(pgerr.SyntaxError, "%s", conflict)
			}
			p.note(item.pattern)
		}
		p.items = append(p.items, item)
	}
	return p, nil
}

// conflict says why a pattern cannot follow those so far.
func (p *numberPicture) conflict(pattern string) string {
	point := pattern == "." || pattern == "D"
	switch {
	case p.scientific && pattern == "EEEE":
		return `cannot use "EEEE" twice`
	case p.scientific:
		return `"EEEE" must be the last pattern used`
	case p.brackets && (pattern == "9" || pattern == "0"):
		return `"` + pattern + `" must be ahead of "PR"`
	case point && p.point:
		return "multiple decimal points"
	case point && p.shifted, pattern == "V" && p.point:
		return `cannot use "V" and decimal point together`
	case pattern == "S" && p.anchored:
		return `cannot use "S" twice`
	case pattern == "S" && (p.plus || p.minus || p.brackets):
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case p.anchored && (pattern == "MI" || pattern == "PL" || pattern == "SG"):
		return `cannot use "S" and "` + pattern + `" together`
	case pattern == "PR" && (p.anchored || p.plus || p.minus):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case pattern == "EEEE" && (p.blank || p.fill || p.anchored || p.brackets || p.plus || p.minus || p.roman || p.shifted):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}

func (p *numberPicture) note(pattern string) {
	switch pattern {
	case "9", "0":
		p.noteDigit(pattern == "0")
	case "B":
		p.blank = p.blank || p.before+p.after == 0
	case ".", "D":
		p.point = true
	case "FM":
		p.fill = true
	case "S":
		p.anchored, p.leading, p.digitsBeforeSign = true, !p.point, p.before
	case "MI", "PL", "SG":
		p.minus, p.plus = p.minus || pattern != "PL", p.plus || pattern != "MI"
	case "PR":
		p.brackets = true
	case "RN":
		p.roman = true
	case "V":
		p.shifted = true
	case "EEEE":
		p.scientific = true
	}
}

func (p *numberPicture) noteDigit(zero bool) {
	if zero && !p.zeros && !p.point {
		p.zeros, p.firstZero = true, p.before
	}
	switch {
	case p.shifted && !zero:
		p.shift++
	case p.point:
		p.after++
	default:
		p.before++
	}
	if zero {
		p.lastZero = p.before + p.after
	}
}
