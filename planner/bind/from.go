package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
)

// fromItem is a bound item of FROM. The last of its sources is the one that unqualified names see.
type fromItem struct {
	rel     *tree.Rel
	sources []*source
}

func itemOf(src *source) fromItem { return fromItem{src.rel, []*source{src}} }

func (f fromItem) main() *source { return f.sources[len(f.sources)-1] }

// from binds a FROM list and brings its sources into view.
func (s *scope) from(nodes []*pg.Node) *tree.Rel {
	if len(nodes) == 0 {
		return tree.OneRow()
	}
	var rel *tree.Rel
	for i, node := range nodes {
		item := s.fromItem(node, s.sources)
		if s.sources = together(s.sources, item.sources); i == 0 {
			rel = item.rel
		} else {
			rel = rel.Joined(tree.InnerJoin, item.rel, tree.Bool(true))
		}
	}
	return rel
}

// fromItem binds an item that, if it is lateral, may refer to the earlier sources.
func (s *scope) fromItem(node *pg.Node, earlier []*source) fromItem {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		src := s.relationSource(n.RangeVar)
		if n.RangeVar == s.outer.table {
			src = s.withIncluded(n.RangeVar, src)
		}
		return itemOf(src.aliased(n.RangeVar.Alias))
	case *pg.Node_RangeSubselect:
		if n.RangeSubselect.Alias == nil {
			raise(nowhere, pgerr.New(pgerr.SyntaxError, "subquery in FROM must have an alias").WithHint("For example, FROM (SELECT ...) [AS] foo."))
		}
		level := s.seeing(nil, earlier)
		if n.RangeSubselect.Lateral {
			level = s.seeing(earlier, nil)
		}
		rel := level.query(n.RangeSubselect.Subquery.GetSelectStmt())
		return itemOf(sourceOver("", rel, rel.Output()).aliased(n.RangeSubselect.Alias))
	case *pg.Node_RangeFunction:
		if call := readingsCall(n.RangeFunction); call != nil {
			return itemOf(s.seeing(earlier, nil).readingsSource(call).aliased(n.RangeFunction.Alias))
		}
		return itemOf(s.seeing(earlier, nil).functionSource(n.RangeFunction))
	case *pg.Node_JoinExpr:
		return s.join(n.JoinExpr, earlier)
	case *pg.Node_RangeTableSample:
		return s.sample(n.RangeTableSample)
	}
	unsupported(nowhere, "%s", constructName(node))
	return fromItem{}
}

func (s *scope) join(n *pg.JoinExpr, earlier []*source) fromItem {
	left := s.fromItem(n.Larg, earlier)
	right := s.fromItem(n.Rarg, slices.Concat(earlier, left.sources))
	members := together(left.sources, right.sources)
	keepsLeft := n.Jointype == pg.JoinType_JOIN_LEFT || n.Jointype == pg.JoinType_JOIN_FULL
	keepsRight := n.Jointype == pg.JoinType_JOIN_RIGHT || n.Jointype == pg.JoinType_JOIN_FULL
	if keepsRight && right.rel.Outer().Meets(tree.SetOf(left.rel.Output())) {
		raise(nowhere, pgerr.New(pgerr.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, left.main().name).
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
	merged, on := s.using(n, left.main(), right.main())
	if n.Quals != nil {
		on = s.seeing(members, earlier).condition(joinClause, "JOIN/ON", n.Quals)
	}
	joined := &source{rel: left.rel.Joined(tree.InnerJoin, right.rel, on), columns: joinColumns(merged, left.main(), right.main())}
	switch {
	case keepsLeft && keepsRight:
		joined.rel.Join = tree.FullJoin
	case keepsLeft:
		joined.rel.Join = tree.LeftJoin
	case keepsRight:
		joined.rel = right.rel.Joined(tree.LeftJoin, left.rel, on)
	}
	for i, src := range members {
		isLeft := i < len(left.sources)
		src.qualifiedOnly, src.nullable = true, src.nullable || isLeft && keepsRight || !isLeft && keepsLeft
	}
	if n.Alias != nil {
		// Only the join's name is seen, but its members still say whose columns are whose.
		for _, src := range members {
			src.name = ""
		}
	}
	if n.JoinUsingAlias != nil {
		members = together(members, []*source{{name: n.JoinUsingAlias.Aliasname, columns: merged, qualifiedOnly: true, rel: joined.rel}})
	}
	return fromItem{joined.rel, append(members, joined.aliased(n.Alias))}
}

// using gives the columns that USING or NATURAL merges, and the condition that it stands for.
func (b *binder) using(n *pg.JoinExpr, left, right *source) (merged []sourceColumn, on *tree.Expr) {
	common := names(n.UsingClause)
	if n.IsNatural {
		for _, c := range left.visible() {
			if slices.ContainsFunc(right.visible(), func(o sourceColumn) bool { return o.name == c.name }) {
				common = append(common, c.name)
			}
		}
	}
	var equalities []*tree.Expr
	for i, name := range common {
		l, r := usingColumn(left, name, "left"), usingColumn(right, name, "right")
		if slices.Contains(common[:i], name) {
			fail(nowhere, pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		sides := b.unify([]*tree.Expr{l, r}, "JOIN/USING")
		value := sides[0]
		switch n.Jointype {
		case pg.JoinType_JOIN_INNER:
			if !l.Type.SameKind(value.Type) && r.Type.SameKind(value.Type) {
				value = sides[1]
			}
		case pg.JoinType_JOIN_RIGHT:
			value = sides[1]
		case pg.JoinType_JOIN_FULL:
			value = tree.Coalesce(sides...)
		}
		merged, equalities = append(merged, sourceColumn{name: name, expr: value}), append(equalities, b.operator("=", nowhere, l, r))
	}
	return merged, tree.And(equalities...)
}

func usingColumn(src *source, name, side string) *tree.Expr {
	e := src.column(name, nowhere)
	if e == nil {
		fail(nowhere, pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	}
	return e
}

// joinColumns lists the merged columns, then each side's others, with the system columns last.
func joinColumns(merged []sourceColumn, left, right *source) []sourceColumn {
	columns := slices.Clone(merged)
	for _, system := range []bool{false, true} {
		for _, c := range slices.Concat(left.columns, right.columns) {
			if c.system == system && !slices.ContainsFunc(merged, func(m sourceColumn) bool { return m.name == c.name }) {
				columns = append(columns, c)
			}
		}
	}
	return columns
}
