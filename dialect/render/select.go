package render

import (
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// maxColumns is within both stores' limits on a select list, a GROUP BY and an ORDER BY.
const maxColumns = 1660

// Statement is a rendered SELECT.
type Statement struct {
	SQL    string
	Params []Param
	// Table is the table that it reads.
	Table string
	// Columns are the first columns of the result; any after them are to be ignored.
	// One that is a stored column has its name.
	Columns []types.Field
	// MaxRows bounds the result, or is negative.
	MaxRows int64
}

// Param is the value of a numbered parameter.
type Param struct {
	Type  types.Type
	Value types.Value
}

// clause is how far a SELECT has got. An operator fits only before its own clause has passed.
type clause int

const (
	whereClause clause = iota
	groupClause
	orderClause
	limitClause
)

type selection struct {
	*renderer
	reached             clause
	stored              map[string]string // a stored column's name, by its SQL
	where, group, order []string
	limit               string
	// total is set by an Aggregate without keys, which gives a row even of no rows.
	total bool
}

// Select renders a Scan, whose attributes are its columns' names, under any of Filter,
// Aggregate, Sort and Limit in that order, or under Filter and First, with Projects anywhere. Anything else is 0A000.
func Select(d Dialect, q *tree.Rel, zone *datetime.Zone) (*Statement, error) {
	s := &selection{renderer: newRenderer(d, zone), stored: map[string]string{}}
	s.statement.MaxRows = -1
	s.add(q)
	output := q.Output()
	s.require(max(len(output), len(s.group), len(s.order)) <= maxColumns)
	if s.refused {
		return nil, pgerr.Unsupported("running this query in the store")
	}
	list := make([]string, len(output), len(output)+1)
	for i, c := range output {
		list[i] = s.columns[c.ID]
		s.statement.Columns = append(s.statement.Columns, types.Field{Name: s.stored[list[i]], Type: c.Type})
	}
	switch {
	case s.total && (q.Op != tree.Aggregate || len(list) == 0):
		list = append(list, "count(*)") // it is an aggregate in the list that makes the one row
	case len(list) == 0:
		list = append(list, "1")
	}
	s.statement.SQL = "SELECT " + strings.Join(list, ", ") + " FROM " + d.Table(s.statement.Table) + " t" +
		listed(" WHERE ", s.where, " AND ") + listed(" GROUP BY ", s.group, ", ") + listed(" ORDER BY ", s.order, ", ") + s.limit
	return s.statement, nil
}

func listed(keyword string, terms []string, separator string) string {
	if len(terms) == 0 {
		return ""
	}
	return keyword + strings.Join(terms, separator)
}

func (s *selection) add(r *tree.Rel) {
	if r.Op == tree.Scan {
		s.scan(r)
		return
	}
	if !s.require(len(r.Inputs) == 1) {
		return
	}
	if r.Op == tree.First {
		s.first(r)
		return
	}
	s.add(r.In())
	switch r.Op {
	case tree.Filter:
		s.require(s.reached == whereClause)
		s.where = append(s.where, connect(" AND ", s.wholes(tree.Conjuncts(r.Where))))
	case tree.Project:
		s.define(r.Items)
	case tree.Aggregate:
		s.aggregate(r)
	case tree.Sort:
		s.sort(r.Order)
	case tree.Limit:
		s.bound(r.Count, r.Offset)
	default:
		s.require(false)
	}
}

func (s *selection) enter(c clause) {
	s.require(s.reached < c)
	s.reached = c
}

func (s *selection) scan(r *tree.Rel) {
	s.statement.Table = r.Table.Name
	for i, c := range r.Columns {
		name := string(r.Attrs[i].ID)
		// Unqualified, a name in ORDER BY could mean a column of the result.
		s.columns[c.ID] = s.dialect.Stored("t."+Quote(name), c.Type)
		s.stored[s.columns[c.ID]] = name
	}
}

// define renders all the items before it names any, as one may take the ID of a column that another reads.
func (s *selection) define(items []tree.Item) []string {
	terms := make([]string, len(items))
	for i, item := range items {
		terms[i] = s.whole(item.Expr)
	}
	for i, item := range items {
		s.columns[item.ID] = terms[i]
	}
	return terms
}

func (s *selection) aggregate(r *tree.Rel) {
	s.enter(groupClause)
	s.require(r.Sets == nil)
	for _, call := range r.Calls {
		s.columns[call.ID] = s.groupCall(call)
	}
	for _, key := range r.Items {
		s.require(s.dialect.Equates(key.Expr.Type))
	}
	s.group = s.define(r.Items)
	if s.total = len(s.group) == 0; s.total {
		s.statement.MaxRows = 1
	}
}

func (s *selection) sort(keys []tree.SortKey) {
	s.enter(orderClause)
	for _, key := range keys {
		s.order = append(s.order, s.sortTerm(key))
	}
}

func (s *selection) sortTerm(key tree.SortKey) string {
	s.require(s.dialect.Orders(key.Expr.Type))
	term, nulls := s.whole(key.Expr), " NULLS LAST"
	if key.Descending {
		term += " DESC"
	}
	if key.NullsFirst {
		nulls = " NULLS FIRST"
	}
	return term + nulls
}

func (s *selection) bound(count, offset *tree.Expr) {
	s.enter(limitClause)
	s.limit = " LIMIT " + s.dialect.NoLimit()
	if n, ok := s.rowCount(count); ok {
		s.limit, s.statement.MaxRows = " LIMIT "+strconv.FormatInt(n, 10), n
	}
	if n, ok := s.rowCount(offset); ok {
		s.limit += " OFFSET " + strconv.FormatInt(n, 10)
	}
}

func (s *selection) rowCount(e *tree.Expr) (n int64, given bool) {
	if e == nil {
		return 0, false
	}
	s.require(e.Op == tree.OpConst && e.Type.IsInteger() && e.Value.Int() >= 0)
	return e.Value.Int(), !e.Value.IsNull()
}
