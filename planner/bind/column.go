package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func (s *scope) columnRef(n *pg.ColumnRef) *tree.Expr {
	parts := names(n.Fields)
	qualifier, name := parts[:len(parts)-1], parts[len(parts)-1]
	if s.clause == defaultClause {
		fail(n.Location, pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	}
	if len(qualifier) > 0 {
		src := s.qualified(qualifier, n.Location)
		if endsInStar(n.Fields) {
			return s.wholeRow(src)
		}
		if e := src.column(name, n.Location); e != nil {
			return e
		}
		s.refuseStorageColumn(name, n.Location)
		fail(n.Location, pgerr.UndefinedColumn, "column %s.%s does not exist", src.name, name)
	}
	for level := s; level != nil; level = level.parent {
		if e := level.ownColumn(name, n.Location); e != nil {
			return e
		}
	}
	if src := s.sourceNamed(name); src != nil {
		return s.wholeRow(src)
	}
	s.refuseStorageColumn(name, n.Location)
	fail(n.Location, pgerr.UndefinedColumn, `column "%s" does not exist`, name)
	return nil
}

func endsInStar(fields []*pg.Node) bool {
	return len(fields) > 0 && fields[len(fields)-1].GetAStar() != nil
}

// ownColumn finds an unqualified name at this level, or gives nil.
func (s *scope) ownColumn(name string, at location) *tree.Expr {
	var found *tree.Expr
	for _, src := range s.sources {
		if src.qualifiedOnly {
			continue
		}
		if e := src.column(name, at); e != nil {
			found = only(found, e, name, at)
		}
	}
	return found
}

func (src *source) column(name string, at location) *tree.Expr {
	var found *tree.Expr
	for _, c := range src.columns {
		if c.name == name {
			found = only(found, c.expr, name, at)
		}
	}
	return found
}

func only(earlier, e *tree.Expr, name string, at location) *tree.Expr {
	if earlier != nil {
		fail(at, pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
	}
	return e
}

func (s *scope) sourceNamed(name string) *source {
	for level := s; level != nil; level = level.parent {
		for _, src := range level.sources {
			if src.name == name && name != "" {
				return src
			}
		}
	}
	return nil
}

// qualified finds the source that [[database.]schema.]table names.
func (s *scope) qualified(parts []string, at location) *source {
	name := parts[len(parts)-1]
	switch {
	case len(parts) > 3:
		fail(at, pgerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	case len(parts) == 3:
		s.checkDatabase(parts[0], strings.Join(parts, "."), at)
	}
	src := s.sourceNamed(name)
	if src != nil && (len(parts) == 1 || src.schema == parts[len(parts)-2]) {
		return src
	}
	meant := func(o *source) bool { return o.name == name || o.table != nil && o.table.Name == name }
	for level := s; level != nil; level = level.parent {
		if slices.ContainsFunc(level.sources, meant) || slices.ContainsFunc(level.hidden, meant) {
			fail(at, pgerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name)
		}
	}
	fail(at, pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
	return nil
}

// wholeRow is a source's row as a record.
func (b *binder) wholeRow(src *source) *tree.Expr {
	columns := src.visible()
	if src.scalar {
		return columns[0].expr
	}
	row := rowOf(columns)
	if !src.nullable || src.rel.Op == tree.Join { // a join's row is made afresh from its members' columns
		return row
	}
	if last := len(src.columns) - 1; last >= 0 && src.columns[last].system && src.columns[last].name == "" {
		return src.columns[last].expr
	}
	// Where an outer join pads the source, the record itself is NULL, so it is made beneath
	// the join. The tree is still the binder's own, so the node can be changed in place.
	item, beneath := b.item(src.name, row), *src.rel
	*src.rel = *beneath.Projected(append(tree.Pass(beneath.Output()), item))
	src.columns = append(src.columns, sourceColumn{expr: item.Column().Ref(), system: true})
	return item.Column().Ref()
}

func rowOf(columns []sourceColumn) *tree.Expr {
	row := &tree.Expr{Op: tree.OpRow}
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = types.Field{Name: c.name, Type: c.expr.Type}
		row.Args = append(row.Args, c.expr)
	}
	row.Type = types.RecordOf(fields)
	return row
}

// expandStar gives the columns that *, t.* or (record).* stands for, and false for any other expression.
func (s *scope) expandStar(node *pg.Node) ([]sourceColumn, bool) {
	if n := node.GetAIndirection(); endsInStar(n.GetIndirection()) {
		record := s.indirection(s.expr(n.Arg), n.Indirection[:len(n.Indirection)-1])
		if !record.Type.Is(types.KindRecord) {
			fail(nowhere, pgerr.WrongObjectType, "type %s is not composite", record.Type.Bare())
		}
		columns := make([]sourceColumn, len(record.Type.Fields))
		for i, f := range record.Type.Fields {
			columns[i] = sourceColumn{name: f.Name, expr: fieldOf(record, i)}
		}
		return columns, true
	}
	n := node.GetColumnRef()
	if !endsInStar(n.GetFields()) {
		return nil, false
	}
	var columns []sourceColumn
	switch {
	case len(n.Fields) > 1:
		columns = s.qualified(names(n.Fields[:len(n.Fields)-1]), n.Location).visible()
	case len(s.sources) == 0:
		fail(n.Location, pgerr.SyntaxError, "SELECT * with no tables specified is not valid")
	default:
		for _, src := range s.sources {
			if !src.qualifiedOnly {
				columns = append(columns, src.visible()...)
			}
		}
	}
	for i, c := range columns {
		columns[i].expr = placed(c.expr, n.Location)
	}
	return columns, true
}

func fieldOf(record *tree.Expr, i int) *tree.Expr {
	if record.Op == tree.OpRow {
		return record.Args[i]
	}
	return &tree.Expr{Op: tree.OpField, Type: record.Type.Fields[i].Type, Args: []*tree.Expr{record}, Index: i}
}
