package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

func (d *draft) addConstraints(constraints []*pg.Constraint) {
	// The primary key goes first, so that a UNIQUE on the same columns adds nothing.
	isPrimary := func(n *pg.Constraint) bool { return n.Contype == pg.ConstrType_CONSTR_PRIMARY }
	if at := slices.IndexFunc(constraints, isPrimary); at > 0 {
		constraints = slices.Concat(constraints[at:at+1], constraints[:at], constraints[at+1:])
	}
	for _, n := range constraints {
		d.checkConstraintName(n.Conname)
		switch {
		case n.Deferrable || n.Initdeferred || n.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRABLE || n.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRED:
			unsupported(n.Location, "a deferrable constraint")
		case n.Contype == pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, n.Contype == pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
		case n.Contype == pg.ConstrType_CONSTR_CHECK:
			d.addCheck(n)
		case isPrimary(n), n.Contype == pg.ConstrType_CONSTR_UNIQUE:
			d.addKey(n, isPrimary(n))
		case n.Contype == pg.ConstrType_CONSTR_FOREIGN:
			raise(n.Location, pgerr.Unsupported("FOREIGN KEY").WithDetail("The rows that it refers to may lie on other clusters, so it could not be enforced."))
		case n.Contype == pg.ConstrType_CONSTR_GENERATED:
			unsupported(n.Location, "a generated column")
		default:
			unsupported(n.Location, "an %s constraint", enumWords(n.Contype.String()))
		}
	}
}

func (d *draft) hasConstraint(name string) bool {
	at := indexNamed(d.Table, name)
	return at >= 0 && d.Indexes[at].Constraint || slices.ContainsFunc(d.Checks, func(c schema.Check) bool { return c.Name == name })
}

func (d *draft) checkConstraintName(name string) {
	if d.hasConstraint(name) {
		fail(nowhere, pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, d.Name)
	}
}

func (d *draft) addCheck(n *pg.Constraint) {
	if n.SkipValidation {
		unsupported(n.Location, "NOT VALID")
	}
	src, columns := d.rowSource(d.Name, d.Table)
	condition := d.storing().top().seeing([]*source{src}, nil).condition(checkClause, "CHECK", n.RawExpr)
	if !builtin.Portable(condition) {
		unsupported(n.Location, "a CHECK that reads the session")
	}
	check := schema.Check{Name: n.Conname}
	var read []string
	numbers, reads := map[tree.ColumnID]tree.ColumnID{}, condition.Reads()
	for i, c := range columns {
		if reads[c.ID] {
			check.Reads, read = append(check.Reads, d.Columns[i].ID), append(read, c.Name)
			numbers[c.ID] = tree.ColumnID(len(read))
		}
	}
	// The expression's own names, such as an array's element, are numbered after the columns.
	check.Expr = tree.OneRow().Filtered(tree.Not(condition)).Renumbered(func(id tree.ColumnID) tree.ColumnID {
		numbers[id] = cmp.Or(numbers[id], tree.ColumnID(len(numbers)+1))
		return numbers[id]
	}).Where.Args[0]
	if check.Name == "" {
		if len(read) > 1 {
			read = nil
		}
		check.Name = freeName(d.Name, read, "check", d.hasConstraint)
	}
	d.Checks = append(d.Checks, check)
	d.verifyCheck(check)
}

func (d *draft) addKey(n *pg.Constraint, primary bool) {
	if n.Indexname != "" || len(n.Including)+len(n.Options) > 0 || n.NullsNotDistinct {
		unsupported(n.Location, "a key with USING INDEX, INCLUDE, WITH or NULLS NOT DISTINCT")
	}
	key, columns := schema.Index{Name: n.Conname, Unique: true, Primary: primary, Constraint: true}, names(n.Keys)
	for _, name := range columns {
		position := d.Named(name)
		switch {
		case position < 0:
			fail(n.Location, pgerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		case key.Has(d.Columns[position].ID):
			fail(n.Location, pgerr.DuplicateColumn, `column "%s" appears twice in a key`, name)
		case primary:
			d.setNotNull(position)
		}
		key.Columns = append(key.Columns, schema.IndexColumn{ID: d.Columns[position].ID})
	}
	if d.stored != nil || primary || !slices.ContainsFunc(d.Indexes, func(x schema.Index) bool { return slices.Equal(x.Columns, key.Columns) }) {
		d.addIndex(key, columns)
	}
}

func (d *draft) setNotNull(position int) {
	c := &d.Columns[position]
	if !c.NotNull {
		c.NotNull = true
		d.verifyNotNull(position)
	}
}

func (d *draft) addIndex(index schema.Index, columns []string) {
	label := "idx"
	switch {
	case index.Primary && slices.ContainsFunc(d.Indexes, func(x schema.Index) bool { return x.Primary }):
		fail(nowhere, pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, d.Name)
	case index.Primary:
		label, columns = "pkey", nil
	case index.Constraint:
		label = "key"
	}
	taken := func(name string) bool { return d.nameTaken(name, d.Table) }
	switch {
	case index.Name == "":
		index.Name = freeName(d.Name, columns, label, taken)
	case taken(index.Name):
		raise(nowhere, alreadyExists(index.Name))
	}
	d.checkIndexable(index)
	d.Indexes = append(d.Indexes, index)
	if index.Unique {
		d.verifyUnique(index)
	}
}

func (d *draft) checkIndexable(index schema.Index) {
	for _, position := range d.Positions(index) {
		switch t := d.Columns[position].Type; {
		case !t.Comparable():
			fail(nowhere, pgerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, t.Bare())
		case index.Unique && !schema.Keyable(t):
			raise(nowhere, pgerr.Unsupported("a unique key on type %s", t).
				WithDetail("Equal values of this type can be spelt in several ways, which a store could not tell."))
		}
	}
}

func (b *binder) createIndex(n *pg.IndexStmt) plan.Statement {
	switch {
	case n.AccessMethod != "btree":
		unsupported(nowhere, "an index using %s", n.AccessMethod)
	case n.WhereClause != nil:
		unsupported(nowhere, "a partial index")
	case len(n.IndexIncludingParams)+len(n.Options) > 0 || n.NullsNotDistinct || n.TableSpace != "":
		unsupported(nowhere, "an index with INCLUDE, WITH, TABLESPACE or NULLS NOT DISTINCT")
	}
	define := &plan.Define{Tag: "CREATE INDEX"}
	t := b.ownTable(n.Relation)
	b.requireOwnTable(t)
	if n.Idxname != "" && b.nameTaken(n.Idxname, nil) {
		skip(define, n.IfNotExists, alreadyExists(n.Idxname))
		return define
	}
	index := schema.Index{Name: n.Idxname, Unique: n.Unique}
	var columns []string
	for _, node := range n.IndexParams {
		element := node.GetIndexElem()
		if element.Expr != nil || len(element.Opclass)+len(element.Collation) > 0 {
			unsupported(nowhere, "an index on an expression, or with an operator class or a collation")
		}
		position := t.Named(element.Name)
		if position < 0 {
			fail(nowhere, pgerr.UndefinedColumn, `column "%s" does not exist`, element.Name)
		}
		columns = append(columns, element.Name)
		c := schema.IndexColumn{ID: t.Columns[position].ID, Descending: element.Ordering == pg.SortByDir_SORTBY_DESC}
		if nulls := element.NullsOrdering; nulls != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
			c.NullsMoved = (nulls == pg.SortByNulls_SORTBY_NULLS_FIRST) != c.Descending
		}
		index.Columns = append(index.Columns, c)
	}
	b.revise(define, t).addIndex(index, columns)
	return define
}
