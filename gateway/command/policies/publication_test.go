package policies

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/gateway/shown"
	"tributary/ledger"
)

// draft publishes to a draft of the ledger.
type draft struct {
	*testing.T
	view *ledger.View
}

// try gives the outcome, or all that the error says.
func (d *draft) try(text string, update bool) string {
	var result outcome
	p, err := readPublication(text)
	if err == nil {
		next := d.view.With(p.changes(update, time.Now(), &result)...)
		if err = next.Err(); err == nil {
			d.view = next
		}
	}
	return said(result, err)
}

func said(result outcome, err error) string {
	if err == nil {
		return string(result)
	}
	e := pgerr.From(err)
	return strings.Join([]string{e.Message, e.Detail, e.Hint}, "\n")
}

func (d *draft) has(got, want string) {
	d.Helper()
	if !strings.Contains(got, want) {
		d.Errorf("got  %s\nwant %s", got, want)
	}
}

func (d *draft) insert(text, want string)  { d.Helper(); d.has(d.try(text, false), want) }
func (d *draft) update(text, want string)  { d.Helper(); d.has(d.try(text, true), want) }
func (d *draft) fields(kind string) string { return string(shown.Policies(d.view, kind)[0].Fields) }

func table(create, more string) string {
	return fmt.Sprintf(`{"table": {"dbms": "mydb", "name": "users", "create": %q%s}}`, create, more)
}

func TestInsertAndUpdate(t *testing.T) {
	d := &draft{t, ledger.Empty().With(ledger.Register(ledger.Node{Name: "n", Roles: []ledger.Role{ledger.Operator}, Cluster: "c"}))}
	d.update(`{"site": {"id": "x"}}`, "there is no policy")
	d.insert(`{"site": {"id": "x", "a": 1, "b": 2}}`, "inserted")
	d.insert(`{"site": {"b": 2, "a": 1, "id": "x", "date": "then"}}`, "unchanged")
	d.insert(`{"site": {"id": "x", "a": 3}}`, "Use blockchain update")
	d.insert(`{"other": {"id": "x"}}`, `that of a "site" policy`)
	d.update(`{"site": {"id": "x", "a": 3}}`, "updated")
	d.has(d.fields("site"), `{"a":3}`)
	d.insert(`{"operator": {"name": "elsewhere"}}`, "inserted")
	d.insert(`{"operator": {"name": "n"}}`, "publishes its own")
	d.update(`{"operator": {"id": "`+d.view.Policies("operator")[0].ID+`"}}`, "publishes its own")
	d.insert(`{"cluster": {"name": "z", "table": []}}`, "register table")
	d.insert(`{"database": {"name": "z"}}`, "CREATE DATABASE")
	d.insert(`{"site": {"a": 1, "a": 2}}`, "twice")
	d.insert(`{"site": {"a": ["\u0000"]}}`, "cannot hold")
	d.insert(`{"config": {"script": ["connect dbms d where type = psql and password = demo"]}}`, "!variable")
	d.insert(`{"config": {"script": ["connect dbms d where type = psql and password = !secret"]}}`, "inserted")
	d.insert(`{"site": {"login": {"db_password": "demo"}}}`, "!variable")
	d.insert(`{"site": {"secretary": "Kim", "password": "$PASSWORD"}}`, "inserted")
}

