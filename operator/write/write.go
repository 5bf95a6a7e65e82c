// Package write carries out INSERT, UPDATE and DELETE: it turns the rows of a
// statement's query into changes to a write set, and holds them to the table's
// constraints. As in PostgreSQL rows are taken one at a time, so each meets the
// keys of those before it. Committing is not its job.
package write

import (
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/spool"
	"tributary/operator/scan"
	"tributary/operator/writeset"
	"tributary/planner/plan"
)

// Statement is one write.
type Statement struct {
	*plan.Write
	Site scan.Site
	// Draw puts the next numbers of a serial column in dst.
	Draw func(column tree.AttrID, dst []int64) error
	// CommitFollows leaves the keys of a plain insert to the store, which checks them at the commit in any case.
	CommitFollows bool
	// Written receives the rows that Returning reads. It may be nil.
	Written *spool.Spool
}

// Plain reports whether w only adds rows, so that what it does depends on no stored one.
func Plain(w *plan.Write) bool { return w.Kind == plan.Insert && w.Conflict == nil }

// writer is a statement while it runs.
type writer struct {
	Statement
	rules  *Rules
	keys   []*scan.Key
	target *writeset.Table
	// taken counts the query's rows before the current chunk, and written holds the chunk's rows for Returning.
	taken    int64
	written  []rows.Row
	affected int64
}

// Apply writes the rows of the statement's query, and closes it. The query must not
// be reading the write set. After an error the caller rolls the set back.
func (s Statement) Apply(query rows.Reader) (affected int64, err error) {
	defer query.Close()
	w := &writer{Statement: s, target: s.Site.Writes.Write(s.Table)}
	apply, err := w.prepare()
	if err != nil {
		return 0, err
	}
	err = rows.Each(query, func(chunk []rows.Row) error {
		if err := s.Site.Env.Context.Err(); err != nil {
			return err
		}
		w.written = w.written[:0]
		if err := apply(chunk); err != nil {
			return err
		}
		if w.taken += int64(len(chunk)); s.Written == nil {
			return nil
		}
		return s.Written.Append(w.written)
	})
	return w.affected, err
}

func (w *writer) prepare() (apply func([]rows.Row) error, err error) {
	if w.Kind == plan.Delete {
		return w.delete, nil
	}
	if w.rules, err = NewRules(w.Table, w.Site.Env); err != nil {
		return nil, err
	}
	if !Plain(w.Write) || !w.CommitFollows {
		if w.keys, err = w.Site.Keys(w.Table); err != nil {
			return nil, err
		}
	}
	if w.Kind == plan.Update {
		return w.update, nil
	}
	inserter, err := newInserter(w)
	return inserter.insert, err
}

// number gives a copy of chunk in which the serial columns are filled in. The new row starts at offset.
func (w *writer) number(chunk []rows.Row, offset int) ([]rows.Row, error) {
	numbered := chunk
	for _, position := range w.Number {
		at, count := offset+position, 0
		for _, row := range chunk {
			if row[at].IsNull() {
				count++
			}
		}
		if count == 0 {
			continue
		}
		numbers := make([]int64, count)
		if err := w.Draw(w.Table.Columns[position].ID, numbers); err != nil {
			return nil, err
		}
		if &numbered[0] == &chunk[0] {
			numbered = rows.NewChunk(len(chunk), len(chunk[0]))
			for i, row := range chunk {
				copy(numbered[i], row)
			}
		}
		for _, row := range numbered {
			if row[at].IsNull() {
				row[at], numbers = types.NewInt(numbers[0]), numbers[1:]
			}
		}
	}
	return numbered, nil
}

func (w *writer) wrote(row rows.Row) {
	if w.affected++; w.Written != nil {
		w.written = append(w.written, row)
	}
}

// Validate checks that a write that came from another node is whole, and that its query gives the columns that it needs.
func Validate(w *plan.Write, query *tree.Rel) error {
	if w.Table == nil || w.Table.Generation == "" {
		return malformed("it names no table")
	}
	row := make([]types.Type, len(w.Table.Columns))
	for i, c := range w.Table.Columns {
		row[i] = c.Type
	}
	place, given := []types.Type{types.Int8, types.Int8}, tree.Types(query.Output())
	var needed []types.Type
	switch w.Kind {
	case plan.Insert:
		needed = row
	case plan.Update:
		needed = slices.Concat(place, row, row)
	case plan.Delete:
		needed = slices.Concat(place, row)
	default:
		return malformed("%q is no kind of write", w.Kind)
	}
	if w.Kind != plan.Insert {
		given = given[:min(len(given), len(needed))]
	}
	scansTarget := func(r *tree.Rel) bool { return r.Op == tree.Scan && r.Table.Generation == w.Table.Generation }
	switch c := w.Conflict; {
	case w.Returning != nil && w.Returning.Any(scansTarget):
		return malformed("its RETURNING would see what it wrote")
	case !slices.EqualFunc(given, needed, types.Type.SameKind):
		return malformed("its query does not give the columns of %q", w.Table.Name)
	case slices.ContainsFunc(w.Number, func(at int) bool { return at < 0 || at >= len(row) || !row[at].IsInteger() }):
		return malformed("it numbers a column that is not an integer")
	case slices.ContainsFunc(w.Table.Indexes, func(x schema.Index) bool { return slices.Contains(w.Table.Positions(x), -1) }):
		return malformed("an index covers no column")
	case c != nil && c.Update != nil && (len(c.Existing) != len(row) || len(c.Excluded) != len(row) ||
		!slices.EqualFunc(tree.TypesOf(c.Update), row, types.Type.SameKind)):
		return malformed("ON CONFLICT does not give the columns of %q", w.Table.Name)
	}
	return nil
}

func malformed(format string, args ...any) error {
	return pgerr.New(pgerr.ProtocolViolation, "malformed write: "+format, args...)
}
