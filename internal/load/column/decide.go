package column

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tributary/dialect/types"
	"tributary/internal/load/source"
)

// Plan is how a file's cells are read.
type Plan struct {
	Options
	// Columns are the file's, in its order.
	Columns []Column
	// Notes say what was detected.
	Notes []string
}

// Column is how one column is read.
type Column struct {
	Name string
	Type types.Type
	// Empty says that it has no value in any row.
	Empty bool

	*profile
	mark, order int
}

// Decide gives each column a type, unless it has one, and a reading. The delimiter is that of a CSV file.
func (s *Survey) Decide(columns []source.Column, delimiter rune) (*Plan, error) {
	s.reach(len(columns))
	plan := &Plan{Options: s.Options}
	for i, given := range columns {
		p := &s.profiles[i]
		c := Column{Name: given.Name, Type: given.Type, profile: p, Empty: p.values == 0 && !p.blank.seen()}
		if c.Type.Kind == "" {
			if err := plan.infer(&c); err != nil {
				return nil, err
			}
		}
		if err := plan.review(c); err != nil {
			return nil, err
		}
		plan.Columns = append(plan.Columns, c)
	}
	if err := plan.chooseMark(delimiter); err != nil {
		return nil, err
	}
	for i := range plan.Columns {
		if c := &plan.Columns[i]; columns[i].Type.Kind == "" && c.Type.IsNumber() {
			c.Type = c.numberType()
			if s := c.spans[c.mark]; s.fraction && !s.uneven && !c.floatWord {
				plan.note("column %s has whole numbers written like 12.0, so it is %s (--type changes that)", c.Name, c.Type)
			}
		}
	}
	return plan, plan.chooseOrder()
}

func (p *Plan) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}

var timeName = regexp.MustCompile(`(?i:(^|[^a-z])(time|date|day|datetime|timestamp|epoch|created|updated|modified|ts|at)($|[^a-z]))|[a-z](Time|Date|At)`)

// infer leaves the choice among the types of number until the decimal mark is known.
func (p *Plan) infer(c *Column) error {
	c.Type = types.Text
	mostly := func(t types.Type, n int64, other sighting, what string) error {
		if c.Type = t; n == c.values {
			return nil
		}
		return fmt.Errorf("%s is not %s, as %d of its %d values are: keep them all with --type %q, refuse such rows with --type %q, or read it as NULL with --null",
			other.in(c.Name), what, n, c.values, c.Name+"=text", c.Name+"="+t.String())
	}
	numbers := c.spans[point].count+c.spans[comma].count > 0
	switch {
	case c.nested.seen():
		c.Type = types.JSONB
	case c.values == 0, c.code.seen():
	case c.numbers+c.dates == c.values && numbers && !c.undated.seen() && c.datesByNumber():
		c.Type = types.Timestamp
	case c.quotedNumber.seen():
		if c.numbers == c.values {
			p.note("%s is a number in quotes, so the column is text (--type changes that)", c.quotedNumber.in(c.Name))
		}
	case 2*c.numbers > c.values && numbers:
		return mostly(types.Float8, c.numbers, c.notNumber, "a number")
	case 2*c.bools > c.values:
		return mostly(types.Bool, c.bools, c.notBool, "a boolean")
	case 2*c.dates > c.values && c.hasClock:
		return mostly(types.Timestamp, c.dates, c.notDate, "a date")
	case 2*c.dates > c.values:
		return mostly(types.Date, c.dates, c.notDate, "a date")
	}
	return nil
}

// datesByNumber reports whether a column whose numbers could all be times is meant so.
func (c Column) datesByNumber() bool { return c.dates > 0 || timeName.MatchString(c.Name) }

func (c Column) numberType() types.Type {
	switch s := c.spans[c.mark]; {
	case c.floatWord:
		return types.Float8
	case s.beyondInt, s.beyondDouble && s.fraction:
		return types.Numeric
	case s.fraction:
		return types.Float8
	}
	return types.Int8
}

// review notes what will be done to a column's cells, and fails if its times are numbers of no evident unit.
func (p *Plan) review(c Column) error {
	if c.null.seen() {
		p.note("%q read as NULL", c.null.text)
	}
	if c.Type.IsString() && c.unseen.seen() {
		p.note("%s has outer spaces, no-break spaces or separate accents, which are kept", c.unseen.in(c.Name))
	} else if c.readsBlanks() && c.blank.text != "" {
		p.note("%q read as NULL in %s", c.blank.text, c.Name)
	}
	s := c.spans[point]
	if s.count == 0 {
		s = c.spans[comma]
	}
	if !c.Type.IsCalendar() || s.count == 0 || p.Epoch != "" {
		return nil
	}
	if c.days.seen() {
		return fmt.Errorf("%s may be a spreadsheet's serial date: say so with --epoch excel, or keep the number with --type %q", c.days.in(c.Name), c.Name+"=numeric")
	}
	if c.undated.seen() {
		return fmt.Errorf("%s is a number where a time is expected: give its unit with --epoch s, ms, us, ns or excel", c.undated.in(c.Name))
	}
	var meanings []string
	for _, count := range []float64{s.least, s.greatest} {
		meaning := "dates without separators"
		if e, ok := likelyEpoch(count); ok {
			meaning = e.meaning
		}
		meanings = append(meanings, meaning)
	}
	p.note("%s in %s", strings.Join(slices.Compact(meanings), " and "), c.Name)
	return nil
}

func (c Column) readsBlanks() bool {
	return c.Type.IsNumber() || c.Type.IsCalendar() || c.Type.Is(types.KindBool, types.KindTime, types.KindUUID, types.KindInterval)
}
