package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

func (d *draft) addConstraints(constraints []*pg.Constraint) {
	// The primary key goes first, so that a UNIQUE on the same columns adds nothing.
	isPrimary := func(n *pg.Constraint) bool { return n.Contype == pg.ConstrType_CONSTR_PRIMARY }
	if at := slices.IndexFunc(constraints, isPrimary); at > 0 {
		constraints = slices.Concat(constraints[at:at+1], constraints[:at], constraints[at+1:])
	}
	for _, n := range constraints {
		switch {
		case n.Deferrable || n.Initdeferred || n.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRABLE || n.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRED:
			unsupported(n.Location, "a deferrable constraint")
		case n.Contype == pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, n.Contype == pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
		case n.Conname != "" && d.hasConstraint(n.Conname):
			fail(nowhere, pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, n.Conname, d.Name)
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

func (d *draft) addCheck(n *pg.Constraint) {
	if n.SkipValidation {
		unsupported(n.Location, "NOT VALID")
	}
	src, columns := d.rowSource(d.Name, d.Table)
	condition := d.storing().top().seeing([]*source{src}, nil).condition(checkClause, "CHECK", n.RawExpr)
	if !builtin.Portable(condition) {
		unsupported(n.Location, "a CHECK that reads the session")
	}
	check := schema.Check{Name: n.Conname, Text: sqlText(n.RawExpr)}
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
	failure := pgerr.New(pgerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, check.Name, d.Name)
	d.verify(failure, func(rows *tree.Rel, values []*tree.Expr) *tree.Rel {
		with := map[tree.ColumnID]*tree.Expr{}
		for i, c := range columns {
			with[c.ID] = values[i]
		}
		return rows.Filtered(tree.Not(condition.Substitute(with)))
	})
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
	label := "key"
	if primary {
		if slices.ContainsFunc(d.Indexes, func(x schema.Index) bool { return x.Primary }) {
			fail(n.Location, pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, d.Name)
		}
		label, columns = "pkey", nil
	}
	if d.stored != nil || !slices.ContainsFunc(d.Indexes, func(x schema.Index) bool { return slices.Equal(x.Columns, key.Columns) }) {
		d.addIndex(key, columns, label)
	}
}

func (d *draft) setNotNull(position int) {
	c := &d.Columns[position]
	if !c.NotNull {
		c.NotNull = true
		d.verifyNotNull(position)
	}
}

func (d *draft) verifyNotNull(position int) {
	failure := pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, d.Columns[position].Name, d.Name)
	d.verify(failure, func(rows *tree.Rel, values []*tree.Expr) *tree.Rel {
		return rows.Filtered(tree.IsNull(values[position]))
	})
}

func (d *draft) addIndex(index schema.Index, columns []string, label string) {
	taken := func(name string) bool { return d.nameTaken(name, d.Table) }
	switch {
	case index.Name == "":
		index.Name = freeName(d.Name, columns, label, taken)
	case taken(index.Name):
		raise(nowhere, alreadyExists(index.Name))
	}
	for _, position := range d.Positions(index) {
		switch t := d.Columns[position].Type; {
		case !t.Comparable():
			fail(nowhere, pgerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, t.Bare())
		case index.Unique && !t.Canonical() && !t.IsFloat():
			raise(nowhere, pgerr.Unsupported("a unique key on type %s", t).
				WithDetail("Equal values of this type can be spelt in several ways, which a store could not tell."))
		}
	}
	d.Indexes = append(d.Indexes, index)
	if index.Unique {
		d.verifyUnique(index)
	}
}

func (d *draft) verifyUnique(index schema.Index) {
	failure := pgerr.New(pgerr.UniqueViolation, `could not create unique index "%s"`, index.Name).WithDetail("A key is duplicated.")
	d.verify(failure, func(rows *tree.Rel, values []*tree.Expr) *tree.Rel {
		keys := []tree.Item{d.item("_cluster", values[len(d.Columns)])}
		for _, position := range d.Positions(index) {
			rows, keys = rows.Filtered(tree.Not(tree.IsNull(values[position]))), append(keys, d.item("", values[position]))
		}
		count := tree.GroupCall{Column: tree.Column{ID: d.ids.Next(), Type: types.Int8}, Func: builtin.Fitting("count", nil).Signature()}
		return rows.Grouped(keys, []tree.GroupCall{count}).Filtered(tree.Test(tree.OpGt, count.Ref(), tree.Int8(1)))
	})
}

// verify has the statement fail if offenders finds any among the stored rows. Its values
// are one for each of the draft's columns, and then the row's cluster.
func (d *draft) verify(failure *pgerr.Error, offenders func(rows *tree.Rel, values []*tree.Expr) *tree.Rel) {
	if d.stored == nil {
		return
	}
	scan := d.tableSource(d.stored).rel
	var values []*tree.Expr
	for _, c := range d.Columns {
		value := tree.Const(c.Type, c.Missing)
		if position := d.stored.Position(c.ID); position >= 0 {
			value = tree.Cast(scan.Columns[position].Ref(), c.Type)
		}
		values = append(values, value)
	}
	values = append(values, scan.Columns[len(d.stored.Columns)].Ref())
	query := offenders(scan, values).Projected(nil).Limited(tree.Int8(1), nil)
	d.define.Verify = append(d.define.Verify, plan.Verification{Query: query, Failure: failure})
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
		index.Columns = append(index.Columns, schema.IndexColumn{ID: t.Columns[position].ID, Descending: element.Ordering == pg.SortByDir_SORTBY_DESC})
	}
	b.revise(define, t).addIndex(index, columns, "idx")
	return define
}
