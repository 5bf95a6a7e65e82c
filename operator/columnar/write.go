package columnar

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
	"tributary/operator/database"
	"tributary/operator/store"
)

// task is a copy to make: of a span's rows in the store or, if there are any parts, of those smaller copies.
type task struct {
	table   tree.Generation
	segment database.Segment
	span    store.Span
	parts   []*Copy
}

// make carries out a task. It does nothing, without an error, if the rows change meanwhile.
func (c *Copies) make(ctx context.Context, t task) error {
	var replaced []store.Range
	for _, part := range t.parts {
		if !part.Hold() {
			return nil
		}
		defer part.Release()
		replaced = append(replaced, part.Range)
	}
	if len(t.parts) == 0 {
		claim, err := c.Database.Relist(ctx, t.table, t.segment, nil, t.span, "")
		if err != nil || claim.ID == 0 {
			return err
		}
		replaced = []store.Range{claim}
	}
	c.swept = false // the next round removes the file, and the claim, of a task that came to nothing
	n, err := c.write(ctx, t)
	if err != nil || n == nil || slices.ContainsFunc(t.parts, func(part *Copy) bool { return !part.Sound() }) {
		return err
	}
	text, err := json.Marshal(n)
	if err == nil {
		_, err = c.Database.Relist(ctx, t.table, t.segment, replaced, t.span, string(text))
	}
	return err
}

// write makes a task's file, or gives nil if its segment has gone.
func (c *Copies) write(ctx context.Context, t task) (*note, error) {
	s, err := c.Database.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if !slices.ContainsFunc(s.Segments(t.table), func(segment database.Segment) bool { return segment.ID == t.segment.ID }) {
		return nil, nil
	}
	def, ids, inputs := s.Definition(t.table), &tree.IDs{}, map[int]engine.Input{}
	n, scan := &note{Format: format, File: rand.Text() + ".parquet", Order: orderOf(def, t.segment)}, &tree.Rel{Op: tree.Scan, Table: def.Ref()}
	for _, column := range def.Columns {
		scan.Columns = append(scan.Columns, tree.Column{ID: ids.Next(), Type: column.Type})
		scan.Attrs = append(scan.Attrs, tree.Attr{ID: column.ID, Missing: column.Missing})
	}
	source := &tree.Rel{Op: tree.Input, Columns: scan.Columns}
	if c.noteSigns(t.parts, scan); len(t.parts) > 0 {
		source = Scan(t.parts, scan, ids, inputs)
	} else {
		inputs[source.Ref] = engine.Input{Open: func() (rows.Reader, error) {
			reader, _, err := s.Run(t.segment, Within(scan, t.span), datetime.UTC)
			if err != nil {
				return nil, err
			}
			return c.notingSigns(reader, scan), nil
		}}
	}
	var order []tree.SortKey
	for _, id := range n.Order {
		order = append(order, tree.SortKey{Expr: scan.Columns[def.Position(id)].Ref()})
	}
	env, made := &function.Env{Context: ctx, Zone: datetime.UTC}, &Copy{path: filepath.Join(c.Folder, n.File)}
	if err := os.MkdirAll(c.Folder, 0o700); err != nil {
		return nil, err
	}
	for known := -1; known < len(c.signed); { // once more if the rows have shown a column's first -0
		var items []tree.Item
		known = len(c.signed)
		items, n.Columns = c.signsApart(scan, ids)
		if err := c.Engine.Save(env, source.Sorted(order).Projected(items), inputs, made.path); err != nil {
			return nil, err
		}
	}
	if n.Checksum, err = checksum(made.path); err != nil {
		return nil, err
	}
	if made.note = *n; made.keyed() {
		n.Keys = c.directoryOf(made).keys() // which also spares queries the reading of its blocks
	}
	return n, c.measure(env, made, scan, ids, n)
}

func hasBounds(t types.Type) bool { return t.IsCalendar() || t.IsInteger() }

// orderOf picks the columns by which a copy is sorted: those of the first index that does not begin with a time and is no
// key of one column, such as (device, time). Rows come about in the order of time already, so each file covers little of it.
func orderOf(def *schema.Table, segment database.Segment) (order []tree.AttrID) {
	for _, index := range segment.Indexes {
		columns := def.Positions(index)
		if slices.Contains(columns, -1) || def.Columns[columns[0]].Type.IsCalendar() || index.Unique && len(columns) == 1 {
			continue
		}
		for _, column := range index.Columns {
			order = append(order, column.ID)
		}
		break
	}
	return order
}

// measure puts in a note the number of rows and the bounds that its file has, and so also shows that the file can be read.
func (c *Copies) measure(env *function.Env, made *Copy, scan *tree.Rel, ids *tree.IDs, n *note) error {
	var calls []tree.GroupCall
	call := func(name string, args ...*tree.Expr) {
		e := builtin.Call(name, args...)
		calls = append(calls, tree.GroupCall{Column: tree.Column{ID: ids.Next(), Type: e.Type}, Func: e.Func, Args: args})
	}
	call("count")
	var bounded []*Column
	for i, column := range scan.Columns {
		if hasBounds(column.Type) {
			bounded = append(bounded, &n.Columns[i])
			call("count", column.Ref())
			call("min", column.Ref())
			call("max", column.Ref())
		}
	}
	inputs := map[int]engine.Input{}
	reader, err := c.Engine.Run(env, Scan([]*Copy{made}, scan, ids, inputs).Grouped(nil, calls), inputs)
	if err != nil {
		return err
	}
	found, err := rows.Collect(reader)
	if err != nil || len(found) != 1 {
		return errors.Join(errors.New("a new copy cannot be read"), err)
	}
	n.Rows = found[0][0].Int()
	for i, column := range bounded {
		if values := found[0][1+3*i:]; values[0].Int() > 0 {
			column.Bounds = &Bounds{Min: values[1].Int(), Max: values[2].Int(), HasNull: values[0].Int() < n.Rows}
		}
	}
	return nil
}
