// Package column decides what a file's cells mean. A Survey sees all of them first, so that one
// reading holds for a whole column, and it fails rather than choose between two that both fit.
package column

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"tributary/internal/load/source"
)

// Options settle what a file leaves open. The zero value detects everything.
type Options struct {
	// Decimal is "point" or "comma", Dates "dmy", "mdy" or "ymd", and Epoch "s", "ms", "us", "ns" or "excel".
	Decimal, Dates, Epoch string
	// Nulls, if there are any, are the only spellings of NULL besides an empty cell.
	Nulls []string
}

// isNull reports whether a cell is NULL in any column.
func (o Options) isNull(c source.Cell) bool {
	if len(o.Nulls) > 0 {
		return (c.Kind == source.Loose || c.Kind == source.String) && slices.Contains(o.Nulls, c.Text)
	}
	return c.Kind == source.Loose && (c.Text == `\N` || c.Text == "NULL" || c.Text == "#N/A")
}

// isBlank reports whether a cell is NULL in a column that is not text. NA is also Namibia.
func (o Options) isBlank(c source.Cell) bool {
	if c.Text == "" || len(o.Nulls) > 0 || len(c.Text) > len("(null)") || isDigit(c.Text[0]) {
		return c.Text == ""
	}
	return slices.Contains([]string{"null", "(null)", "na", "n/a", "n.a.", "none", "nil", "nat", "-", "--", "–", "—"}, strings.ToLower(c.Text))
}

// sighting is the first cell of some sort.
type sighting struct {
	at   source.Place
	text string
}

func (s sighting) seen() bool { return s.at.Number > 0 }

func (s *sighting) see(at source.Place, text string) {
	if !s.seen() {
		*s = sighting{at, strings.Clone(text[:min(len(text), 60)])}
	}
}

func (s sighting) in(column string) string {
	return fmt.Sprintf("%s: %q in column %s", s.at, s.text, column)
}

// profile is what a column's cells could be.
type profile struct {
	// values counts the cells that are not blank, and the others those that can be read as such.
	values, numbers, bools, dates int64
	notNumber, notBool, notDate   sighting
	null, blank, code, nested     sighting
	// unseen is text that differs from its likeness by what does not show.
	unseen, quotedNumber sighting

	spans [2]span
	// needsMark is a number that can be read with that decimal mark alone, and eitherMark one that differs by it.
	needsMark  [2]sighting
	eitherMark sighting
	floatWord  bool
	// undated is a number that is no likely time, and days one that may be a spreadsheet's.
	undated, days sighting

	hasClock bool
	// ordered is a date whose fields have no evident order, and breaksOrder one that cannot be read in an order.
	ordered, eitherOrder sighting
	breaksOrder          [3]sighting
}

// Survey gathers what the cells of a file could be, in memory that does not grow with its rows.
type Survey struct {
	Options
	profiles []profile
}

// Add takes a record.
func (s *Survey) Add(at source.Place, cells []source.Cell) {
	for _, c := range cells {
		s.reach(c.Column + 1)
		switch p := &s.profiles[c.Column]; {
		case c.Kind == source.Null:
		case s.isNull(c):
			p.null.see(at, c.Text)
		case s.isBlank(c):
			p.blank.see(at, c.Text)
		default:
			p.add(at, c)
		}
	}
}

func (s *Survey) reach(columns int) {
	for len(s.profiles) < columns {
		s.profiles = append(s.profiles, profile{})
	}
}

func (p *profile) add(at source.Place, c source.Cell) {
	p.values++
	var isNumber, isBool, isDate bool
	switch c.Kind {
	case source.Nested:
		p.nested.see(at, c.Text)
	case source.Bool:
		isBool = true
	case source.Number:
		isNumber = p.addNumber(at, c.Text, [2]string{c.Text, c.Text})
	default:
		text := strings.TrimSpace(c.Text)
		isNumber = p.addNumber(at, text, [2]string{readNumber(text, point), readNumber(text, comma)})
		if isNumber && isCode(text) {
			p.code.see(at, text)
		} else if isNumber && c.Kind == source.String {
			p.quotedNumber.see(at, text)
		} else if !isNumber && isFloatWord(text) {
			isNumber, p.floatWord = true, true
		}
		_, isBool = readBool(text)
		isBool = isBool && c.Kind == source.Loose
		isDate = !isNumber && p.addMoment(at, text)
		if text != c.Text || !isASCII(text) && (!norm.NFC.IsNormalString(text) || strings.ContainsAny(text, "\u00a0\u200b")) {
			p.unseen.see(at, c.Text)
		}
	}
	count := func(is bool, n *int64, other *sighting) {
		if is {
			*n++
		} else {
			other.see(at, c.Text)
		}
	}
	count(isNumber, &p.numbers, &p.notNumber)
	count(isBool, &p.bools, &p.notBool)
	count(isDate, &p.dates, &p.notDate)
}

func (p *profile) addNumber(at source.Place, text string, read [2]string) bool {
	if read == [2]string{} {
		return false
	}
	for mark, number := range read {
		if number == "" {
			p.needsMark[1-mark].see(at, text)
		} else {
			p.spans[mark].add(number)
		}
	}
	if read[point] != "" && read[comma] != "" && read[point] != read[comma] {
		p.eitherMark.see(at, text)
	}
	if !p.undated.seen() {
		number := read[point]
		if number == "" {
			number = read[comma]
		}
		count, _ := strconv.ParseFloat(number, 64)
		if e, ok := likelyEpoch(count); e == spreadsheetDays {
			p.days.see(at, text)
		} else if !ok {
			if _, ok = readCompact(text); !ok {
				p.undated.see(at, text)
			}
		}
	}
	return true
}

func (p *profile) addMoment(at source.Place, text string) bool {
	m := readMoment(text)
	if !m.any() {
		return false
	}
	p.hasClock = p.hasClock || m.hasClock
	if m.ordered {
		p.ordered.see(at, text)
	}
	for order, valid := range m.valid {
		if !valid {
			p.breaksOrder[order].see(at, text)
		} else if next := (order + 1) % 3; m.valid[next] && m.at[next] != m.at[order] {
			p.eitherOrder.see(at, text)
		}
	}
	return true
}
