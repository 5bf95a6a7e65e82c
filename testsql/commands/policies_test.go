package commands

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/testsql/network"
)

const (
	usersID     = "c5e55bfc1cf20f4312cd27083ee3ae08"
	usersCreate = "CREATE TABLE IF NOT EXISTS users (row_id SERIAL PRIMARY KEY, insert_timestamp TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, " +
		"tsd_name CHAR(3), tsd_id INT, seen TIMESTAMP DEFAULT NOW(), username char(5), password char(7), UNIQUE (username));" +
		"CREATE INDEX users_tsd_index ON users(tsd_name, tsd_id);"
)

func insertUsers(create string) string {
	return fmt.Sprintf(`blockchain insert where policy={"table": {"dbms": "mydb", "name": "users", "create": %q}} and local=true and master=!ledger_conn`, create)
}

func (s *site) cell(text string) string {
	s.t.Helper()
	return s.Must(text).Lines(true)[0]
}

func TestPoliciesOfANetwork(t *testing.T) {
	t.Parallel()
	p := startPlant(t)
	q := p.query

	q.Must(`city = "San Jose"`)
	q.Must(`site = {"site": {"id": "north", "city": !city, "lines": [{"n": 1}, {"n": 2}]}}`)
	q.wants("blockchain insert where policy = !site and local = false and master = !ledger_conn", "site | north | global | inserted")
	q.wants("blockchain insert where policy = !site", "site | north | global | unchanged")
	p.operator1.wants("blockchain get site where lines[n] = 2 bring [city] / [ledger];", "San Jose/global")
	q.wants("blockchain get site where city = !city bring.json [id]", `[{"id":"north"}]`)
	q.refuses("blockchain get site where city = !town", pgerr.UndefinedObject, "!town")
	q.refuses("blockchain get site bring.tabel", pgerr.SyntaxError, "tabel", "blockchain get TYPE")
	q.refuses("blockchain insert where polcy = !site", pgerr.SyntaxError, `"policy"`)
	q.refuses(`blockchain insert where policy = {"site": {"id": "north"}}`, pgerr.DuplicateObject, "blockchain update")
	q.refuses(`blockchain insert where policy = {"a": {}} and master = `+p.operator1.Peer, pgerr.InvalidParameterValue, p.master.Peer)
	p.operator2.wants(`blockchain update where policy = {"site": {"id": "north", "parent": "x"}}`, "site | north | global | updated")
	q.wants("blockchain get root policies include site, master bring.list [*]", `["master"]`)
	q.wants("blockchain get root policies exclude operator query master bring.sort [name] separator = ,", "plant_a,plant_b")
	q.wants("blockchain drop policy where id = north", "site | north | dropped")
	q.refuses("blockchain drop policy where id = north", pgerr.UndefinedObject)
	q.Must(`prepared = blockchain prepare policy {"a": {"b": 1}}`)
	p.master.wants("blockchain get (site, a)", "[]")
	q.Must("blockchain insert where policy = !prepared")
	q.wants("blockchain get a bring [b]", "1")

	q.Must(insertUsers(usersCreate))
	db := p.operator1.connect("mydb")
	db.Must("create view names as select username from users")
	q.refuses("blockchain drop policy where id = "+usersID, pgerr.DependentObjectsStillExist, "view names")
	q.wants("blockchain get view bring [create]", "CREATE VIEW names AS select username from users;")
	db.Must("insert into users (username) values ('a')")
	q.wants("blockchain get operator where dbms = mydb and table = users bring.ip_port", p.operator1.Peer)
	q.wants("blockchain get (operator, query) bring.table.sort [*] [name] [cluster_name]",
		"operator | operator1 | plant_a", "operator | operator2 | plant_b", "query | query | NULL")
	drop := func(lookUp string) string {
		return "blockchain drop policy where id = " + q.cell("blockchain get "+lookUp+" bring [id]")
	}
	q.refuses(drop("cluster where table[name] = users"), pgerr.DependentObjectsStillExist, "drop table users where dbms = mydb")
	q.refuses(drop("operator where name = operator2"), pgerr.DependentObjectsStillExist, "is running")

	// Rows stay readable when their rule goes.
	db.Must("create table ticks (at timestamp)")
	q.Must("partition mydb ticks using at by day")
	db.Must("insert into ticks values ('2026-01-01')")
	q.Must(drop("partition"))
	db.Must("insert into ticks values ('2026-01-02')")
	if got := db.Must("select count(*) from ticks").Lines(true); got[0] != "2" {
		t.Errorf("ticks has %s rows", got)
	}

	p.master.stop()
	q.refuses(`blockchain insert where policy = {"b": {"id": "b"}} and local = false`, pgerr.ConnectionFailure, "master")
	q.wants(`blockchain insert where policy = {"b": {"id": "b"}} and master = !ledger_conn`, "b | b | local | inserted")
}

func TestTablePolicyOnBothStores(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"sqlite", "postgres"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			var config node.Config
			if store == "postgres" {
				config.Store, config.StorePrefix = network.SharedStore(t)
			}
			s := startSite(t, config)
			s.wants(insertUsers(usersCreate), "table | "+usersID+" | global | inserted")
			s.refuses(insertUsers("CREATE TABLE users (username text)"), pgerr.DuplicateTable, "column username: published character(5), new text")
			s.restart()
			s.wants("blockchain get table where dbms=mydb bring [create]", usersCreate)
			s.Close()
			s.Conn = s.connect("mydb")
			s.Must("insert into users (username) values ('a'), ('b')")
			s.wants("select row_id, seen = insert_timestamp, tsd_id is null from users order by 1", "1 | t | t", "2 | t | t")
			s.refuses("insert into users (username) values ('a')", pgerr.UniqueViolation)
			s.Must("alter table users add age int")
			s.wants("blockchain get table where create contains 'age integer' bring [id]", usersID)
		})
	}
}

func TestSeedAndTest(t *testing.T) {
	t.Parallel()
	a, b := startSite(t, node.Config{Name: "a"}), startSite(t, node.Config{Name: "b"})
	a.refuses(`blockchain insert where policy = {"note": {}} and local = false`, pgerr.ObjectNotInPrerequisiteState, "has none")
	a.Must(`blockchain insert where policy = {"note": {"text": "true"}}`)
	b.refuses("blockchain seed from nowhere", pgerr.InvalidParameterValue)
	b.Must("blockchain seed from " + a.Peer)
	b.wants("blockchain get note bring [text]", "true")
	b.Must("blockchain test")

	file, err := sql.Open("sqlite", filepath.Join(b.config.Data, "ledger.db")+"?_pragma=busy_timeout(5000)")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Exec(`UPDATE entries SET entry = replace(entry, 'note', 'lies')`); err != nil {
		t.Fatal(err)
	}
	b.refuses("blockchain test", pgerr.DataCorrupted, "edited")
}
