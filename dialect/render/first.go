package render

import (
	"slices"
	"strings"

	"tributary/dialect/tree"
)

// first renders a First as a skip through an index: it walks the distinct values of the one key, a stored column,
// and seeks the first row of each. The order must begin with the key. The answer is right without an index, but
// quick only with one whose columns, read in one direction or the other, are the first two terms of the order.
func (s *selection) first(r *tree.Rel) {
	in, conditions := r.In(), []*tree.Expr(nil)
	if in.Op == tree.Filter {
		in, conditions = in.In(), tree.Conjuncts(in.Where)
	}
	s.add(in)
	if !s.require(s.reached == whereClause && len(s.where) == 0 && len(r.Keys) == 1 && len(r.Order) > 0 && r.Order[0].Expr.Equal(r.Keys[0])) {
		return
	}
	s.enter(limitClause)
	key := r.Keys[0]
	k := skip{selection: s, key: s.whole(key), from: " FROM " + s.dialect.Table(s.statement.Table) + " t"}
	if !s.require(key.Op == tree.OpColumn && !key.Type.Array && s.stored[k.key] != "") {
		return
	}
	name, keys := Quote(s.stored[k.key]), "keys"
	if strings.EqualFold(s.statement.Table, keys) {
		keys = "its_keys"
	}
	// A condition on the key alone is tested once for each key, as a seek would try every row of a key that fails it.
	var ofKeys []string
	for _, e := range conditions {
		if e.Reads().Within(key.Reads()) {
			ofKeys = append(ofKeys, s.whole(e))
		} else {
			k.conditions = append(k.conditions, s.whole(e))
		}
	}
	k.orderBy(r.Order)
	current := "k." + name
	values := k.listed(key, conditions)
	if values == "" {
		// The walk ends with a NULL, which stands for the rows that have no key.
		values = "SELECT " + k.least(k.key+" IS NOT NULL") + " UNION ALL SELECT " + k.least(k.key+" > "+current) +
			" FROM " + keys + " k WHERE " + current + " IS NOT NULL"
	}
	s.where = []string{s.dialect.Addressed("WITH RECURSIVE " + keys + "(" + name + ") AS (" + values + ") SELECT CASE WHEN " + current +
		" IS NULL THEN " + k.seek(k.key+" IS NULL") + " ELSE " + k.seek(s.dialect.Seek(k.key, current)) +
		" END FROM (SELECT * FROM " + keys + " t WHERE " + connect(" AND ", ofKeys) + ") k")}
}

// skip holds the parts of a First's SQL.
type skip struct {
	*selection
	key, from, orderClause string
	conditions             []string
	// parts are conditions that divide a key's rows into runs, in order, that an index can each give in order.
	parts []string
}

// orderBy puts NULLs where PostgreSQL's indexes have them, above all values. If they belong elsewhere they are sought apart.
func (k *skip) orderBy(order []tree.SortKey) {
	terms := make([]string, len(order))
	for i, term := range order {
		if i == 1 && term.NullsFirst != term.Descending {
			column := k.whole(term.Expr)
			if k.parts = []string{column + " IS NOT NULL", column + " IS NULL"}; term.NullsFirst {
				slices.Reverse(k.parts)
			}
		}
		if i <= 1 {
			term.NullsFirst = term.Descending
		}
		terms[i] = k.sortTerm(term)
	}
	k.require(len(terms) <= maxColumns)
	k.orderClause = listed(" ORDER BY ", terms, ", ")
}

// listed gives the keys as VALUES if a condition lists them, or else "".
func (k *skip) listed(key *tree.Expr, conditions []*tree.Expr) string {
	varies := func(e *tree.Expr) bool { return e.Op != tree.OpConst }
	for _, e := range conditions {
		if (e.Op == tree.OpEq || e.Op == tree.OpIn) && e.Args[0].Equal(key) && !slices.ContainsFunc(e.Args[1:], varies) {
			return "VALUES (" + strings.Join(k.wholes(e.Args[1:]), "), (") + ")"
		}
	}
	return ""
}

func (k *skip) least(condition string) string {
	return "(SELECT " + k.key + k.from + " WHERE " + condition + " ORDER BY " + k.key + " LIMIT 1)"
}

// seek gives the address of the first row that has a key.
func (k *skip) seek(hasKey string) string {
	among := func(conditions ...string) string {
		return "(SELECT " + k.dialect.Address() + k.from + " WHERE " + connect(" AND ", append(conditions, k.conditions...)) + k.orderClause + " LIMIT 1)"
	}
	if k.parts == nil {
		return among(hasKey)
	}
	return "coalesce(" + among(hasKey, k.parts[0]) + ", " + among(hasKey, k.parts[1]) + ")"
}
