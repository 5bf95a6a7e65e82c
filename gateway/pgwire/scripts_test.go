package pgwire_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgproto3/v2"

	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
)

var (
	sync  = &pgproto3.Sync{}
	flush = &pgproto3.Flush{}
	done  = &pgproto3.CopyDone{}
)

func query(text string) *pgproto3.Query   { return &pgproto3.Query{String: text} }
func data(text string) *pgproto3.CopyData { return &pgproto3.CopyData{Data: []byte(text)} }
func statement(name string) *pgproto3.Describe {
	return &pgproto3.Describe{ObjectType: 'S', Name: name}
}
func portal(name string) *pgproto3.Describe { return &pgproto3.Describe{ObjectType: 'P', Name: name} }

func parse(name, text string, oids ...uint32) *pgproto3.Parse {
	return &pgproto3.Parse{Name: name, Query: text, ParameterOIDs: oids}
}

func bind(portal, statement string, args ...string) *pgproto3.Bind {
	b := &pgproto3.Bind{DestinationPortal: portal, PreparedStatement: statement}
	for _, arg := range args {
		b.Parameters = append(b.Parameters, []byte(arg))
	}
	return b
}

func formats(b *pgproto3.Bind, params, results []int16) *pgproto3.Bind {
	b.ParameterFormatCodes, b.ResultFormatCodes = params, results
	return b
}

func execute(portal string, limit uint32) *pgproto3.Execute {
	return &pgproto3.Execute{Portal: portal, MaxRows: limit}
}

// run is the three messages that run a text.
func run(text string) step { return step{parse("", text), bind("", ""), execute("", 0)} }

func pipeline(parts ...step) step { return append(slices.Concat(parts...), sync) }

// simple makes a Query of each line.
func simple(lines string) (steps []step) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		steps = append(steps, step{query(strings.TrimSpace(line))})
	}
	return steps
}

const (
	fixture = `drop table if exists t, u; create table t (id int primary key, note varchar(5));
		insert into t values (1, 'one'), (2, 'two'), (3, null)`
	all = "select * from t order by id"
)

