package column

import (
	"cmp"
	"fmt"
	"slices"
)

// chooseMark finds the file's decimal mark, by the numbers that can be read with only one.
func (p *Plan) chooseMark(delimiter rune) error {
	var needs [2]string
	var either string
	var eitherHasComma bool
	for _, c := range p.Columns {
		if !c.Type.IsNumber() && !c.Type.IsCalendar() {
			continue
		}
		for mark, s := range c.needsMark {
			if s.seen() {
				needs[mark] = cmp.Or(needs[mark], s.in(c.Name))
			}
		}
		if c.eitherMark.seen() && !eitherHasComma {
			either, eitherHasComma = c.eitherMark.in(c.Name), slices.Contains([]byte(c.eitherMark.text), ',')
		}
	}
	const settle = "settle it with --decimal point or --decimal comma, or keep a column as it is with --type NAME=text"
	mark := point
	switch {
	case p.Decimal == "comma":
		mark = comma
	case p.Decimal == "point":
	case needs[point] != "" && needs[comma] != "":
		return fmt.Errorf("%s has a decimal comma, but %s a decimal point: %s", needs[comma], needs[point], settle)
	case needs[comma] != "":
		mark = comma
		p.note("decimal commas")
	case either == "":
	// Where a comma is the decimal mark it does not also separate cells.
	case needs[point] != "", delimiter == ',' && !eitherHasComma:
		p.note("decimal points")
	default:
		return fmt.Errorf("%s may have a decimal mark or a thousands separator: %s", either, settle)
	}
	for i := range p.Columns {
		p.Columns[i].mark = mark
	}
	return nil
}

// chooseOrder finds the order of the fields of the file's dates, by those that can be read in only some.
func (p *Plan) chooseOrder() error {
	var breaks [3]string
	var ordered, either string
	for _, c := range p.Columns {
		if !c.Type.IsCalendar() || !c.ordered.seen() {
			continue
		}
		ordered = c.ordered.in(c.Name)
		if c.eitherOrder.seen() {
			either = cmp.Or(either, c.eitherOrder.in(c.Name))
		}
		for order, s := range c.breaksOrder {
			if s.seen() {
				breaks[order] = cmp.Or(breaks[order], s.in(c.Name))
			}
		}
	}
	var possible []int
	for order, broken := range breaks {
		if p.Dates == orderNames[order] || p.Dates == "" && broken == "" {
			possible = append(possible, order)
		}
	}
	const settle = "settle it with --dates dmy, mdy or ymd, or keep a column as it is with --type NAME=text"
	switch {
	case len(possible) == 0:
		return fmt.Errorf("%s cannot have the day first, and %s cannot have the month first: %s", breaks[dayFirst], breaks[monthFirst], settle)
	case len(possible) > 1 && either != "":
		return fmt.Errorf("%s is a date in more than one order of day, month and year: %s", either, settle)
	case p.Dates == "" && ordered != "":
		p.note("dates with the %s first", []string{"day", "month", "year"}[possible[0]])
	}
	for i := range p.Columns {
		p.Columns[i].order = possible[0]
	}
	return nil
}
