package source

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var figures = regexp.MustCompile(`^[-+−(]?[.,]?\d[-+\d.,:/ \x{a0}\x{202f}'eETZ)]*$`)

// isFigure reports whether a cell looks like a number or a date, as a column's name seldom does.
func isFigure(cell string) bool { return figures.MatchString(cell) }

func (r row) hasFigures() bool { return slices.ContainsFunc(r.cells, isFigure) }

// findHeader gives the index of the row with the names. Above it may stand rows that fill at most half of the columns.
func findHeader(rows []row, o Options) (int, error) {
	if len(rows) == 0 || o.Header > 0 && rows[0].line != o.Header {
		return 0, errors.New("the header's line is empty")
	}
	if o.Header > 0 {
		return 0, nil
	}
	// Rows that are wider than the rest are faults, to be named later.
	counts, usual := map[int]int{}, 0
	for _, r := range rows {
		n := len(r.cells)
		if counts[n]++; n > 1 && counts[n] > counts[usual] {
			usual = n
		}
	}
	fullest := 1
	for _, r := range rows {
		if len(r.cells) <= usual {
			fullest = max(fullest, r.filled())
		}
	}
	at := slices.IndexFunc(rows, func(r row) bool {
		unnamedIndex := r.cells[0] == "" && r.filled() == fullest-1
		comment := strings.HasPrefix(r.cells[0], "#") && len(r.cells) < usual
		return !comment && (2*r.filled() > fullest || unnamedIndex)
	})
	at = max(at, 0)
	header, below := rows[at], rows[at+1:]
	unclear := func(r row, why string) error {
		return fmt.Errorf("line %d: the header is unclear, as %s %s: give its line with --header, or the names with --columns if there is none", r.line, r, why)
	}
	figuresBelow := slices.ContainsFunc(below, row.hasFigures)
	switch {
	case header.hasFigures():
		return 0, unclear(header, "has numbers or dates among its names")
	case at > 0 && !figuresBelow && rows[at-1].filled() > 1:
		return 0, unclear(rows[at-1], "may be a title or the names")
	case figuresBelow && !below[0].hasFigures() && below[0].filled() > header.filled():
		return 0, unclear(header, "has fewer names than the row below it")
	}
	return at, nil
}

// checkUnits fails if the first row below the header has words wherever the next has figures.
func checkUnits(below []row) error {
	if len(below) < 2 || below[0].hasFigures() {
		return nil
	}
	first, next := below[0], below[1]
	if first.cells[0] != "" && !isFigure(next.cells[0]) || len(next.cells) == 1 {
		return nil
	}
	for i, cell := range first.cells[:min(len(first.cells), len(next.cells))] {
		if cell != "" && isFigure(next.cells[i]) {
			return fmt.Errorf("line %d: %s looks like a row of units or a second header: leave it out with --skip %[1]d, or load it with --all-rows", first.line, first)
		}
	}
	return nil
}

// nameColumns numbers the names that are blank or repeated.
func (f *File) nameColumns(names []string) {
	given, taken := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		given[strings.ToLower(name)] = true
	}
	for i, name := range names {
		name = norm.NFC.String(strings.Join(strings.Fields(name), " "))
		c := Column{Name: name, Unnamed: name == ""}
		if c.Unnamed {
			c.Name = fmt.Sprint("column_", i+1)
		}
		for n, base := 2, c.Name; taken[strings.ToLower(c.Name)] || c.Name != name && given[strings.ToLower(c.Name)]; n++ {
			c.Name = fmt.Sprint(base, "_", n)
		}
		if c.Name != name && !c.Unnamed {
			f.note("the repeated name %s becomes %s", name, c.Name)
		}
		taken[strings.ToLower(c.Name)] = true
		f.Columns = append(f.Columns, c)
	}
}
