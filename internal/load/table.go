package load

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf16"

	"tributary/dialect/jsonb"
	"tributary/dialect/types"
	"tributary/gateway/ingest/infer"
	"tributary/internal/load/column"
	"tributary/internal/load/source"
	"tributary/planner/bind"
)

// tableColumn is a column that the table has.
type tableColumn struct {
	Name string `json:"column"`
	Type string `json:"type"`
	// Key is what feeds it, if arriving data made it.
	Key *string `json:"key"`
}

// newTable is what a file can fill of a table that is yet to be made.
var newTable = []tableColumn{{Name: "timestamp", Type: "timestamp"}}

// match gives each of the file's columns the table's, or nil. A JSON key finds the column that it would
// in a PUT. A header's name also finds one that was made for another spelling, such as Device for device.
func match(file *source.File, table []tableColumn) []*tableColumn {
	matched := make([]*tableColumn, len(file.Columns))
	for _, fits := range []func(name string, c tableColumn) bool{
		func(name string, c tableColumn) bool { return c.Key != nil && *c.Key == name },
		func(name string, c tableColumn) bool { return (c.Key == nil || !file.Keyed) && c.Name == name },
		func(name string, c tableColumn) bool {
			return (c.Key == nil || !file.Keyed) && infer.Name(c.Name) == infer.Name(name)
		},
	} {
		for i, own := range file.Columns {
			for at := 0; at < len(table) && matched[i] == nil; at++ {
				if fits(own.Name, table[at]) && !slices.Contains(matched, &table[at]) {
					matched[i] = &table[at]
				}
			}
		}
	}
	return matched
}

// decide settles each column's type, by the table, the flags, the file's schema or its cells, in that order.
func (l *loader) decide(survey *column.Survey, table []tableColumn) (err error) {
	columns, matched := slices.Clone(l.file.Columns), match(l.file, table)
	for i, c := range matched {
		if c != nil {
			if columns[i].Type, err = bind.TypeNamed(c.Type); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Types)) {
		i := slices.IndexFunc(columns, func(c source.Column) bool { return c.Name == name })
		if i < 0 {
			i = slices.IndexFunc(columns, func(c source.Column) bool { return infer.Name(c.Name) == infer.Name(name) })
		}
		wanted, err := bind.TypeNamed(l.Types[name])
		switch {
		case err != nil:
			return fmt.Errorf("--type %s: %w", name, err)
		case i < 0:
			return fmt.Errorf("--type names column %q, which the file does not have", name)
		case matched[i] != nil && !wanted.Equal(columns[i].Type):
			return fmt.Errorf("--type cannot change column %s, which in the table is %s", name, columns[i].Type)
		}
		columns[i].Type = wanted
	}
	if l.plan, err = survey.Decide(columns, l.file.Delimiter); err != nil {
		return err
	}
	made := map[string]types.Type{}
	l.keys = make([][]byte, len(columns))
	for i, c := range l.plan.Columns {
		switch {
		case columns[i].Unnamed && c.Empty:
		case matched[i] != nil && matched[i].Key != nil:
			l.keys[i] = jsonb.AppendString(nil, *matched[i].Key)
		default:
			l.keys[i] = jsonb.AppendString(nil, c.Name)
			// A column with no value yet is not given a type that its first values might not have.
			if matched[i] == nil && (!c.Empty || columns[i].Type.Kind != "") {
				made[c.Name] = c.Type
			} else if matched[i] == nil {
				l.plan.Notes = append(l.plan.Notes, fmt.Sprintf("column %s has no values, and is not made (--type makes it)", c.Name))
			}
		}
	}
	l.node.types, err = typesHeader(made)
	return err
}

// typesHeader is JSON in ASCII, as a header must be.
func typesHeader(made map[string]types.Type) (string, error) {
	names := map[string]string{}
	for key, t := range made {
		names[key] = t.String()
	}
	text, err := json.Marshal(names)
	var header []byte
	for _, unit := range utf16.Encode([]rune(string(text))) {
		if unit < 0x7f {
			header = append(header, byte(unit))
		} else {
			header = fmt.Appendf(header, `\u%04x`, unit)
		}
	}
	return string(header), err
}
