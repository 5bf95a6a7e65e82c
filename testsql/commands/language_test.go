package commands

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
)

func (s *site) writeFile(name, text string) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.config.Data, name), []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func TestVariables(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "solo"})
	s.Must("set backup_dir = !data_dir/backup")
	s.Must("set $TRIBUTARY_TEST_SITE to 'plant 1'")
	s.Must("db_password = hunter2")
	s.Must("url = postgres://u:hunter2@127.0.0.1/d")
	s.Must("copied = get !node_name")
	s.Must("listed = get dictionary node_")
	s.refuses("set a = two words", pgerr.SyntaxError, "in quotes")
	s.refuses(`a = {"b": }`, pgerr.SyntaxError, "not valid JSON")
	s.refuses("a = get !nope", pgerr.UndefinedObject, "!nope")
	s.refuses("get !a", pgerr.UndefinedObject, "variable !a is not set")

	// Settings stay SQL, even those that only PostgreSQL has.
	s.Must("set timezone = 'Asia/Tokyo'; set my.own = 1")
	s.refuses("set enable_seqscan = off", pgerr.UndefinedObject, "unrecognized configuration parameter")
	s.wants("get dictionary timezone")

	s.restart()
	s.wants("get !backup_dir", s.config.Data+"/backup")
	s.wants("get $TRIBUTARY_TEST_SITE", "plant 1")
	s.wants("get !copied", "solo")
	s.wants("get dictionary _password", "db_password | ********")
	s.Must("plain = !db_password")
	s.wants("get !plain", "********")
	s.wants("get !url", "postgres://u:********@127.0.0.1/d")
	if got := s.Must("get !listed").Rows[0][0]; !strings.Contains(got, `solo`) || !strings.Contains(got, `[{`) {
		t.Errorf("a table is kept as %s", got)
	}
	s.Must("unset copied")
	s.refuses("get !copied", pgerr.UndefinedObject)
	s.refuses("unset node_name", pgerr.UndefinedObject)
}

func TestAnUnknownCommandSuggestsTheNearest(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{})
	s.refuses("get dictionery", pgerr.SyntaxError, `unknown command "get dictionery"`, `"get dictionary"`)
	s.refuses("blokchain get table", pgerr.SyntaxError, `"blockchain get"`)
	s.refuses("drop dmbs x where type = sqlite", pgerr.SyntaxError, `"drop dbms"`)
	for _, sql := range []string{"selec 1", "select from from", "drop table"} {
		if err := s.Simple(sql).Err; err == nil || !strings.HasPrefix(err.Message, "syntax error at") || err.Hint != "" {
			t.Errorf("%s gives %+v", sql, err)
		}
	}
	s.refuses("select 1; get dictionary", pgerr.SyntaxError, "by itself")
	s.Must("begin")
	s.Must("get dictionary")
	s.refuses("a = 1", pgerr.ActiveSQLTransaction)
}

func TestScripts(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{})
	s.writeFile("good.al", "# set up\r\nset a = 1\r\n<create table t (\r\n n int)>\r\ninsert into t values (1), (2);\r\nset my_password = x\r\n")
	if got := s.Must("process !data_dir/good.al").Lines(true); len(got) != 4 || !strings.HasSuffix(got[2], "INSERT 0 2") ||
		!strings.HasPrefix(got[3], "6 | set my_password = ******** | ") {
		t.Errorf("the script replies %q", got)
	}
	s.writeFile("misspelt.al", "set a = 2\nget dictionery\n")
	s.refuses("process !data_dir/misspelt.al", pgerr.SyntaxError, "misspelt.al, line 2", "nothing was run")
	s.wants("get !a", "1")
	s.writeFile("failing.al", "set a = 3\nselect 1/0\nset a = 4")
	s.refuses("process !data_dir/failing.al", pgerr.DivisionByZero, "failing.al, line 2", "have been run")
	s.wants("get !a", "3")
	s.writeFile("loop.al", "process !data_dir/loop.al")
	s.refuses("process !data_dir/loop.al", pgerr.StatementTooComplex)
	s.refuses("process !data_dir/none.al", pgerr.UndefinedFile, "none.al")
	s.refuses("process !data_dir", pgerr.IOError, "not a plain file")

	s.Must(`blockchain insert where policy = {"config": {"id": "c", "script": ["set a = 5", "insert into t values (3)"]}}`)
	s.Must("config from policy where id = c")
	s.wants("get !a", "5")
	s.wants("select count(*) from t", "3")
	s.refuses("config from policy where id = d", pgerr.UndefinedObject)
}

func TestSchedules(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{})
	s.Must("create table ticks (n int)")
	s.refuses("schedule time = 1 fortnight task get dictionary", pgerr.InvalidParameterValue, "fortnight")
	s.refuses("schedule time = 1 day and nmae = x task get dictionary", pgerr.SyntaxError, `"name"`)
	s.refuses("schedule time = 1 day task get dictionery", pgerr.SyntaxError, `"get dictionary"`)
	s.refuses("schedule time = 1 day task a = !nope", pgerr.UndefinedObject, "!nope")
	s.wants("get scheduler")

	s.Must(`schedule time = 1 second and name = "Tick" task insert into ticks values (1)`)
	s.refuses(`schedule time = 1 day and name = "Tick" task get dictionary`, pgerr.DuplicateObject, "task remove")
	s.restart()
	s.Must("delete from ticks")
	s.eventually("select count(*) > 0 from ticks", "t")
	s.Must("task remove where name = Tick")

	s.Must("schedule time = 1 week and name = bad task select 1/0")
	s.eventuallyHolds("get scheduler", "division by zero")
	s.refuses("task run where name = bad", pgerr.DivisionByZero)
	s.refuses("task stop where name = Tick", pgerr.UndefinedObject, `"Tick"`)
}
