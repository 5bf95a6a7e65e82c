package backup_test

import (
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"tributary/dialect/builtin"
	"tributary/internal/backup"
	"tributary/internal/certificate"
	"tributary/internal/node"
	"tributary/internal/pgtest"
	"tributary/operator"
	"tributary/testsql/client"
)

// Every release must pass these tests with the fixture of the first as it is.

var firstQueries = []string{
	"select * from kinds",
	"select * from readings where device <> 'put'",
	"select device, sum(level), max(ts) from readings where device <> 'put' group by 1",
	"select level from readings where device = 'd2' order by ts desc limit 2",
	"select name, place, rating, since from devices",
	"select * from daily",
	"select * from best",
	"select indexdef from pg_indexes where tablename in ('kinds', 'readings', 'devices')",
}

// holdsWhatWasWritten compares a node's answers with those of a PostgreSQL that has run the fixture's SQL.
func (f *fixture) holdsWhatWasWritten(c *client.Conn) {
	f.Helper()
	reference := client.Connect(f, pgtest.NewDatabase(f))
	reference.Must(script(f.T, 1, "before") + script(f.T, 1, "after"))
	for _, sql := range firstQueries {
		expect(f.T, c, sql, one(reference, sql))
	}
	expect(f.T, c, "select value from readings where device = 'put'", "1.5")
	expect(f.T, c, "select count(*) from tributary.partitions where table_name = 'readings'", "3")
	expect(f.T, c, "select count(*) from tributary.conflicts where key = '{\"n\": 1}' and loser->>'holder' <> winner->>'holder'", "1")
	expect(f.T, c, "select count(*) from uns('acme/oslo/#')", "19")
	expect(f.T, c, "select value from uns('acme/press/#') union all select value from uns('acme/bergen/#')", "42.5, 7.5")
}

// keepsItsSetUp checks what edge had besides rows, and that it all still acts.
func (f *fixture) keepsItsSetUp(e *node.Node) {
	f.Helper()
	c := f.admin(e)
	f.has(one(c, "get dictionary site"), "Tromsø")
	f.has(one(c, "get scheduler"), "weekly", "set ran = yes", "stopped")
	f.has(one(c, "get opcua client"), "acme/press")
	f.has(one(c, "blockchain get site"), "Oslo")
	f.has(one(c, "blockchain get distribution"), "north")
	f.has(one(c, "select table_name, record from tributary.rejected_rows"), "readings", "never")
	f.has(f.put(e, "readings", readingsKey, readingsBody), `"repeated":true`, `"stored":1,"rejected":1`)
	f.has(f.post(e, "doors", `{"state": {"open": false}}`), `"stored":1`)
	expect(f.T, c, "select open from doors", "f, t")
	f.has(f.post(e, "acme/bergen/flow", "8.5"), `"stored":1`)
	expect(f.T, c, "select value from uns('acme/bergen/flow')", "7.5, 8.5")

	kim := f.login(e, "kim", "kims", "plant")
	expect(f.T, kim, "select name from best", "d0, d1")
	kim.Must("insert into badges values (9, 'kim')")
	refused(f.T, kim.Simple("select from kinds").Err, "42501")

	c.Must("insert into devices (name) values ('new'); insert into readings values ('2026-03-09Z', 'new', 1); alter table kinds add more int")
	expect(f.T, c, "select place, since from devices where name = 'new'", one(c, "select 'OSLO', date '2020-02-29'"))
	expect(f.T, c, "select count(distinct id) from devices", "4")
	expect(f.T, c, "select count(*) from tributary.partitions where table_name = 'readings'", "4")
	refused(f.T, c.Simple("insert into devices (name) values ('d0')").Err, "23505")
	refused(f.T, c.Simple("insert into devices (name, rating) values ('bad', 6)").Err, "23514")
}

func TestTheFirstFormatOpensWholeAndGoesOn(t *testing.T) {
	t.Parallel()
	f := unpacked(t, 1)
	f.later = 20 * 365 * 24 * time.Hour
	copies, authority, opcua := f.files(edge+"/copies"), f.read(edge, "tls", certificate.AuthorityFile), f.files(edge+"/opcua")
	f.redirect(edge)
	e := f.start(edge)
	c := f.admin(e)
	f.holdsWhatWasWritten(c)
	kept := f.files(edge + "/copies")
	maps.DeleteFunc(kept, func(path, content string) bool { return copies[path] != content })
	if len(kept) == 0 {
		t.Errorf("none of %d columnar copies has been kept", len(copies))
	}
	if f.read(edge, "tls", certificate.AuthorityFile) != authority || !maps.Equal(f.files(edge+"/opcua"), opcua) {
		t.Error("a certificate that others trust has been replaced")
	}

	// The twin catches up from the log, and then answers alone.
	must(t, f.twinStore().Restore(t.Context(), "plant", f.path(twinDump)))
	w := f.start(twin)
	awaitEqual(t, c)
	f.stop(e)
	f.holdsWhatWasWritten(f.admin(w))

	f.first = w
	e = f.start(edge)
	f.redirect(listener)
	f.start(courier)
	f.start(listener)
	c = f.admin(e)
	f.await(c, "select holder from badges where n > 1", "journal, spool")
	f.keepsItsSetUp(e)
	f.await(f.admin(w), "sql plant select count(*) from devices", "4")
}

func TestTheFirstFormatsBackupIsRestored(t *testing.T) {
	t.Parallel()
	f := unpacked(t, 1)
	must(t, os.RemoveAll(f.path(edge)))
	_, err := backup.Restore(t.Context(), f.path(edgeBackup), operator.Destination{DataDir: f.path(edge)})
	must(t, err)
	must(t, f.twinStore().Restore(t.Context(), "plant", f.path(twinDump)))
	f.redirect(edge)
	w, e := f.start(twin), f.start(edge)
	c := f.admin(e)
	awaitEqual(t, c)
	f.stop(w)
	f.await(c, "select count(*) from kinds", "4")
	f.holdsWhatWasWritten(c)
	f.keepsItsSetUp(e)
}

func TestTheFirstFormatsFunctionsAllRemain(t *testing.T) {
	for signature := range strings.Lines(unpacked(t, 1).read(functionList)) {
		if builtin.Lookup(strings.TrimSpace(signature)) == nil {
			t.Errorf("a stored view, default or check may call %s", signature)
		}
	}
}