// scripts each start from the fixture, and end by reading it.
var scripts = map[string][]step{
	"simple queries": simple(`
		;
		-- ping
		select 1 as a, 'é' b; select from t
		select 'ééé', nothing from t
		select 'é'; selec
		select 1; select 'é', nothing; select 3
		select $1
		update t set note = 'x' where id > 1
		delete from t where id = 9
		insert into t values (4, 'four') returning note
		drop table if exists nothing
		create table u as select id from t
		truncate u`),
	"implicit transactions": simple(`
		insert into t values (4); insert into t values (1)
		insert into t values (5); commit; insert into t values (6); insert into t values (1)
		insert into t values (7); rollback; insert into t values (8)
		insert into t values (9); begin; insert into t values (10)
		rollback
		select 1; savepoint s
		select 1; create database nothing
		commit and chain`),
	"blocks": simple(`
		begin
		begin
		insert into t values (4)
		select count(*) from t
		insert into t values (4)
		select 1
		;
		commit
		commit
		start transaction read only
		delete from t
		rollback and chain
		show transaction_read_only
		create table u (a int)
		end
		begin; update t set id = id + 10; delete from t where id = 11; commit`),
	"savepoints": simple(`
		begin; savepoint a; insert into t values (4); savepoint b; insert into t values (5)
		insert into t values (1)
		release b
		rollback to b
		select count(*) from t
		savepoint b; delete from t; rollback to b; release b; rollback to b
		rollback to nothing
		rollback to a
		insert into t values (6); commit`),
	"definitions in transactions": simple(`
		begin; create table u (a int); insert into u values (1); select * from u
		rollback
		select * from u
		begin; create table u (a int); insert into u values (1); savepoint s; drop table u; rollback to s
		alter table u add column b int default 7; insert into u values (1, 2); commit
		select * from u order by b
		create unique index on u (a)
		insert into u values (1, 3)
		begin; drop table t; rollback`),
	"settings": simple(`
		set time zone 'Asia/Tokyo'; show timezone; select timestamptz '2024-01-01 00:00Z'
		begin; set application_name = 'kept'; set local timezone = 'UTC'
		savepoint s; set application_name = 'lost'
		select nothing
		rollback to s
		commit
		set application_name = 'lost'; select nothing
		set local statement_timeout = 5000
		show statement_timeout
		set search_path = "$user", public, "Other"; show search_path
		set application_name = a, b
		show nothing
		set app.tenant = 7; select current_setting('app.tenant')
		begin; set default_transaction_read_only = on; insert into t values (4); commit
		insert into t values (5)
		reset all
		set client_min_messages = warning; drop table if exists nothing
		discard all`),
	"cursors": simple(`
		declare c cursor for select 1
		begin; declare c cursor for select id from t order by id; declare h cursor with hold for select id from t order by id
		fetch 2 from c; insert into t values (4); fetch all c; fetch c; fetch h
		declare s scroll cursor for select id from t order by id
		fetch last s; fetch backward 2 s; fetch 0 s; fetch relative -5 s; fetch next s; move absolute 3 s; move 0 s
		fetch absolute -2 s; move all s; fetch prior s; fetch backward all s; fetch absolute 9 s; fetch relative -2 s
		declare b binary cursor for select 1; fetch b; close b; commit
		fetch c
		begin; declare h cursor for select 1
		rollback
		fetch all h; close all
		close h`),
	"prepared statements share their names": slices.Concat(simple(`
		prepare p (int) as select note from t where id = $1
		execute p (1 + 1)
		prepare p as select 1
		prepare q as select 'é', nothing`), []step{
		{statement("p"), bind("", "p", "1"), execute("", 0), parse("w", "insert into t values ($1)"), sync},
		{parse("", "execute p (1)"), bind("", ""), portal(""), execute("", 0), sync},
		{query("execute w (7); deallocate w")},
		{bind("", "w", "8"), sync},
		{query("deallocate all; execute p (1)")},
	}),
	"parameters and formats": {
		{parse("", "select $1::int8 + id, $2, note from t where id = $3", 0, 25), statement(""), sync},
		{formats(bind("", "", "\x00\x00\x00\x00\x00\x00\x00\x05", "", "2"), []int16{1, 0, 0}, []int16{1, 1, 0}), portal(""), execute("", 0), sync},
		{&pgproto3.Bind{Parameters: [][]byte{nil, nil, []byte("3")}, ResultFormatCodes: []int16{1}}, execute("", 0), sync},
		{bind("", "", "1"), sync},
		{bind("", "", "x", "", "1"), sync},
		{formats(bind("", "", "1", "", "1"), []int16{0, 0}, nil), sync},
		{formats(bind("", "", "1", "", "1"), nil, []int16{0, 0}), sync},
		{parse("", ""), statement(""), bind("", ""), portal(""), execute("", 0), sync},
		{parse("", "select 1; select 2"), sync},
		{parse("", "delete from t where false"), statement(""), bind("", ""), execute("", 0), execute("", 0), sync},
		{&pgproto3.Close{ObjectType: 'S', Name: "no"}, &pgproto3.Close{ObjectType: 'P', Name: "no"}, execute("no", 0), sync},
	},
	"suspended portals": {
		{parse("s", all), bind("p", "s"), execute("p", 2), flush},
		{execute("p", 1), flush},
		{execute("p", 1), execute("p", 1), sync},
		{execute("p", 1), sync},
		{query("begin; insert into t values (4)")},
		{bind("p", "s"), bind("q", "s"), execute("p", 1), execute("q", 2), sync},
		{query("delete from t where id = 3; fetch 2 from p")},
		{execute("q", 0), bind("q", "s"), sync},
		{execute("p", 0), sync},
		{query("rollback")},
		{parse("", "delete from t where id = 1 returning id"), bind("", ""), execute("", 1), sync},
	},
	"pipelines": {
		pipeline(run("insert into t values (4)"), run("insert into t values (1)"), run("insert into t values (5)"), step{query("select 1")}),
		pipeline(run("insert into t values (6)"), run("select count(*) from t")),
		append(run("insert into t values (7)"), flush),
		append(run("select nothing"), flush),
		{sync},
		pipeline(run("begin"), run("insert into t values (8)"), run("savepoint s"), run("selec")),
		pipeline(run("select 1")),
		pipeline(run("rollback to s"), run("commit")),
	},
	"a pool cleans a connection": simple(`
		set application_name = 'used'; prepare p as select 1; declare h cursor with hold for select 1
		select pg_advisory_unlock_all(); close all; unlisten *; reset all
		fetch h
		set session authorization default; reset session authorization; reset role; set role none; discard temp; discard sequences; discard plans; execute p
		begin; discard all
		rollback
		discard all
		execute p`),
	"probes fail cleanly": simple(`
		select top 1 * from t
		select * from t limit 0
		select * from (select 1 as a) "probe" where 0 = 1
		drop table "#probe"
		select {fn now()}`),
	"statements and cursors are listed": slices.Concat([]step{
		{parse("wire", "select $1::text, $2 + 1.5"), parse("none", ""), parse("", "select 2"), sync},
		{query("begin")},
		{bind("p", "wire", "a", "1"), sync},
	}, simple(`
		prepare q (int) as select $1
		execute q (1); execute q (2)
		select name, statement, parameter_types, from_sql, prepare_time <= clock_timestamp() from pg_prepared_statements order by 1
		select custom_plans from pg_prepared_statements where from_sql
		declare h binary no scroll cursor with hold for select 1
		declare s scroll cursor for select 2
		select name, statement, is_holdable, is_binary, is_scrollable, creation_time >= now() from pg_cursors order by 1
		commit; deallocate wire
		select name from pg_cursors union all select name from pg_prepared_statements order by 1`)),
	"held cursors": slices.Concat(simple(`
		declare h scroll cursor with hold for select id from t order by id
		delete from t where id = 2; fetch 2 h
		begin; fetch h; select 1 / 0
		fetch h
		rollback; fetch first h
		begin; declare lost cursor with hold for select 1; rollback; fetch lost
		begin; savepoint s; declare lost cursor with hold for select 1; rollback to s; commit; fetch lost
		begin; insert into t values (5); declare bad cursor with hold for select 1 / (n - 50000) from generate_series(1, 50000) n; commit
		fetch bad`), []step{
		{parse("", "fetch 1 from h"), statement(""), formats(bind("", ""), nil, []int16{1}), execute("", 0), portal("h"), execute("h", 1), sync},
		{parse("", "declare c cursor with hold for select note from t where id = $1"), bind("", "", "1"), execute("", 0), sync},
		{query("fetch all c")},
	}),
	"aborted transactions": {
		{parse("s", all), parse("end", "commit"), parse("nothing", ""), parse("w", "delete from t"), sync},
		{query("begin")},
		{bind("p", "s"), execute("p", 1), sync},
		{query("select 1 / 0")},
		{parse("", "select 1"), sync},
		{bind("", "s"), sync},
		{statement("s"), sync},
		{statement("w"), sync},
		{statement("end"), sync},
		{portal("p"), sync},
		{execute("p", 1), sync},
		{&pgproto3.Close{ObjectType: 'P', Name: "p"}, sync},
		{query("show timezone")},
		{query("deallocate s")},
		{bind("", "end"), execute("", 0), bind("", "s"), execute("", 0), sync},
	},
	"timeouts": {
		{query("set statement_timeout = '1min'; begin; insert into t values (4); savepoint s; set local statement_timeout = 50")},
		{query("select from pg_sleep(60)")},
		{query("rollback to s; show statement_timeout; commit")},
		pipeline(run("insert into t values (5)"), run("set local statement_timeout = 50"), run("select pg_sleep(60)"), run("select 1")),
		{query("set statement_timeout = -1")},
		{query("set statement_timeout = 'soon'")},
		{query("reset statement_timeout; show statement_timeout")},
	},
	"changed definitions": {
		{parse("star", all), parse("id", "select id from t order by id"), sync},
		{query("alter table t add column extra int")},
		{bind("", "id"), execute("", 0), sync},
		{bind("", "star"), execute("", 0), sync},
		{query("alter table t drop column extra")},
		{bind("", "star"), execute("", 0), sync},
	},
	"copy": {
		{query("copy t from stdin")}, {data("4\tfo"), data(""), flush, data("ur\n5\t\\N\n"), done},
		{query("copy t from stdin (format csv, header)")}, {data("id,note\n6,a\nseven,b\n"), data("8,c\n"), done},
		{query("copy t from stdin")}, {data("9\ta\n1\tagain\n"), done},
		{query("copy t from stdin")}, {data("10\ta\n"), &pgproto3.CopyFail{Message: "no"}},
		pipeline(run("copy t (id) from stdin")), {data("11\n"), done, sync},
		{query("begin; copy t from stdin; rollback")}, {data("12\ta\n"), done},
		{query("copy (" + all + ") to stdout (format csv, header)")},
		{query("copy (" + all + ") to stdout (format binary)")},
	},
}

func TestRepliesAreThoseOfPostgreSQL(t *testing.T) {
	gateway, _ := nodetest.Network(t, "a")
	reference := pgtest.NewDatabase(t)
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			ours, theirs := connect(t, nodetest.URL(gateway, "postgres")), connect(t, reference)
			for i, messages := range slices.Concat([]step{{query(fixture)}}, script, []step{{query(all)}}) {
				got, want := ours.exchange(messages), theirs.exchange(messages)
				// Which tables the fixture finds depends on the scripts before.
				if i == 0 {
					got, want = got[len(got)-3:], want[len(want)-3:]
				}
				if !slices.Equal(got, want) {
					t.Errorf("step %d, from %+v:\n got %q\nwant %q", i, messages[0], got, want)
				}
			}
		})
	}
}
