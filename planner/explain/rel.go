package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/identifier"
	"tributary/dialect/tree"
)

// tree prints an operator and those beneath it.
func (p *printer) tree(depth int, r *tree.Rel) {
	if r.Op == tree.Project && slices.EqualFunc(r.Items, r.In().Output(), func(item tree.Item, c tree.Column) bool { return item.Expr.Equal(c.Ref()) }) {
		p.tree(depth, r.In())
		p.items(r.Items) // it only renames
		return
	}
	// The inputs name the columns, so they are printed first and the operator's own line is put before them.
	at := len(p.lines)
	for _, in := range r.Inputs {
		p.tree(depth+1, in)
	}
	first := p.subqueries + 1
	p.lines = slices.Insert(p.lines, at, strings.Repeat(indent, depth)+p.operator(r))
	pending := p.pending
	p.pending = nil
	for i, q := range pending {
		p.line(depth+1, "Subquery %d", first+i)
		p.tree(depth+2, q)
	}
}

func (p *printer) operator(r *tree.Rel) string {
	switch r.Op {
	case tree.Scan:
		return fmt.Sprintf("Scan %s (%s)", identifier.Quote(r.Table.Name), p.declare(r.Columns))
	case tree.Input:
		p.declare(r.Columns)
		return inputName(r.Ref)
	case tree.Values:
		return fmt.Sprintf("Values: %s (%s)", counted(int64(len(r.Rows)), "row"), p.declare(r.Columns))
	case tree.Filter:
		return "Filter: " + p.expr(r.Where)
	case tree.Project:
		return strings.TrimSuffix("Project: "+p.items(r.Items), ": ")
	case tree.Expand:
		return fmt.Sprintf("Expand: %s as (%s)", p.list(r.Funcs), p.declare(r.Columns))
	case tree.Aggregate:
		return p.aggregate(r)
	case tree.Window:
		return "Window: " + p.calls(r.Calls)
	case tree.Sort:
		return "Sort: " + p.order(r.Order)
	case tree.Limit:
		return "Limit" + p.optional(": ", r.Count) + p.optional(" offset ", r.Offset)
	case tree.First:
		return strings.TrimSuffix(fmt.Sprintf("First row of each %s by %s", p.list(r.Keys), p.order(r.Order)), " by ")
	case tree.Join:
		if r.Where.IsTrue() {
			return title(string(r.Join)) + " join"
		}
		return title(string(r.Join)) + " join: " + p.expr(r.Where)
	case tree.With:
		return fmt.Sprintf("With common table %d", r.Ref)
	case tree.Shared:
		return fmt.Sprintf("Common table %d (%s)", r.Ref, p.declare(r.Columns))
	case tree.Recursive:
		return fmt.Sprintf("Recursive common table %d (%s)", r.Ref, p.declare(r.Columns))
	}
	name := title(string(r.Op))
	if r.All || r.Op == tree.Union {
		name += " all"
	}
	return fmt.Sprintf("%s (%s)", name, p.declare(r.Columns))
}

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (p *printer) optional(prefix string, e *tree.Expr) string {
	if e == nil {
		return ""
	}
	return prefix + p.expr(e)
}

func (p *printer) aggregate(r *tree.Rel) string {
	keys, calls := p.items(r.Items), p.calls(r.Calls)
	if len(r.Sets) > 0 {
		keys += fmt.Sprintf(" in %s", counted(int64(len(r.Sets)), "grouping set"))
	}
	switch {
	case calls == "":
		return "Distinct: " + keys
	case keys == "":
		return "Aggregate: " + calls
	}
	return "Aggregate: " + calls + " by " + keys
}

// declare names columns that have no name yet, and lists them.
func (p *printer) declare(columns []tree.Column) string {
	return joined(columns, func(c tree.Column) string {
		p.names[c.ID] = cmp.Or(p.names[c.ID], identifier.Quote(cmp.Or(c.Name, "value")))
		return p.names[c.ID]
	})
}

// longestInlined is the longest expression that stands for its own column wherever that is read.
const longestInlined = 48

// define shows a computed column, and decides how it is shown where it is read.
func (p *printer) define(id tree.ColumnID, name, text string, atomic bool) string {
	if atomic && len(text) <= longestInlined {
		p.names[id] = text
		return text
	}
	if name == "" || name == "?column?" {
		name = "value"
	}
	p.names[id] = identifier.Quote(name)
	return text + " as " + p.names[id]
}

func (p *printer) items(items []tree.Item) string {
	return joined(items, func(item tree.Item) string {
		return p.define(item.ID, item.Name, p.expr(item.Expr), item.Expr.Op == tree.OpColumn)
	})
}

func (p *printer) calls(calls []tree.GroupCall) string {
	return joined(calls, func(c tree.GroupCall) string {
		args := cmp.Or(p.list(c.Args), "*")
		if c.Distinct {
			args = "distinct " + args
		}
		if len(c.Order) > 0 {
			args += " order by " + p.order(c.Order)
		}
		text := functionName(c.Func) + "(" + args + ")" + p.optional(" filter ", c.Filter)
		if c.Over != nil {
			text += " over (" + p.window(c.Over) + ")"
		}
		return p.define(c.ID, c.Name, text, c.Over == nil)
	})
}

func (p *printer) window(w *tree.Over) string {
	var parts []string
	if len(w.Partition) > 0 {
		parts = append(parts, "partition by "+p.list(w.Partition))
	}
	if len(w.Order) > 0 {
		parts = append(parts, "order by "+p.order(w.Order))
	}
	if w.Unit != tree.FrameRange || w.Start != (tree.Bound{Side: tree.Preceding}) || w.End.Side != tree.CurrentRow {
		bound := func(b tree.Bound) string { return p.optional(" ", b.Offset) + " " + strings.ToLower(string(b.Side)) }
		parts = append(parts, strings.ToLower(string(w.Unit))+" between"+bound(w.Start)+" and"+bound(w.End))
	}
	return strings.Join(parts, " ")
}

func (p *printer) order(keys []tree.SortKey) string {
	return joined(keys, func(key tree.SortKey) string {
		text := p.expr(key.Expr)
		switch {
		case key.Descending && key.NullsFirst:
			text += " desc"
		case key.Descending:
			text += " desc nulls last"
		case key.NullsFirst:
			text += " nulls first"
		}
		return text
	})
}

func joined[T any](list []T, show func(T) string) string {
	parts := make([]string, len(list))
	for i, element := range list {
		parts[i] = show(element)
	}
	return strings.Join(parts, ", ")
}
