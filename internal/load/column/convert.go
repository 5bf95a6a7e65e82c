package column

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/types"
	"tributary/internal/load/source"
)

// Read gives a cell in the form that a node takes for its column's type. What it cannot read it leaves
// as it is, for the node to refuse, unless the node would read it against the file's conventions.
func (p *Plan) Read(cell source.Cell) (source.Cell, error) {
	c := &p.Columns[cell.Column]
	as := func(kind source.Kind, text string) (source.Cell, error) {
		return source.Cell{Column: cell.Column, Kind: kind, Text: text}, nil
	}
	if cell.Kind == source.Null || p.isNull(cell) || c.readsBlanks() && p.isBlank(cell) {
		return as(source.Null, "")
	}
	text := strings.TrimSpace(cell.Text)
	switch {
	case c.Type.Array:
	case c.Type.IsString():
		return as(source.String, cell.Text)
	case c.Type.Is(types.KindJSON, types.KindJSONB):
		if cell.Kind == source.Loose && json.Valid([]byte(text)) {
			return as(source.Nested, strings.NewReplacer("\n", " ", "\r", " ").Replace(text))
		}
	case c.Type.Is(types.KindBool):
		if value, ok := readBool(text); ok {
			return as(source.Bool, value)
		}
		return as(source.String, text)
	case c.Type.IsNumber():
		if number := c.number(cell, text); number != "" && c.Type.IsInteger() {
			return as(source.Number, withoutZeroFraction(number))
		} else if number != "" {
			return as(source.Number, number)
		} else if readNumber(text, point) != "" {
			return cell, fmt.Errorf("%q in column %s has a decimal point, against --decimal comma", text, c.Name)
		}
	case c.Type.IsCalendar():
		at, ok, err := p.time(c, cell, text)
		if date, clock := datetime.Split(at); ok && c.Type.Is(types.KindDate) {
			if clock != 0 {
				return cell, fmt.Errorf("%q has a time of day, which the date column %s would lose", text, c.Name)
			}
			return as(source.String, string(datetime.AppendDate(nil, date)))
		} else if ok && c.Type.Is(types.KindTimestamptz) {
			return as(source.String, string(datetime.AppendTimestamptz(nil, at, datetime.UTC)))
		} else if ok {
			return as(source.String, string(datetime.AppendTimestamp(nil, at)))
		}
		return cell, err
	}
	return cell, nil
}

func (c *Column) number(cell source.Cell, text string) string {
	if cell.Kind == source.Number {
		return text
	}
	return readNumber(text, c.mark)
}

func (p *Plan) time(c *Column, cell source.Cell, text string) (at int64, ok bool, err error) {
	if m := readMoment(text); m.valid[c.order] {
		return m.at[c.order], true, nil
	} else if m.any() {
		return 0, false, fmt.Errorf("%q in column %s is no date in the order %s", text, c.Name, orderNames[c.order])
	}
	if at, ok = readCompact(text); ok && p.Epoch == "" {
		return at, true, nil
	}
	number := c.number(cell, text)
	if number == "" {
		return 0, false, nil
	}
	count, _ := strconv.ParseFloat(number, 64)
	e, ok := likelyEpoch(count)
	if named := slices.IndexFunc(epochs, func(e epoch) bool { return e.name == p.Epoch }); named >= 0 {
		e, ok = epochs[named], true
	}
	if ok {
		at, ok = e.micros(number)
	}
	if !ok {
		return 0, false, fmt.Errorf("%s in column %s is out of range for a time", text, c.Name)
	}
	return at, true, nil
}
