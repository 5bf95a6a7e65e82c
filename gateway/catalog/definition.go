package catalog

import (
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gateway/catalog/deparse"
	"tributary/planner/bind"
)

// A nodeTree holds an expression printed plainly, then formSeparator, then printed prettily.
const formSeparator = "\n\x1e\n"

func nodeTreeOf(print func(pretty bool) string) nodeTree {
	return nodeTree(print(false) + formSeparator + print(true))
}

// Expression prints a pg_node_tree.
func (*Snapshot) Expression(nodeTree string, pretty bool) string {
	plain, prettily, _ := strings.Cut(nodeTree, formSeparator)
	return either(pretty, prettily, plain)
}

// Definition prints an object as SQL, or gives false if there is no such object.
func (s *Snapshot) Definition(of function.Object, id uint32, pretty bool) (string, bool) {
	o := s.objects()
	r, c := o.relationByOID[oid(id)], o.constraintByOID[oid(id)]
	switch {
	case of == function.Index && r != nil && r.index != nil:
		return r.indexDefinition(pretty), true
	case of == function.View && r != nil && r.view != nil:
		return s.viewDefinition(r), true
	case of == function.Constraint && c != nil:
		return c.definition(s.printing(), pretty), true
	case of == function.FunctionArguments || of == function.FunctionResult:
		if f := functions().byOID[oid(id)]; f != nil {
			return either(of == function.FunctionResult, resultOf, argumentsOf)(f), true
		}
	}
	return "", false
}

// printing is how the constants of a definition are printed.
func (s *Snapshot) printing() types.Context {
	return types.Context{Zone: s.settings.Current().Zone, Names: s}
}

func (c *column) hasDefault() bool {
	isNull := c.Default != nil && c.Default.Op == tree.OpConst && c.Default.Value.IsNull()
	return c.Default != nil && !isNull || c.Serial == schema.SerialType
}

func (c *column) isIdentity() bool { return c.Serial != "" && c.Serial != schema.SerialType }

func (c *column) defaultText(context types.Context, pretty bool) string {
	switch {
	case !c.hasDefault():
		return ""
	case c.Default == nil:
		return "nextval(" + identifier.QuoteLiteral(quote(c.sequence.name)) + "::regclass)"
	}
	return deparse.Default(c.Default, deparse.Style{Context: context, Pretty: pretty})
}

// mentioned lists the columns that an expression reads, in the order of its text.
func mentioned(e *tree.Expr) (columns []tree.ColumnID) {
	switch e.Op {
	case tree.OpColumn:
		return []tree.ColumnID{e.Column}
	case tree.OpAnyElement:
		return append(mentioned(e.Args[1]), mentioned(e.Args[0])...)
	}
	return slices.Concat(each(e.Args, mentioned)...)
}

func (c *constraint) condition(context types.Context, pretty bool) string {
	t := c.table.table
	columns := each(c.check.Reads, func(id tree.AttrID) string { return t.Columns[t.Position(id)].Name })
	return deparse.Expr(c.check.Expr, columns, deparse.Style{Context: context, Pretty: pretty})
}

func (c *constraint) definition(context types.Context, pretty bool) string {
	if c.kind == check {
		return "CHECK (" + c.condition(context, pretty) + ")"
	}
	return either(c.kind == primaryKey, "PRIMARY KEY", "UNIQUE") + " (" + c.index.indexColumns() + ")"
}

func (r *relation) indexColumns() string {
	return strings.Join(each(r.columns, func(c *column) string {
		key := r.index.Columns[c.number-1]
		nulls := either(key.Descending, " NULLS LAST", " NULLS FIRST")
		return quote(c.Name) + either(key.Descending, " DESC", "") + either(key.NullsMoved, nulls, "")
	}), ", ")
}

func (r *relation) indexDefinition(pretty bool) string {
	return fmt.Sprintf("CREATE %sINDEX %s ON %s USING btree (%s)", either(r.index.Unique, "UNIQUE ", ""), quote(r.name),
		either(pretty, quote(r.owner.name), public.qualify(r.owner.name)), r.indexColumns())
}

// viewDefinition comes from the query as it was written, since the tree no longer has its shape. A system view has none.
func (s *Snapshot) viewDefinition(r *relation) string {
	if r.view == nil {
		return ""
	}
	return " " + strings.TrimSpace(bind.ViewText(r.view, s.view)) + ";"
}

// Columns lists the names of a relation's columns.
func (s *Snapshot) Columns(id uint32) []string {
	if r := s.objects().relationByOID[oid(id)]; r != nil {
		return each(r.columns, func(c *column) string { return c.Name })
	}
	return nil
}

// Sequence is the qualified name of the sequence that numbers a column, if one does.
func (s *Snapshot) Sequence(id uint32, column string) (string, bool) {
	if r := s.objects().relationByOID[oid(id)]; r != nil {
		for _, c := range r.columns {
			if c.Name == column && c.sequence != nil {
				return public.qualify(c.sequence.name), true
			}
		}
	}
	return "", false
}
