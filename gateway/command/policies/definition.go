package policies

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/ledger"
	"tributary/planner/bind"
	"tributary/planner/parse"
	"tributary/planner/plan"
)

// definition is what a table policy says, with its text parsed.
type definition struct {
	database, name, text string
	statements           []*parse.Statement
}

func readDefinition(p ledger.Policy) (*definition, error) {
	texts := map[string]string{}
	for _, key := range []string{"dbms", "name", "create"} {
		var text string
		if json.Unmarshal(p.Field(key), &text) != nil || text == "" {
			return nil, pgerr.New(pgerr.InvalidTableDefinition, "a table policy needs the key %q, with a string", key)
		}
		texts[key] = text
	}
	d := &definition{database: texts["dbms"], name: texts["name"], text: texts["create"]}
	if len(d.database) > identifier.MaxBytes {
		return nil, pgerr.New(pgerr.NameTooLong, "the name of a database has at most %d bytes", identifier.MaxBytes)
	}
	var err error
	if d.statements, err = parse.Parse(d.text); err != nil {
		return nil, inCreateText(err)
	}
	if len(d.statements) == 0 {
		return nil, pgerr.New(pgerr.InvalidTableDefinition, "the create text of a table policy has no statement")
	}
	for i, s := range d.statements {
		named := s.Node.GetCreateStmt().GetRelation()
		if i > 0 {
			named = s.Node.GetIndexStmt().GetRelation()
		}
		if named == nil {
			return nil, pgerr.New(pgerr.InvalidTableDefinition, "the create text of a table policy is one CREATE TABLE, and then only CREATE INDEX").
				WithDetail("Statement %d is something else.", i+1)
		}
		if named.Relname != d.name {
			return nil, pgerr.New(pgerr.InvalidTableDefinition, "the policy is for table %q, but its create text is for %q", d.name, named.Relname)
		}
	}
	return d, nil
}

// inCreateText says where an error lies. Its position is not one in the command.
func inCreateText(err error) error {
	failure := *pgerr.From(err)
	failure.Position, failure.Where = 0, "the create text of a table policy"
	return &failure
}

// bind gives the table that the text would make, were there none of that name.
func (d *definition) bind(v *ledger.View, now time.Time) (*schema.Table, error) {
	catalog := &replacing{Catalog: v, name: d.name}
	for _, s := range d.statements {
		define, err := bindDefinition(s, catalog, d.database, now)
		switch {
		case err != nil:
			return nil, inCreateText(err)
		case len(define.Notices) > 0: // IF NOT EXISTS, which would leave the text untrue
			return nil, inCreateText(pgerr.New(pgerr.DuplicateTable, "%s", strings.TrimSuffix(define.Notices[0].Message, ", skipping")))
		case define.Create != nil:
			catalog.table = define.Create
		default:
			catalog.table = define.Alter[0]
		}
	}
	return withoutRowIDKey(catalog.table), nil
}

// bindDefinition reads literals in UTC, so that a policy means the same whoever publishes it.
func bindDefinition(s *parse.Statement, catalog bind.Catalog, database string, now time.Time) (*plan.Define, error) {
	moment := now.UnixMicro()
	env := &function.Env{Context: context.Background(), Zone: datetime.UTC, Now: moment, StatementStart: moment}
	bound, err := bind.Bind(s, bind.Context{Catalog: catalog, Database: database, Env: env})
	if err != nil {
		return nil, err
	}
	return bound.Statement.(*plan.Define), nil
}

// withoutRowIDKey makes a key on the serial row_id a plain index. AnyLog's tables all
// declare one, and as a key it would tie each to one cluster and forbid its partitions.
func withoutRowIDKey(t *schema.Table) *schema.Table {
	at := t.Named("row_id")
	if at < 0 || t.Columns[at].Serial == "" {
		return t
	}
	t = t.Clone()
	for i, x := range t.Indexes {
		if len(x.Columns) == 1 && x.Has(t.Columns[at].ID) {
			t.Indexes[i] = schema.Index{Name: x.Name, Columns: x.Columns}
		}
	}
	return t
}

// replacing is a catalog in which one name stands for another table, or for none.
type replacing struct {
	bind.Catalog
	name  string
	table *schema.Table
}

func (r *replacing) Table(database, name string) *schema.Table {
	if name == r.name {
		return r.table
	}
	return r.Catalog.Table(database, name)
}

func (r *replacing) Tables(database string) []*schema.Table {
	tables := slices.DeleteFunc(r.Catalog.Tables(database), func(t *schema.Table) bool { return t.Name == r.name })
	if r.table != nil {
		tables = append(tables, r.table)
	}
	return tables
}
