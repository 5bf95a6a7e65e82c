package source

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// table is the part of a CSV file that holds data.
type table struct {
	dialect
	file   *File
	header row
	// needed is how many cells a row must have: as far as the last name.
	needed int
}

func (f *File) openCSV(text opener, head []byte, o Options) error {
	d, err := findDialect(head, o)
	if err != nil {
		return err
	}
	// Only the whole file shows whether its quotes are in order.
	check := func() error { return d.eachRow(text(), func(row) error { return nil }) }
	if err = check(); errors.Is(err, csv.ErrBareQuote) {
		d.bareQuotes = true
		err = check()
	}
	if err != nil {
		return err
	}
	f.note("CSV separated by %q", d.delimiter)
	t := table{dialect: d, file: f, header: row{line: o.Header, cells: o.Columns}}
	rows := d.sample(head)
	if len(o.Columns) == 0 {
		at, err := findHeader(rows, o)
		if err == nil && !o.AllRows {
			err = checkUnits(rows[at+1:])
		}
		if err != nil {
			return err
		}
		if t.header = rows[at]; at > 0 {
			f.note("header at line %d, and what is above it left out (--header names another)", t.header.line)
		}
	}
	for i, name := range t.header.cells {
		if name != "" {
			t.needed = i + 1
		}
	}
	if len(t.header.cells) > maxColumns {
		return fmt.Errorf("line %d has more than %d columns, and a table cannot", t.header.line, maxColumns)
	}
	if t.needed > 1 {
		f.Delimiter = d.delimiter
	}
	f.nameColumns(t.header.cells)
	f.Each = func(visit Visit) error { return t.each(text, visit) }
	return nil
}

// each holds back rows that may be a footer, until it sees whether data follows them.
func (t table) each(text opener, visit Visit) error {
	const longestFooter = 20
	var held []row
	var above row
	var cells []Cell
	emit := func(r row) error {
		width := len(t.header.cells)
		if len(r.cells) < t.needed && !t.AllRows {
			return fmt.Errorf("line %d: %s has %d of the header's %d cells: leave it out with --skip %[1]d, or fill short rows with NULL by --all-rows", r.line, r, len(r.cells), t.needed)
		}
		if len(r.cells) > width && (row{cells: r.cells[width:]}).filled() > 0 {
			return fmt.Errorf("line %d: %s has %d cells, and the header %d: put a cell that holds %q in quotes, leave the row out with --skip %[1]d, or check --delimiter and --header",
				r.line, r, len(r.cells), width, t.delimiter)
		}
		cells, above = cells[:0], r
		for i := range width {
			if i < len(r.cells) && r.cells[i] != "" {
				cells = append(cells, Cell{i, Loose, r.cells[i]})
			} else if !t.file.Columns[i].Unnamed {
				cells = append(cells, Cell{Column: i})
			}
		}
		return visit(Place{Number: r.line}, cells)
	}
	err := t.eachRow(text(), func(r row) error {
		switch {
		case r.line <= t.header.line:
			return nil
		case t.AllRows:
			return emit(r)
		case t.needed > 1 && slices.Equal(r.cells, t.header.cells):
			t.file.note("repeats of the header left out")
			return nil
		case len(held) < longestFooter && t.mayBeFooter(r, above, len(held) > 0):
			held = append(held, r)
			return nil
		}
		for _, early := range held {
			if err := emit(early); err != nil {
				return err
			}
		}
		held = held[:0]
		return emit(r)
	})
	if err == nil && len(held) > 0 {
		t.file.note("the footer from line %d, %s, left out (--all-rows loads it)", held[0].line, held[0])
	}
	return err
}

var totals = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|average):?$`)

// mayBeFooter reports whether a row is one of totals, or a remark that is unlike the data above it.
func (t table) mayBeFooter(r, above row, inFooter bool) bool {
	if t.needed == 1 || above.cells == nil {
		return false
	}
	first := r.cells[slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })]
	if len(first) <= len("grand totals:") && first[0] >= 'A' && totals.MatchString(first) {
		return true
	}
	if r.filled() > 1 || r.cells[0] == "" || isFigure(first) {
		return false
	}
	return inFooter || r.apart || isFigure(above.cells[0]) || len(r.cells) == 1 && strings.ContainsAny(first, " #`")
}
