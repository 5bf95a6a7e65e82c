package catalog_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"tributary/gateway/computed"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

// sample has the sample schema on PostgreSQL, and on a network that is reached through two nodes.
type sample struct{ postgres, ours, operator *pgconn.PgConn }

func newSample(t *testing.T) sample {
	script, err := os.ReadFile("testdata/schema.sql")
	if err != nil {
		t.Fatal(err)
	}
	query, operators := nodetest.Network(t, "a")
	s := sample{postgres: pgtest.Connect(t, pgtest.NewDatabase(t)),
		ours: pgtest.Connect(t, nodetest.URL(query, "postgres")), operator: pgtest.Connect(t, nodetest.URL(operators["a"], "postgres"))}
	for _, conn := range []*pgconn.PgConn{s.postgres, s.ours} {
		for statement := range strings.SplitSeq(strings.TrimSuffix(string(script), ";\n"), ";\n") {
			ask(t, conn, statement)
		}
	}
	return s
}

func ask(t *testing.T, conn *pgconn.PgConn, sql string) *pgconn.Result {
	t.Helper()
	reader := conn.ExecParams(t.Context(), sql, nil, nil, nil, nil)
	fields := slices.Clone(reader.FieldDescriptions())
	result := reader.Read()
	if result.FieldDescriptions = fields; result.Err != nil {
		t.Fatalf("%s: %v", sql, result.Err)
	}
	return result
}

// lines prints a result's rows in sorted order, without some columns, and without those about the schema that PostgreSQL lacks.
func lines(result *pgconn.Result, without string) (list []string) {
	for _, row := range result.Rows {
		if slices.ContainsFunc(row, func(cell []byte) bool { return string(cell) == computed.ViewSchema }) {
			continue
		}
		var cells []string
		for i, field := range result.FieldDescriptions {
			if row[i] != nil && !slices.Contains(strings.Fields(without), field.Name) {
				cells = append(cells, fmt.Sprintf("%s=%s", field.Name, row[i]))
			}
		}
		list = append(list, strings.Join(cells, " "))
	}
	return slices.Sorted(slices.Values(list))
}

// columns prints a result's names and types.
func columns(result *pgconn.Result) (list []string) {
	for _, f := range result.FieldDescriptions {
		if f.DataTypeOID == pgtype.InetOID { // there is no such type here
			f.DataTypeOID = pgtype.TextOID
		}
		list = append(list, fmt.Sprint(f.Name, " ", f.DataTypeOID, f.DataTypeSize, f.TypeModifier))
	}
	return list
}

func compare(t *testing.T, what string, got, want []string) {
	t.Helper()
	if len(want) == 0 || !slices.Equal(got, want) {
		only := func(a, b []string) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) }), "\n")
		}
		t.Errorf("%s: got %d lines, want %d\nunexpected:\n%s\nmissing:\n%s", what, len(got), len(want), only(got, want), only(want, got))
	}
}

func TestColumnsArePostgres(t *testing.T) {
	s := newSample(t)
	relations := ask(t, s.ours, "select oid::regclass::text, relkind from pg_class where relnamespace not in ('public'::regnamespace, 'tributary'::regnamespace)").Rows
	if len(relations) == 0 {
		t.Fatal("pg_class lists no system relation")
	}
	for _, relation := range relations {
		all := fmt.Sprintf("select * from %s", relation[0])
		compare(t, string(relation[0]), columns(ask(t, s.ours, all)), columns(ask(t, s.postgres, all)))
	}
}

const (
	inSample = " in (select oid from pg_class where relnamespace = 'public'::regnamespace)"
	catalogs = "table_catalog constraint_catalog udt_catalog"
)

