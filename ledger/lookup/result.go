package lookup

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Row is what was brought from one value, by column.
type Row []Value

// Rows applies b to values, which come oldest first. One in which nothing is found has no row, unless b is bring.null.
func (b *Bring) Rows(values []Value) []Row {
	var rows []Row
	for _, v := range values {
		row := make(Row, len(b.columns))
		for i, c := range b.columns {
			row[i] = c.value(v)
		}
		if b.nulls || slices.ContainsFunc(row, func(cell Value) bool { return !cell.IsNull() }) {
			rows = append(rows, row)
		}
	}
	switch {
	case len(rows) == 0:
	case b.first:
		rows = rows[:1]
	case b.recent:
		rows = rows[len(rows)-1:]
	case b.extreme < 0:
		rows = []Row{slices.MinFunc(rows, b.compare)}
	case b.extreme > 0:
		rows = []Row{slices.MaxFunc(rows, b.compare)}
	}
	if b.unique {
		seen := map[string]bool{}
		rows = slices.DeleteFunc(rows, func(row Row) bool {
			key := b.object(row)
			repeated := seen[key]
			seen[key] = true
			return repeated
		})
	}
	if b.sort {
		slices.SortStableFunc(rows, b.compare)
	}
	return rows
}

func (b *Bring) compare(x, y Row) int {
	for _, n := range b.sortBy {
		if order := compareCells(x[n], y[n]); order != 0 {
			return order
		}
	}
	return slices.CompareFunc(x, y, compareCells)
}

// compareCells puts numbers first, then other values, then nulls.
func compareCells(x, y Value) int {
	rank := func(v Value) int {
		switch {
		case v.IsNull():
			return 2
		case scalarOf(v).number:
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(x), rank(y)), scalarOf(x).compare(scalarOf(y)))
}

func (b *Bring) object(row Row) string {
	var members []string
	for i, cell := range row {
		if b.nulls || !cell.IsNull() {
			members = append(members, quote(b.columns[i].name)+":"+cell.JSON())
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Text spells rows as one text, in b's format. A table is spelt as JSON is.
func (b *Bring) Text(rows []Row) string {
	if b.format == Count {
		return strconv.Itoa(len(rows))
	}
	items := make([]string, len(rows))
	for i, row := range rows {
		switch b.format {
		case Text:
			items[i] = row[0].Text()
		case List:
			items[i] = row[0].JSON()
		default:
			items[i] = b.object(row)
		}
	}
	if b.format == Text {
		return strings.Join(items, b.separator)
	}
	return listValue(items).JSON()
}
