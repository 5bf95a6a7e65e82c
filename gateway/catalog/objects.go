package catalog

import (
	"slices"
	"strconv"

	"tributary/dialect/identifier"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/computed"
	"tributary/ledger"
)

type namespace struct {
	oid  oid
	name name
}

var (
	pgCatalog         = namespace{11, "pg_catalog"}
	public            = namespace{2200, "public"}
	informationSchema = namespace{13207, "information_schema"}
	// Its OID is one that PostgreSQL leaves unused.
	tributary  = namespace{9000, computed.ViewSchema}
	namespaces = []namespace{pgCatalog, public, informationSchema, tributary}
)

func (n namespace) qualify(object name) string { return string(n.name) + "." + quote(object) }

func quote[S ~string](s S) string { return identifier.Quote(string(s)) }

// The values of relkind and of contype.
const (
	tableKind    char = 'r'
	viewKind     char = 'v'
	indexKind    char = 'i'
	sequenceKind char = 'S'

	primaryKey char = 'p'
	uniqueKey  char = 'u'
	check      char = 'c'
)

// relation is a table, a view, an index or a sequence.
type relation struct {
	oid, rowType, arrayType oid
	in                      namespace
	name                    name
	kind                    char
	columns                 []*column
	// table is set for a user's table, view for a user's view, and index for an index.
	table *schema.Table
	view  *schema.View
	index *schema.Index
	// owner is the table of an index or a sequence, and keys are the numbers of its columns that they serve.
	owner *relation
	keys  []int16
}

type column struct {
	schema.Column
	number     int16
	defaultOID oid
	sequence   *relation
}

type constraint struct {
	oid   oid
	name  name
	kind  char
	table *relation
	keys  []int16
	// A key has an index, and any other constraint a check.
	index *relation
	check *schema.Check
}

type database struct {
	oid  oid
	name name
}

// objects is everything in a database that has an OID of its own.
type objects struct {
	databases   []*database
	users       []*role
	relations   []*relation
	constraints []*constraint

	relationByOID   map[oid]*relation
	relationByType  map[oid]*relation
	relationByName  map[qualifiedName]*relation
	constraintByOID map[oid]*constraint
	claims          claims
}

type qualifiedName struct{ schema, name name }

func collect(view *ledger.View, tables *computed.Set, db string) *objects {
	o := &objects{relationByOID: map[oid]*relation{}, relationByType: map[oid]*relation{},
		relationByName: map[qualifiedName]*relation{}, constraintByOID: map[oid]*constraint{}}
	// A local database is listed only from within, so that tools which visit every database see the users' alone.
	databases := view.Databases()
	if ledger.IsLocal(db) {
		databases = append(databases, db)
	}
	for _, each := range databases {
		d := &database{name: name(each)}
		o.databases = append(o.databases, d)
		o.claims.add(&d.oid, "database", each)
	}
	for _, u := range view.Users() {
		r := &role{User: u}
		o.users = append(o.users, r)
		o.claims.add(&r.oid, "role", u.ID)
	}
	for _, r := range systemRelations {
		o.add(&relation{oid: r.oid, in: r.in, name: name(r.table.Name), kind: r.kind}, r.table.Columns, "system "+r.table.Name)
	}
	for _, t := range tables.Tables() {
		r := &relation{in: tributary, name: name(t.Name), kind: viewKind}
		if t.Database != "" {
			r.in, r.kind = public, tableKind
		}
		o.add(r, t.Definition().Columns, "computed "+r.in.qualify(r.name))
	}
	for _, v := range view.Views(db) {
		var columns []schema.Column
		for _, c := range v.Query.Output() {
			columns = append(columns, schema.Column{Name: c.Name, Type: c.Type})
		}
		o.add(&relation{in: public, name: name(v.Name), kind: viewKind, view: v}, columns, "view "+v.Name)
	}
	for _, t := range view.Tables(db) {
		o.addTable(t)
	}
	// Sequences come last, as they take names that nothing else has.
	for _, r := range o.relations {
		o.addSequences(r)
	}
	o.claims.settle(objectOIDs)
	for _, r := range o.relations {
		o.relationByOID[r.oid] = r
		if r.hasRows() {
			o.relationByType[r.rowType], o.relationByType[r.arrayType] = r, r
		}
	}
	for _, c := range o.constraints {
		o.constraintByOID[c.oid] = c
	}
	return o
}