// comparisons are queries, with the columns that depend on the installation or on storage.
var comparisons = []struct{ sql, without string }{
	{"select *, reltype::regtype as t from pg_class where oid" + inSample, "oid reltype relfilenode relpages reltuples reltoastrelid relfrozenxid relminmxid"},
	{"select *, attrelid::regclass as r, format_type(atttypid, atttypmod) from pg_attribute where attnum > 0 and attrelid" + inSample +
		" and attrelid <> 'renamed'::regclass", "attrelid"},
	{"select adrelid::regclass, adnum, pg_get_expr(adbin, adrelid), pg_get_expr(adbin, adrelid, true) from pg_attrdef", ""},
	{"select *, indrelid::regclass as r, pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 2, true)" +
		" from pg_index where indrelid" + inSample, "indexrelid indrelid"},
	{"select *, conindid::regclass as i, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true), pg_get_expr(conbin, conrelid)" +
		" from pg_constraint where conrelid" + inSample, "oid conrelid conindid conbin"},
	{"select *, seqrelid::regclass as s from pg_sequence", "seqrelid"},
	{"select *, typrelid::regclass as r, typelem::regtype as e, typarray::regtype as a from pg_type where typnamespace = 2200", "oid typrelid typelem typarray"},
	{"select * from pg_tables where schemaname = 'public'", "tableowner"},
	{"select * from pg_views where schemaname = 'public'", "viewowner definition"},
	{"select * from pg_indexes where schemaname = 'public'", ""},
	{"select * from pg_am where amname in ('heap', 'btree')", ""},
	{"select * from pg_collation where oid < 1000", ""},
	{"select * from pg_tablespace", ""},
	{"select * from pg_roles where oid = 10", "rolname"},
	{"select * from pg_user", "usename"},
	{"select * from pg_timezone_names where name in ('UTC', 'Europe/Berlin', 'Australia/Sydney', 'Asia/Kolkata')", ""},
	{"select * from pg_get_keywords()", ""},
	{"select n, pg_encoding_to_char(n) from generate_series(-1, 43) n", ""},
	{"select * from information_schema.schemata where schema_name <> 'pg_toast'", "catalog_name schema_owner"},
	{"select * from information_schema.tables where table_schema = 'public' and table_type <> 'VIEW'", catalogs},
	{"select * from information_schema.columns where table_schema = 'public' and table_name <> 'scores'", catalogs},
	{"select * from information_schema.columns where table_name = 'scores'", catalogs + " is_updatable"},
	{"select * from information_schema.views where table_schema = 'public'", catalogs + " view_definition is_updatable is_insertable_into"},
	{"select *, case when constraint_name not like '%null' then constraint_name end as c from information_schema.table_constraints" +
		" where table_schema = 'public'", catalogs + " constraint_name"},
	{"select * from information_schema.check_constraints where constraint_schema = 'public'", catalogs + " constraint_name"},
	{"select * from information_schema.key_column_usage where table_schema = 'public'", catalogs},
	{"select * from information_schema.constraint_column_usage where table_schema = 'public'", catalogs},
	{"select * from information_schema.sequences", "sequence_catalog"},
	{"select *, grantee = user as own from information_schema.table_privileges where table_schema = 'public'", catalogs + " grantor grantee"},
	{"select * from information_schema.role_table_grants where table_name = 'users'", catalogs + " grantor grantee"},
	{"select * from information_schema.column_privileges where table_schema = 'public'", catalogs + " grantor grantee"},
	{"select * from information_schema.role_column_grants where table_name = 'users'", catalogs + " grantor grantee"},
	{"select * from information_schema.routines r left join information_schema.parameters using (specific_name)" +
		" where routine_name in ('initcap', 'bool_and', 'row_number', 'make_date', 'string_to_array', 'cardinality', 'pg_table_size')",
		catalogs + " specific_catalog routine_catalog type_udt_catalog specific_name routine_definition"},
}

// subsets are queries of which PostgreSQL has more rows. Each of ours must be among them.
var subsets = []string{
	"select * from pg_type where typnamespace = 11 and oid < 10000",
	"select * from pg_opclass",
	"select oid, proname from pg_proc where oid < 10000",
	"select oid, relname, relkind, relnatts from pg_class where relnamespace = 11",
}

func TestRowsArePostgres(t *testing.T) {
	s := newSample(t)
	for _, c := range comparisons {
		compare(t, c.sql, lines(ask(t, s.ours, c.sql), c.without), lines(ask(t, s.postgres, c.sql), c.without))
	}
	for _, sql := range subsets {
		got, all := lines(ask(t, s.ours, sql), ""), lines(ask(t, s.postgres, sql), "")
		compare(t, sql, got, slices.DeleteFunc(all, func(line string) bool { return !slices.Contains(got, line) }))
	}
}

func TestOIDsAreStable(t *testing.T) {
	s := newSample(t)
	const all = "select oid from pg_class union all select oid from pg_type union all select oid from pg_constraint " +
		"union all select oid from pg_attrdef union all select oid from pg_proc union all select oid from pg_database"
	before := lines(ask(t, s.ours, all), "")
	compare(t, "distinct OIDs", slices.Compact(slices.Clone(before)), before)
	compare(t, "another node's OIDs", lines(ask(t, s.operator, all), ""), before)
	ask(t, s.ours, "alter table users rename to people")
	ask(t, s.ours, "alter table people rename column role to part")
	compare(t, "OIDs after renaming", lines(ask(t, s.operator, all), ""), before)
}
