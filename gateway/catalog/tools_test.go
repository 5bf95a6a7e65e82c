package catalog_test

import "testing"

// toolQueries have the shapes of those with which tools that cannot be run here browse a database.
var toolQueries = map[string][]struct{ sql, without string }{
	"DBeaver": {
		{"select current_schema(), session_user = current_user as same", ""},
		{"select db.oid, db.* from pg_catalog.pg_database db where datallowconn and not datistemplate and db.datname = current_database()",
			"oid datname datfrozenxid datminmxid datcollate datctype datcollversion"},
		{"select name, setting from pg_catalog.pg_settings where name = 'standard_conforming_strings'", ""},
		{"select string_agg(word, ',' order by word) from pg_catalog.pg_get_keywords() where word <> all ('{a,abort,absolute}'::text[])", ""},
		{`select n.oid, n.*, d.description from pg_catalog.pg_namespace n left outer join pg_catalog.pg_description d
			on d.objoid = n.oid and d.objsubid = 0 and d.classoid = 'pg_namespace'::regclass where nspname = 'public' order by nspname`, "nspowner nspacl description"},
		{`select t.oid, t.*, c.relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) as base from pg_catalog.pg_type t
			left outer join pg_catalog.pg_type et on et.oid = t.typelem left outer join pg_catalog.pg_class c on c.oid = t.typrelid
			where t.typname in ('int4', '_text', 'jsonb') and (c.relkind is null or c.relkind = 'c') and (et.typcategory is null or et.typcategory <> 'C')`, ""},
		{`select c.oid, c.*, d.description, pg_catalog.pg_get_expr(c.relpartbound, c.oid) as bound, pg_catalog.pg_get_partkeydef(c.oid) as key
			from pg_catalog.pg_class c left outer join pg_catalog.pg_description d on d.objoid = c.oid and d.objsubid = 0 and d.classoid = 'pg_class'::regclass
			where c.relnamespace = 2200 and c.relkind not in ('i', 'I', 'c')`, "oid reltype relfilenode relpages reltuples reltoastrelid relfrozenxid relminmxid"},
		{`select c.relname, pg_catalog.pg_total_relation_size(c.oid) >= pg_catalog.pg_relation_size(c.oid) as sound, pg_size_pretty(pg_relation_size(c.oid))
			from pg_class c where c.relnamespace = 2200 and relkind in ('r', 'v')`, ""},
		{`select c.relname, a.*, pg_catalog.pg_get_expr(ad.adbin, ad.adrelid, true) as def, dsc.description, dep.objid::regclass as sequence
			from pg_catalog.pg_attribute a inner join pg_catalog.pg_class c on a.attrelid = c.oid
			left outer join pg_catalog.pg_attrdef ad on a.attrelid = ad.adrelid and a.attnum = ad.adnum
			left outer join pg_catalog.pg_description dsc on c.oid = dsc.objoid and a.attnum = dsc.objsubid
			left outer join pg_depend dep on dep.refobjid = a.attrelid and dep.deptype = 'i' and dep.refobjsubid = a.attnum and dep.classid = dep.refclassid
			where not a.attisdropped and a.attnum > 0 and c.relkind not in ('i', 'I', 'c') and c.oid = '"Every Type"'::regclass order by a.attnum`, "attrelid"},
		{`select c.oid, c.*, t.relname, rt.relnamespace as other, case when c.contype = 'c' then "substring"(pg_get_constraintdef(c.oid), 7) else null end as source
			from pg_catalog.pg_constraint c inner join pg_catalog.pg_class t on t.oid = c.conrelid left outer join pg_catalog.pg_class rt on rt.oid = c.confrelid
			where t.relname = 'users' order by c.oid`, "oid conrelid conindid conbin"},
		{`select i.*, i.indkey as keys, c.relname, c.relam, tc.relname as tab, pg_catalog.pg_get_expr(i.indpred, i.indrelid) as pred,
			pg_catalog.pg_relation_size(i.indexrelid) >= 0 as sized from pg_catalog.pg_index i inner join pg_catalog.pg_class c on c.oid = i.indexrelid
			inner join pg_catalog.pg_class tc on tc.oid = i.indrelid where tc.relname = 'users' order by tab, c.relname`, "indexrelid indrelid"},
		{"select count(*) from pg_catalog.pg_proc p left outer join pg_catalog.pg_description d on d.objoid = p.oid where p.pronamespace = 2200", ""},
		{"select sa.state, sa.backend_type, sa.datname = current_database() as here from pg_catalog.pg_stat_activity sa where pid = pg_backend_pid()", ""},
	},
	"Metabase": {
		{"select true as \"_\" from \"public\".\"users\" where 1 <> 1 limit 0", ""},
		{`with relations as (select schemaname, tablename from pg_catalog.pg_tables union select schemaname, viewname from pg_catalog.pg_views
				union select schemaname, matviewname from pg_catalog.pg_matviews)
			select null as role, t.*, pg_catalog.has_any_column_privilege(current_user, '"' || replace(t.schemaname, '"', '""') || '"."' || t.tablename || '"', 'update') as u,
				pg_catalog.has_table_privilege(current_user, concat('"', t.schemaname, '"."', t.tablename, '"'), 'delete') as d
			from relations t where t.schemaname !~ '^pg_' and t.schemaname <> 'information_schema' and pg_catalog.has_schema_privilege(current_user, t.schemaname, 'usage')`, ""},
		{`select n.nspname, c.relname, case c.relkind when 'r' then 'TABLE' when 'v' then 'VIEW' else null end, d.description, nullif(stat.n_live_tup, 0) as estimate
			from pg_catalog.pg_class c inner join pg_catalog.pg_namespace n on c.relnamespace = n.oid
			left join pg_catalog.pg_description d on c.oid = d.objoid and d.objsubid = 0 and d.classoid = 'pg_class'::regclass
			left join pg_stat_user_tables stat on n.nspname = stat.schemaname and c.relname = stat.relname
			where n.nspname !~ '^information_schema|catalog_history|pg_' and c.relkind in ('r', 'p', 'v', 'f', 'm') order by 3, 1, 2`, ""},
		{`select c.column_name, c.udt_name, c.ordinal_position - 1 as position, c.table_name, pk.column_name is not null as pk,
				col_description(cast(cast(format('%I.%I', cast(c.table_schema as text), cast(c.table_name as text)) as regclass) as oid), c.ordinal_position) as comment,
				(column_default is null or lower(column_default) = 'null') and is_nullable = 'NO' and not (column_default like '%nextval(%' or is_identity <> 'NO') as required
			from information_schema.columns c left join (select tc.table_schema, tc.table_name, kc.column_name from information_schema.table_constraints tc
				inner join information_schema.key_column_usage kc using (constraint_name, table_schema, table_name) where tc.constraint_type = 'PRIMARY KEY') pk
				on c.table_schema = pk.table_schema and c.table_name = pk.table_name and c.column_name = pk.column_name
			where c.table_schema !~ '^information_schema|pg_' and c.table_schema in ('public')`, ""},
		{`select count(*) from pg_constraint c join pg_attribute a on a.attrelid = c.conrelid and a.attnum = any (c.conkey)
			join pg_attribute f on f.attrelid = c.confrelid and f.attnum = any (c.confkey) where c.contype = 'f'::char`, ""},
		{"select count(*) from pg_type t left join pg_catalog.pg_namespace n on n.oid = t.typnamespace where t.oid in (select distinct enumtypid from pg_enum e)", ""},
	},
	"Power BI": {
		{`select ns.nspname, t.oid, t.typname, t.typtype, t.typnotnull, t.element from (
				select typ.oid, typ.typnamespace, typ.typname, typ.typnotnull, cls.relkind, case when proc.proname = 'array_recv' then 'a' else typ.typtype end as typtype,
					case when proc.proname = 'array_recv' then typ.typelem when typ.typtype = 'r' then rngsubtype when typ.typtype = 'd' then typ.typbasetype end as element
				from pg_type as typ left join pg_class as cls on cls.oid = typ.typrelid join pg_proc as proc on proc.oid = typ.typreceive
				left join pg_range on pg_range.rngtypid = typ.oid) as t join pg_namespace as ns on ns.oid = t.typnamespace
			where (t.typtype in ('b', 'r', 'e', 'd', 'a') or t.typtype = 'p' and t.typname in ('record', 'void'))
				and ltrim(t.typname, '_') in ('bool', 'int4', 'numeric', 'text', 'timestamptz', 'uuid', 'jsonb', 'record', 'void')
			order by case when t.typtype in ('b', 'e', 'p') then 0 else 1 end`, ""},
		{"select count(*) from pg_enum join pg_type on pg_type.oid = enumtypid", ""},
		{"select character_set_name from INFORMATION_SCHEMA.character_sets", ""},
		{"select TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE from INFORMATION_SCHEMA.tables where TABLE_SCHEMA not in ('information_schema', 'pg_catalog') order by 1, 2", ""},
		{`select COLUMN_NAME, ORDINAL_POSITION, IS_NULLABLE, case when data_type like '%unsigned%' then DATA_TYPE || ' unsigned' else DATA_TYPE end as DATA_TYPE
			from INFORMATION_SCHEMA.columns where TABLE_SCHEMA = 'public' and TABLE_NAME = 'users' order by TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION`, ""},
		{`select count(*) from (select distinct constraint_catalog, constraint_schema, unique_constraint_schema, constraint_name, unique_constraint_name
			from INFORMATION_SCHEMA.referential_constraints) r inner join INFORMATION_SCHEMA.key_column_usage k on r.constraint_name = k.constraint_name`, ""},
		{`select i.CONSTRAINT_SCHEMA || '_' || i.CONSTRAINT_NAME as INDEX_NAME, k.COLUMN_NAME, k.ORDINAL_POSITION, case when i.CONSTRAINT_TYPE = 'PRIMARY KEY' then 'Y' else 'N' end
			from INFORMATION_SCHEMA.table_constraints i inner join INFORMATION_SCHEMA.key_column_usage k on i.CONSTRAINT_NAME = k.CONSTRAINT_NAME and i.TABLE_NAME = k.TABLE_NAME
			where i.TABLE_SCHEMA = 'public' and i.CONSTRAINT_TYPE in ('PRIMARY KEY', 'UNIQUE') order by i.CONSTRAINT_SCHEMA || '_' || i.CONSTRAINT_NAME, k.ORDINAL_POSITION`, ""},
		{`select count(*) from information_schema.routines r left join information_schema.parameters p using (specific_schema, specific_name)
			where r.routine_schema not in ('information_schema', 'pg_catalog')`, ""},
	},
}

func TestToolsBrowseAsInPostgres(t *testing.T) {
	s := newSample(t)
	for tool, queries := range toolQueries {
		for _, q := range queries {
			t.Run(tool, func(t *testing.T) {
				got, want := ask(t, s.ours, q.sql), ask(t, s.postgres, q.sql)
				if len(got.Rows) > 0 || len(want.Rows) > 0 {
					compare(t, q.sql, lines(got, q.without), lines(want, q.without))
				}
				compare(t, q.sql, columns(got), columns(want))
			})
		}
	}
}
