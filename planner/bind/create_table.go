package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

const maxColumns = 1600

var serialTypes = map[string]types.Type{
	"smallserial": types.Int2, "serial2": types.Int2, "serial": types.Int4, "serial4": types.Int4, "bigserial": types.Int8, "serial8": types.Int8,
}

// draft is a table's definition while a statement makes or changes it.
type draft struct {
	*binder
	*schema.Table
	define *plan.Define
	// stored is the definition that the table's rows have, or nil if it is new.
	stored *schema.Table
}

// newTable starts a table, or gives nil if IF NOT EXISTS finds the name taken.
func (b *binder) newTable(define *plan.Define, n *pg.RangeVar, ifNotExists bool) *draft {
	b.checkNewRelation(n)
	if b.nameTaken(n.Relname, nil) {
		skip(define, ifNotExists, alreadyExists(n.Relname))
		return nil
	}
	define.Create = &schema.Table{Database: b.Database, Name: n.Relname}
	return &draft{binder: b, Table: define.Create, define: define}
}

func (b *binder) createTable(n *pg.CreateStmt) plan.Statement {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		raise(nowhere, pgerr.Unsupported("PARTITION BY").WithHint("Use the command: partition DATABASE TABLE using COLUMN by 1 day."))
	case len(n.InhRelations) > 0 || n.OfTypename != nil:
		unsupported(nowhere, "a table that inherits its columns")
	case len(n.Options) > 0 || n.Tablespacename != "" || n.AccessMethod != "":
		unsupported(nowhere, "a table with storage options")
	}
	define := &plan.Define{Tag: "CREATE TABLE"}
	d := b.newTable(define, n.Relation, n.IfNotExists)
	if d == nil {
		return define
	}
	var constraints []*pg.Constraint
	var likes []*pg.TableLikeClause
	for _, node := range n.TableElts {
		switch element := node.Node.(type) {
		case *pg.Node_ColumnDef:
			constraints = append(constraints, d.addColumn(element.ColumnDef)...)
		case *pg.Node_Constraint:
			constraints = append(constraints, element.Constraint)
		case *pg.Node_TableLikeClause:
			likes = append(likes, element.TableLikeClause)
			d.likeColumns(element.TableLikeClause)
		}
	}
	d.addConstraints(constraints)
	for _, like := range likes {
		d.likeConstraints(like)
	}
	return define
}

// intoClause takes SELECT INTO's table out of a copy of the query.
func intoClause(n *pg.SelectStmt) (*pg.IntoClause, *pg.SelectStmt) {
	if n.IntoClause == nil {
		return nil, n
	}
	query := proto.CloneOf(n)
	query.IntoClause = nil
	return n.IntoClause, query
}

func (b *binder) createTableAs(into *pg.IntoClause, n *pg.SelectStmt, ifNotExists bool) plan.Statement {
	define, query := &plan.Define{Tag: "CREATE TABLE AS"}, b.top().query(n)
	d := b.newTable(define, into.Rel, ifNotExists)
	if d == nil {
		return define
	}
	fields := b.declaredFields(query.Output())
	if len(into.ColNames) > len(fields) {
		fail(nowhere, pgerr.SyntaxError, "too many column names were specified")
	}
	for i, name := range names(into.ColNames) {
		fields[i].Name = name
	}
	for _, field := range fields {
		d.append(schema.Column{Name: field.Name, Type: field.Type}, nowhere)
	}
	if !into.SkipData {
		define.Fill = b.newInsertion(d.Table).from(query, tree.Refs(query.Output()))
	}
	return define
}

func (d *draft) append(c schema.Column, at location) *schema.Column {
	switch {
	case d.Named(c.Name) >= 0:
		fail(nowhere, pgerr.DuplicateColumn, `column "%s" specified more than once`, c.Name)
	case len(d.Columns) == maxColumns:
		fail(nowhere, pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
	}
	checkNotHidden(c.Name)
	checkStorable(c.Type, at)
	c.ID = d.NewColumnID(c.Name)
	d.Columns = append(d.Columns, c)
	return &d.Columns[len(d.Columns)-1]
}

func checkNotHidden(name string) {
	if slices.Contains(storageColumns, name) || slices.ContainsFunc(hiddenColumns, func(c schema.Column) bool { return c.Name == name }) {
		fail(nowhere, pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, name)
	}
}

var storableKinds = []types.Kind{
	types.KindBool, types.KindInt2, types.KindInt4, types.KindInt8, types.KindFloat4, types.KindFloat8, types.KindNumeric,
	types.KindText, types.KindVarchar, types.KindBpchar, types.KindBytea, types.KindDate, types.KindTime, types.KindTimestamp,
	types.KindTimestamptz, types.KindInterval, types.KindUUID, types.KindJSON, types.KindJSONB,
}

func checkStorable(t types.Type, at location) {
	if !slices.Contains(storableKinds, t.Kind) {
		unsupported(at, "a column of type %s", t.Bare())
	}
}

// addColumn adds a column, and gives those of its constraints that belong to the table.
func (d *draft) addColumn(n *pg.ColumnDef) (constraints []*pg.Constraint) {
	declared := schema.Column{Name: n.Colname}
	if t, ok := serialTypes[lastName(n.TypeName.Names)]; ok && len(n.TypeName.ArrayBounds) == 0 {
		declared.Type, declared.Serial, declared.NotNull = t, schema.SerialType, true
	} else {
		declared.Type = d.typeOf(n.TypeName)
	}
	if n.CollClause != nil {
		checkCollation(n.CollClause)
	}
	c, nullable := d.append(declared, n.TypeName.Location), false
	for _, node := range n.Constraints {
		constraint := node.GetConstraint()
		switch kind := constraint.Contype; {
		case kind == pg.ConstrType_CONSTR_NULL:
			nullable = true
		case kind == pg.ConstrType_CONSTR_NOTNULL:
			c.NotNull = true
		case (kind == pg.ConstrType_CONSTR_DEFAULT || kind == pg.ConstrType_CONSTR_IDENTITY) && (c.Default != nil || c.Serial != ""):
			fail(constraint.Location, pgerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, c.Name, d.Name)
		case kind == pg.ConstrType_CONSTR_DEFAULT:
			d.setDefault(c, constraint.RawExpr)
		case kind == pg.ConstrType_CONSTR_IDENTITY:
			setIdentity(c, constraint)
		case kind == pg.ConstrType_CONSTR_PRIMARY || kind == pg.ConstrType_CONSTR_UNIQUE:
			constraint = proto.CloneOf(constraint)
			constraint.Keys = []*pg.Node{pg.MakeStrNode(c.Name)}
			fallthrough
		default:
			constraints = append(constraints, constraint)
		}
	}
	if nullable && c.NotNull {
		fail(n.Location, pgerr.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, c.Name, d.Name)
	}
	return constraints
}

func (d *draft) setDefault(c *schema.Column, node *pg.Node) {
	c.Default = nil
	if node != nil {
		c.Default = d.assigned(d.storing().top().in(defaultClause, node), c.Name, c.Type, "default expression")
	}
}

// storing is a binder for an expression or a query that is to lie in the ledger.
func (b *binder) storing() *binder {
	stored := *b
	stored.keepViews = true
	return &stored
}

func setIdentity(c *schema.Column, n *pg.Constraint) {
	switch {
	case !c.Type.IsInteger():
		fail(nowhere, pgerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
	case len(n.Options) > 0:
		unsupported(n.Location, "an identity column with sequence options")
	}
	c.Serial, c.NotNull = schema.IdentityByDefault, true
	if n.GeneratedWhen == "a" {
		c.Serial = schema.IdentityAlways
	}
}
