package lookup

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// maxColumns is PostgreSQL's limit for a result.
const maxColumns = 1664

// columnsOf gives each path a column. A literal joins its neighbours, so that [ip]:[port] is one.
func columnsOf(pieces []piece) []column {
	var columns []column
	for i, p := range pieces {
		if i == 0 || p.path != nil && pieces[i-1].path != nil {
			columns = append(columns, column{})
		}
		last := &columns[len(columns)-1]
		last.pieces = append(last.pieces, p)
	}
	taken := map[string]bool{}
	for i, c := range columns {
		var keys []string
		for _, p := range c.pieces {
			if p.path != nil {
				keys = append(keys, p.path.name())
			}
		}
		name := cmp.Or(strings.Join(keys, "_"), "text")
		for taken[name] {
			name += "_" + strconv.Itoa(i)
		}
		columns[i].name, taken[name] = name, true
	}
	return columns
}

// name is the path's last key.
func (p path) name() string {
	for i, s := range slices.Backward(p) {
		if !s.every && (s.position < 0 || i == 0) {
			return s.key
		}
	}
	if len(p) == 0 {
		return "policy"
	}
	return "type"
}

// Columns names the columns of a table.
func (b *Bring) Columns() []string {
	names := make([]string, len(b.columns))
	for i, c := range b.columns {
		names[i] = c.name
	}
	return names
}
