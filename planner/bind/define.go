package bind

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/planner/plan"
)

// definition binds a statement that changes the schema, and gives nil for any other.
func (b *binder) definition(node *pg.Node) plan.Statement {
	switch n := node.Node.(type) {
	case *pg.Node_CreatedbStmt:
		return createDatabase(n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		return &plan.DropDatabase{Name: n.DropdbStmt.Dbname, IfExists: n.DropdbStmt.MissingOk, Force: len(n.DropdbStmt.Options) > 0}
	case *pg.Node_CreateStmt:
		return b.createTable(n.CreateStmt)
	case *pg.Node_CreateTableAsStmt:
		c := n.CreateTableAsStmt
		if c.Objtype != pg.ObjectType_OBJECT_TABLE || c.Query.GetSelectStmt() == nil {
			unsupported(nowhere, "CREATE %s AS of this kind", objectName(c.Objtype))
		}
		return b.createTableAs(c.Into, c.Query.GetSelectStmt(), c.IfNotExists)
	case *pg.Node_IndexStmt:
		return b.createIndex(n.IndexStmt)
	case *pg.Node_ViewStmt:
		return b.createView(n.ViewStmt)
	case *pg.Node_AlterTableStmt:
		return b.alterTable(n.AlterTableStmt)
	case *pg.Node_RenameStmt:
		return b.rename(n.RenameStmt)
	case *pg.Node_DropStmt:
		return b.drop(n.DropStmt)
	}
	return nil
}

func objectName(kind pg.ObjectType) string {
	if kind == pg.ObjectType_OBJECT_MATVIEW {
		return "MATERIALIZED VIEW"
	}
	return enumWords(kind.String())
}

var databaseOptions = strings.Fields(`owner template encoding strategy locale lc_collate lc_ctype icu_locale locale_provider
	collation_version tablespace allow_connections connection_limit is_template oid`)

func createDatabase(n *pg.CreatedbStmt) plan.Statement {
	for _, option := range options(n.Options) {
		word, _ := wordOf(option.Arg)
		switch name := option.Defname; {
		case !slices.Contains(databaseOptions, name):
			fail(option.Location, pgerr.SyntaxError, `option "%s" not recognized`, name)
		case option.Arg == nil: // DEFAULT
		case name == "encoding":
			checkUTF8(option)
		case name == "template" && (word == "template0" || word == "template1"):
		case (name == "locale" || strings.HasPrefix(name, "lc_")) && slices.Contains(codePointCollations, word):
		default:
			unsupported(option.Location, "CREATE DATABASE with %s %q", strings.ToUpper(name), word)
		}
	}
	return &plan.CreateDatabase{Name: n.Dbname}
}

// skip notes that IF EXISTS or IF NOT EXISTS has spared a statement an error, or else raises it.
func skip(d *plan.Define, spared bool, err *pgerr.Error) {
	if !spared {
		raise(nowhere, err)
	}
	notice := *err
	if notice.Message += ", skipping"; err.Code != pgerr.DuplicateTable && err.Code != pgerr.DuplicateColumn {
		notice.Code = pgerr.SuccessfulCompletion
	}
	d.Notices = append(d.Notices, &notice)
}

// checkNewRelation checks where a new table or view is to be.
func (b *binder) checkNewRelation(n *pg.RangeVar) {
	b.checkDatabase(n.Catalogname, writtenName(n), n.Location)
	if n.Schemaname != "" && n.Schemaname != publicSchema {
		checkSchema(n.Schemaname, n.Location)
		fail(nowhere, pgerr.InsufficientPrivilege, `permission denied to create "%s"`, writtenName(n))
	}
	if n.Relpersistence == "t" {
		unsupported(n.Location, "a temporary relation")
	}
}

// nameTaken reports whether a table, a view or an index has a name. Draft stands for the table of its name.
func (b *binder) nameTaken(name string, draft *schema.Table) bool {
	tables := b.Catalog.Tables(b.Database)
	if draft != nil {
		tables = append(slices.DeleteFunc(slices.Clone(tables), func(t *schema.Table) bool { return t.Name == draft.Name }), draft)
	}
	return b.Catalog.View(b.Database, name) != nil || slices.ContainsFunc(tables, func(t *schema.Table) bool {
		return t.Name == name || indexNamed(t, name) >= 0
	})
}

func indexNamed(t *schema.Table, name string) int {
	return slices.IndexFunc(t.Indexes, func(x schema.Index) bool { return x.Name == name })
}

func alreadyExists(name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, name)
}

// freeName makes up a name as PostgreSQL does: table_columns_label, cut to fit, and numbered until it is not taken.
func freeName(table string, columns []string, label string, taken func(string) bool) string {
	for n := 0; ; n++ {
		first, second, suffix := table, strings.Join(columns, "_"), "_"+label
		if n > 0 {
			suffix += strconv.Itoa(n)
		}
		if second != "" {
			second = "_" + second
		}
		for len(first)+len(second)+len(suffix) > identifier.MaxBytes {
			longer := &second
			if len(first) >= len(second) {
				longer = &first
			}
			_, size := utf8.DecodeLastRuneInString(*longer)
			*longer = (*longer)[:len(*longer)-size]
		}
		if name := first + second + suffix; !taken(name) {
			return name
		}
	}
}
