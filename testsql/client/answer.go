package client

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/types"
)

const (
	// Null is the cell, or the parameter, that has no value.
	Null = "NULL"
	// Separator goes between the cells of a line. No cell contains it.
	Separator = " | "
)

// Answer is what a server gave for one statement.
type Answer struct {
	Columns []types.Field
	// Rows holds cells as Quote gives them.
	Rows [][]string
	Tag  pgconn.CommandTag
	// Err is the only field set if the statement failed.
	Err *pgconn.PgError
}

// Quote gives a text as a cell: as it is, or as a Go string where it could be mistaken or would not be seen.
func Quote(text string) string {
	hidden := func(r rune) bool { return r == '|' || r == unicode.ReplacementChar || !unicode.IsPrint(r) }
	if text == "" || text == Null || text[0] == '"' || text != strings.TrimSpace(text) || strings.ContainsFunc(text, hidden) {
		return strings.ReplaceAll(strconv.Quote(text), "|", `\x7c`)
	}
	return text
}

// Header gives the columns' names and types in one line.
func (a Answer) Header() string {
	cells := make([]string, len(a.Columns))
	for i, column := range a.Columns {
		cells[i] = Quote(column.Name) + " " + column.Type.String()
	}
	return line(cells)
}

// Lines gives each row in one line, sorted unless they are ordered already.
func (a Answer) Lines(ordered bool) []string {
	lines := make([]string, len(a.Rows))
	for i, row := range a.Rows {
		lines[i] = line(row)
	}
	if !ordered {
		slices.Sort(lines)
	}
	return lines
}

// line never gives an empty line, which would end a script's record.
func line(cells []string) string {
	if len(cells) == 0 {
		return "()"
	}
	return strings.Join(cells, Separator)
}
