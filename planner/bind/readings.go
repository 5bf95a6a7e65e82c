package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/ceiling"
	"tributary/ledger/uns"
	"tributary/planner/rewrite"
)

const readingsFunction = "uns"

// readingColumns are those of uns(), of which * stands for the first shownOfReadings.
var readingColumns = slices.Concat([]schema.Column{
	{Name: "path", Type: types.Text}, {Name: "timestamp", Type: types.Timestamptz}, {Name: "value", Type: types.Float8},
	{Name: "text_value", Type: types.Text},
}, hiddenColumns)

const shownOfReadings = 3

// readingsCall gives the call if an item of FROM is uns() by itself.
func readingsCall(n *pg.RangeFunction) *pg.FuncCall {
	members := tableFunctions(n)
	call := members[0].node.GetFuncCall()
	if len(members) > 1 || call == nil || functionName(call) != readingsFunction {
		return nil
	}
	if n.Ordinality || len(members[0].columns) > 0 {
		unsupported(call.Location, "uns() with ordinality or a column definition list")
	}
	return call
}

// readingsSource expands uns() into ordinary scans under a UNION ALL, so that rights, pruning and pushdown need not know of it.
func (s *scope) readingsSource(n *pg.FuncCall) *source {
	if s.keepViews || s.Namespace == nil {
		raise(n.Location, pgerr.Unsupported("uns() in a view").WithDetail("A view's tables are fixed when it is made, and those of a branch change."))
	}
	var arms []*tree.Rel
	if filter, ok := s.readingsFilter(n); ok {
		for _, t := range s.tablesUnder(filter) {
			arms = append(arms, s.armsOf(t)...)
			if s.readingScans+len(arms) > ceiling.NamespaceScans {
				raise(n.Location, pgerr.New(pgerr.ProgramLimitExceeded, "uns() would make more than %d scans in one statement", ceiling.NamespaceScans).
					WithHint("Use a narrower filter."))
			}
		}
	}
	s.readingScans += len(arms)
	rel := tree.UnionOf(s.columnsFor(readingColumns), arms)
	src := sourceOver(readingsFunction, rel, rel.Output())
	for i := shownOfReadings; i < len(src.columns); i++ {
		src.columns[i].system = true
	}
	return src
}

// readingsFilter computes the argument, unless it is NULL or is not known until the statement starts.
func (s *scope) readingsFilter(n *pg.FuncCall) (filter uns.Filter, ok bool) {
	checkPlain(readingsFunction, n)
	var e *tree.Expr
	if len(n.Args) == 1 && n.Args[0].GetNamedArgExpr() == nil && n.Over == nil && !n.FuncVariadic {
		e = s.convert(s.expr(n.Args[0]), types.Text, types.Implicit)
	}
	switch {
	case e == nil:
		raise(n.Location, pgerr.New(pgerr.UndefinedFunction, "uns() takes one argument, of type text").WithHint("For example, uns('acme/line1/#')."))
	case len(e.Reads()) > 0 || e.HasSubquery() || !builtin.Repeatable(e):
		raise(start(e), pgerr.Unsupported("a filter of uns() that has a column, a subquery or a volatile function").
			WithHint("Use a constant or a parameter, and join on path."))
	case e.Op != tree.OpConst && !s.Starting:
		s.unfinished = true
		return filter, false
	}
	value, err := eval.Constant((&rewrite.Folder{Env: s.Env, Params: s.Args}).Expr(e), s.Env)
	if err == nil && !value.IsNull() {
		filter, err = uns.ParseFilter(value.Str())
	}
	if err != nil {
		raise(start(e), err)
	}
	return filter, !value.IsNull()
}

// series is the readings that one column has for one node.
type series struct {
	node, path uns.Path
	// time and value are positions in the table.
	time, value int
	where       *tree.Expr
	// deeper holds the conditions of the series beneath it that read the same column, and so take those values from it.
	deeper []*tree.Expr
}

// tied is a table, and the series that are wanted of it. Their conditions read src.
type tied struct {
	src    *source
	series []*series
}

// tablesUnder finds the series that a filter selects, by a node's path or by that of one of its columns.
func (b *binder) tablesUnder(filter uns.Filter) (tables []*tied) {
	known := map[tree.Generation]*tied{}
	add := func(node uns.Node) {
		defer amend(func(e *pgerr.Error) { e.Message = `namespace node "` + string(node.Path) + `": ` + e.Message })
		t := b.tiedTable(*node.Tie)
		wanted := selectedSeries(node, t, filter)
		if len(wanted) == 0 {
			return
		}
		of := known[t.Generation]
		if of == nil {
			of = &tied{src: b.tableSource(t)}
			known[t.Generation], tables = of, append(tables, of)
		}
		time, where := b.timeColumn(t, *node.Tie), b.tieCondition(of.src, *node.Tie)
		for _, s := range wanted {
			s.time, s.where = time, where
		}
		of.series = append(of.series, wanted...)
	}
	namespace := b.Namespace.Namespace()
	if above, ok := filterAbove(filter); ok {
		for _, node := range namespace.Match(above) {
			if node.Tie != nil && node.Tie.ValueColumn == "" {
				add(node)
			}
		}
	}
	for _, node := range namespace.Match(filter) {
		if node.Tie != nil {
			add(node)
		}
	}
	return tables
}

// filterAbove selects the nodes that filter does not, but whose columns it may.
func filterAbove(filter uns.Filter) (uns.Filter, bool) {
	levels := strings.TrimSuffix(filter.String(), "/#")
	above, err := uns.ParseFilter(levels[:max(strings.LastIndexByte(levels, '/'), 0)])
	return above, err == nil
}

func selectedSeries(node uns.Node, t *schema.Table, filter uns.Filter) (selected []*series) {
	positions, spread := valueColumns(t, *node.Tie)
	whole := filter.Match(node.Path)
	for _, at := range positions {
		path := node.Path
		if spread {
			path = path.Join(uns.Level(t.Columns[at].Name))
		}
		if whole || filter.Match(path) {
			selected = append(selected, &series{node: node.Path, path: path, value: at})
		}
	}
	return selected
}