func TestTablePolicy(t *testing.T) {
	d := &draft{t, ledger.Empty()}
	const users = "CREATE TABLE IF NOT EXISTS users (row_id SERIAL PRIMARY KEY, at TIMESTAMP DEFAULT NOW(), name char(5) CHECK (name > 'a'));CREATE INDEX i ON users(at);"
	for create, want := range map[string]string{
		"create table other (a int)":                            `is for "other"`,
		"create table users (a int); create index on other (a)": `is for "other"`,
		"create table users (a int); drop table t":              "Statement 2",
		"create table users as select 1":                        "Statement 1",
		"create table users (a nothing)":                        "does not exist",
		"create table users (":                                  "syntax error",
		";":                                                     "no statement",
	} {
		d.insert(table(create, ""), want)
	}
	d.insert(strings.Replace(table(users, ""), "mydb", ledger.ResultDatabase, 1), ledger.ResultDatabase)
	if d.view.HasDatabase("mydb") {
		t.Error("a refused policy left its database")
	}
	d.insert(table(users, `, "owner": "ops"`), "inserted")
	d.has(d.fields("table"), `{"dbms":"mydb","name":"users","create":"`+users+`","owner":"ops"}`)
	d.has(d.view.Policies("table")[0].ID, "c5e55bfc1cf20f4312cd27083ee3ae08")
	made := d.view.Table("mydb", "users")
	if rule := (schema.PartitionRule{Column: "at"}); rule.For(made) == nil {
		t.Error("row_id keeps the table from being partitioned")
	}

	const same = "create table users (row_id serial primary key, at timestamp default current_timestamp, name character(5), constraint c check (name>'a')); create index on users (at)"
	d.insert(table(same, `, "owner": "ops"`), "unchanged")
	d.insert(table(same, `, "owner": "dev"`), "Use blockchain update")
	d.insert(table(same, `, "id": "mine"`), "another id")
	d.update(table(same, `, "owner": "dev"`), "updated")
	d.update(table("create table users (row_id serial primary key, name text unique, age int)", ""), `
column at: published timestamp without time zone DEFAULT now(), new none
column name: published character(5), new text
column age: published none, new integer
INDEX (at): only in the published definition
CHECK (name > 'a'::bpchar): only in the published definition
UNIQUE (name): only in the new definition
`)

	altered := made.Clone()
	altered.Checks = nil
	d.view = d.view.With(d.view.PutTable(altered))
	d.has(d.fields("table"), `"owner":"dev","create":"CREATE TABLE users (row_id serial, at timestamp without time zone DEFAULT now(), name character(5)); CREATE INDEX users_pkey`)
}

func TestGeneratedTextDefinesTheSameTable(t *testing.T) {
	d := &draft{t, ledger.Empty()}
	d.insert(table(`create table users ("A b" bigint generated always as identity primary key, "order" numeric(6,2) not null default -1.5,
		tags text[] default '{a}', ok bool default (1 < 2 or false), s smallserial, at timestamptz default '2026-01-01', v varchar(3) default 'it''',
		unique (s, v), check ("order" between 0 and 9 and s in (1, 2))); create unique index on users (at desc nulls last, s nulls first)`, ""), "inserted")
	first := d.view.Table("mydb", "users")
	d.insert(table(shown.Create(first), ""), "unchanged")
	d.view = ledger.Empty()
	d.insert(table(shown.Create(first), ""), "inserted")
	if lines := shown.Differences(first, d.view.Table("mydb", "users")); len(lines) > 0 {
		t.Error(lines)
	}
}

func TestGeneratedTextCanBeInsertedAgain(t *testing.T) {
	d := &draft{t, ledger.Empty()}
	d.insert(table("create table users (v varchar(3) check (v in ('a', 'b')))", ""), "inserted")
	d.insert(table(shown.Create(d.view.Table("mydb", "users")), ""), "unchanged")
}

func TestDroppingHidesNoRows(t *testing.T) {
	d := &draft{t, ledger.Empty().With(ledger.Register(ledger.Node{Name: "n", Roles: []ledger.Role{ledger.Operator}, Cluster: "c"}))}
	d.insert(table("create table users (a int)", ""), "inserted")
	users := d.view.Table("mydb", "users")
	drop := func(kind string, n int, alive ...string) string {
		return said(dropped, dropping{d.view, func(node string) bool { return slices.Contains(alive, node) }}.check(d.view.Policies(kind)[n]))
	}
	d.has(drop("table", 0, "n"), "dropped")
	d.has(drop("table", 0), `Operator "n" is away`)
	d.has(drop("operator", 0), "dropped")
	d.has(drop("operator", 0, "n"), "is running")
	d.has(drop("cluster", 0), "has operators")
	d.has(drop("database", 0), "DROP DATABASE")
	d.view = d.view.With(ledger.Host(users, "c"))
	d.has(drop("table", 0, "n"), "drop network table where name = users and dbms = mydb")
	d.has(drop("cluster", 1, "n"), "drop table users where dbms = mydb")
	d.has(drop("operator", 0), "lie in cluster c")
}
