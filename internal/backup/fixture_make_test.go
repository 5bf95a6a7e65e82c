package backup_test

import (
	"archive/zip"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tributary/dialect/builtin"
	"tributary/internal/backup"
	"tributary/internal/certificate"
	"tributary/internal/mqtttest"
	"tributary/internal/node"
	"tributary/internal/opcuatest"
	"tributary/internal/pgtest"
	"tributary/testsql/process"
)

var makeFixture = flag.Bool("make-fixture", false, "write the fixture of the present format, if there is none")

// script is SQL that went into a fixture, before or after its twin stopped. Like the fixture, it never changes.
func script(t *testing.T, format int, when string) string {
	text, err := os.ReadFile(fmt.Sprintf("testdata/format-%d-%s.sql", format, when))
	must(t, err)
	return string(text)
}

func TestThePresentFormatHasAFixture(t *testing.T) {
	path := fixturePath(node.DataFormat)
	switch _, err := os.Stat(path); {
	case !*makeFixture && err != nil:
		t.Fatalf("%v: make it with -make-fixture", err)
	case !*makeFixture:
		return
	case err == nil:
		t.Fatalf("%s exists, and is never made again: a change to what is stored needs a new format", path)
	}
	f := &fixture{T: t, dir: t.TempDir()}
	f.fill()
	f.tidy()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(t, err)
	archive := zip.NewWriter(file)
	must(t, errors.Join(archive.AddFS(os.DirFS(f.dir)), archive.Close(), file.Close()))
}

func (f *fixture) fill() {
	e, w := f.start(edge), f.start(twin)
	f.login(e, "admin", adminPassword, "postgres").Must("create database plant")
	c := f.admin(e)
	c.Must("partition plant readings using ts by day")
	c.Must(script(f.T, node.DataFormat, "before"))
	f.setUp(e)
	f.fillFromOPCUA(e)
	awaitEqual(f.T, c)

	// Each replica takes the same key while the other is away.
	f.stop(e)
	f.admin(w).Must("insert into badges values (1, 'twin')")
	f.stop(w)
	e = f.start(edge)
	c = f.admin(e)
	c.Must("insert into badges values (1, 'edge')")
	w = f.start(twin)
	f.await(c, "select count(*) from tributary.conflicts", "1")
	awaitEqual(f.T, c)
	f.stop(w)

	c.Must(script(f.T, node.DataFormat, "after"))
	f.has(f.put(e, "readings", readingsKey, readingsBody), `"stored":1,"rejected":1`)
	c.Must("select sum(level) from readings; select max(t) from kinds") // which makes the copies
	_, err := backup.Fetch(f.Context(), &http.Client{Transport: asAdmin{}}, e.HTTP, f.path(edgeBackup))
	must(f.T, err)
	f.leaveWaiting(e)

	dump, err := exec.CommandContext(f.Context(), "pg_dump", "--format=custom", "--no-owner", "--compress=0", "--file="+f.path(twinDump),
		pgtest.Shared(f).URL(f.prefix+"plant")).CombinedOutput()
	if err != nil {
		f.Fatalf("%v: %s", err, dump)
	}
	var functions strings.Builder
	for _, function := range builtin.All() {
		fmt.Fprintln(&functions, function.Signature())
	}
	must(f.T, os.WriteFile(f.path(functionList), []byte(functions.String()), 0o600))
}

func (f *fixture) setUp(e *node.Node) {
	c := f.admin(e)
	for _, command := range []string{
		"create user kim password 'kims'",
		"grant select on best to kim",
		"grant insert on badges to kim",
		`create uns acme/oslo/d1 where dbms = plant and table = readings and filter = "device = 'd1'" and time_column = ts and value_column = level`,
		`blockchain insert where policy = {"site": {"id": "north", "city": "Oslo"}}`,
		"set data distribution where dbms = plant and table = * and dest = north",
		"set site = Tromsø",
		"run operator where create_table = true",
		`schedule time = 1 week and name = "weekly" task set ran = yes`,
		`task stop where name = "weekly"`,
		`run msg client where broker = rest and topic = (name = doors and dbms = plant and table = doors and column.open.bool = "bring [state][open]")`,
		"run msg client where broker = rest and topic = (name = acme/bergen/# and dbms = plant and dynamic = true)",
	} {
		c.Must(command)
	}
	f.has(f.post(e, "doors", `{"state": {"open": true}}`), `"stored":1`)
	f.has(f.post(e, "acme/bergen/flow", "7.5"), `"stored":1`)
}

func (f *fixture) fillFromOPCUA(e *node.Node) {
	server, c := opcuatest.Start(f), f.admin(e)
	server.Add("Press/Force", opcuatest.Value{Type: "Double", Value: 42.5, At: "2026-03-01T00:00:00Z"})
	c.Must(fmt.Sprintf(`run opcua client where url = %s and node = "%s" and dbms = plant and namespace = acme/press and table = press and interval = 10`,
		server.URL, opcuatest.ID("Press")))
	f.await(c, "select value from uns('acme/press/#')", "42.5")
	server.Down()
}

// leaveWaiting stops the last operator, and then gives the other nodes data for it.
func (f *fixture) leaveWaiting(e *node.Node) {
	broker, p, l := mqtttest.Start(f), f.start(courier), f.start(listener)
	f.admin(l).Must(fmt.Sprintf("run msg client where broker = 127.0.0.1 and port = %d and topic = (name = badges and dbms = plant and table = badges)", broker.Port))
	f.stop(e)
	f.has(f.put(p, "badges", "spooled", `{"n": 2, "holder": "spool"}`), `"spooled":1`)
	broker.Publish("badges", `{"n": 3, "holder": "journal"}`)
	process.Await(f, "the batch to be in the journal", func() bool {
		text, _ := os.ReadFile(f.path(listener, "mqtt", "1.journal"))
		return strings.Count(string(text), "\n") == 2
	})
	f.stop(p)
	f.stop(l)
}

// tidy takes out what tells of the machine: a node's own certificate names its host.
func (f *fixture) tidy() {
	for _, name := range []string{edge, twin, courier, listener} {
		must(f.T, errors.Join(os.RemoveAll(f.path(name, "tmp")), os.Remove(f.path(name, "tls", certificate.NodeFile))))
		_, err := certificate.Own(f.path(name, "tls"), []string{"localhost"})
		must(f.T, err)
	}
	for path, content := range f.files("") {
		if strings.Contains(content, filepath.Dir(f.dir)) {
			f.Fatalf("%s holds a path of this machine", path)
		}
	}
}

// files gives the content of every file in a folder of the fixture.
func (f *fixture) files(folder string) map[string]string {
	all := map[string]string{}
	must(f.T, fs.WalkDir(os.DirFS(f.path(folder)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[path] = f.read(folder, path)
		}
		return err
	}))
	return all
}