func (r *relation) hasRows() bool { return r.kind == tableKind || r.kind == viewKind }

func (o *objects) add(r *relation, columns []schema.Column, key string) *relation {
	if r.oid == 0 {
		o.claims.add(&r.oid, key)
	}
	if r.hasRows() {
		o.claims.add(&r.rowType, key, "type")
		o.claims.add(&r.arrayType, key, "array type")
	}
	for i, declared := range columns {
		c := &column{Column: declared, number: int16(i + 1)}
		if r.columns = append(r.columns, c); c.hasDefault() {
			o.claims.add(&c.defaultOID, key, "default", string(c.ID))
		}
	}
	o.relations, o.relationByName[qualifiedName{r.in.name, r.name}] = append(o.relations, r), r
	return r
}

func (o *objects) addTable(t *schema.Table) {
	key := "table " + string(t.Generation)
	r := o.add(&relation{in: public, name: name(t.Name), kind: tableKind, table: t}, t.Columns, key)
	constrain := func(c *constraint) {
		c.table, o.constraints = r, append(o.constraints, c)
		o.claims.add(&c.oid, key, "constraint", string(c.name))
	}
	for _, x := range t.Indexes {
		index := &relation{in: public, name: name(x.Name), kind: indexKind, index: &x, owner: r}
		var columns []schema.Column
		for _, at := range t.Positions(x) {
			index.keys = append(index.keys, int16(at+1))
			columns = append(columns, schema.Column{Name: t.Columns[at].Name, Type: t.Columns[at].Type})
		}
		if o.add(index, columns, key+" index "+x.Name); x.Constraint {
			constrain(&constraint{name: index.name, kind: either(x.Primary, primaryKey, uniqueKey), keys: index.keys, index: index})
		}
	}
	for _, declared := range t.Checks {
		c := &constraint{name: name(declared.Name), kind: check, check: &declared}
		// PostgreSQL lists the columns as the condition mentions them.
		for _, read := range mentioned(declared.Expr) {
			if int(read) > len(declared.Reads) {
				continue
			}
			if number := int16(t.Position(declared.Reads[read-1]) + 1); !slices.Contains(c.keys, number) {
				c.keys = append(c.keys, number)
			}
		}
		constrain(c)
	}
}

var sequenceColumns = []schema.Column{
	{Name: "last_value", Type: types.Int8, NotNull: true},
	{Name: "log_cnt", Type: types.Int8, NotNull: true},
	{Name: "is_called", Type: types.Bool, NotNull: true},
}

// addSequences shows each counter of a table as the sequence that PostgreSQL would have made for it.
func (o *objects) addSequences(r *relation) {
	for _, c := range r.columns {
		if c.Serial == "" {
			continue
		}
		stem := r.name + "_" + name(c.Name) + "_seq"
		free := stem
		for n := 1; o.relationByName[qualifiedName{public.name, free}] != nil; n++ {
			free = stem + name(strconv.Itoa(n))
		}
		c.sequence = &relation{in: public, name: free, kind: sequenceKind, owner: r, keys: []int16{c.number}}
		o.add(c.sequence, sequenceColumns, "table "+string(r.table.Generation)+" sequence "+string(c.ID))
	}
}

// relationsOf lists the relations of the kinds.
func (s *Snapshot) relationsOf(kinds ...char) []*relation {
	return slices.DeleteFunc(slices.Clone(s.objects().relations), func(r *relation) bool { return !slices.Contains(kinds, r.kind) })
}

// each makes a row of each item.
func each[Item, Row any](items []Item, row func(Item) Row) []Row {
	list := make([]Row, len(items))
	for i, item := range items {
		list[i] = row(item)
	}
	return list
}
