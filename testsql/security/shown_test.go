package security

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tributary/internal/node"
	"tributary/ledger"
	"tributary/testsql/client"
)

// everythingShown is all that a user can get from the computed tables, from the catalogs that quote statements, and from commands that list things.
func (p *plant) everythingShown(u user) map[string]string {
	shown := map[string]string{}
	for _, database := range append([]string{"plant"}, ledger.LocalDatabases...) {
		for _, n := range []*node.Node{p.hub, p.site} {
			conn, schema := client.Connect(p.t, address(n, u, database)), "public"
			if database == "plant" {
				schema = "tributary"
			}
			names := conn.Must("select relname from pg_class where relnamespace = '" + schema + "'::regnamespace").Lines(false)
			for _, name := range names {
				shown[database+" "+name] += answered(conn.Simple("table " + schema + "." + name)).text
			}
			shown["pg_stat_activity"] += answered(conn.Must("table pg_stat_activity")).text
			conn.Close()
		}
	}
	for _, c := range node.Commands().Commands() {
		if strings.HasPrefix(c.Name, "get ") {
			shown[c.Name] = simple.send(p, u, c.Name).text + runClient.send(p, u, c.Name).text
		}
	}
	shown["blockchain get"] = answered(p.conn(u).Must("blockchain get *")).text
	return shown
}

func holding(shown map[string]string, mark string) (places []string) {
	for place, text := range shown {
		if strings.Contains(text, mark) {
			places = append(places, place)
		}
	}
	slices.Sort(places)
	return places
}

func TestWhatEachUserIsShown(t *testing.T) {
	t.Parallel()
	p := startPlant(t)
	p.admin.Must("partition plant batches using at by 1 day")
	p.admin.Must("create table batches (at timestamp); insert into batches values ('2026-01-01')")

	t.Run("passwords and others' values", func(t *testing.T) {
		for _, text := range []string{
			"create user a password '%s'", "alter user a password E'%s'", "create user b password %s", "create user b password '%s", "creat user b password '%s'",
			"set db_password = %s", "connect dbms d where type = psql and password %s", "connect dbms d where pasword = %s",
			"schedule time = 1 week task alter user nobody password '%s'", "run client (site) set $PG_PASSWORD = %s",
			`blockchain insert where policy = {"config": {"script": ["create user c password '%s'"]}}`,
		} {
			p.admin.Simple(fmt.Sprintf(text, passwordMark))
			restPost.send(p, admin, fmt.Sprintf(text, passwordMark))
		}
		restPost.send(p, admin, "run client () sql plant create user d password '"+passwordMark+"'")
		p.put(admin, "plant", "recipes", `{"id": "`+hiddenMark+`"}`)
		p.admin.Must("run client () sql plant table = kept select name from recipes")
		p.admin.Must("set dish = " + hiddenMark)

		all, some := p.everythingShown(admin), p.everythingShown(writer)
		for _, place := range []string{"get dictionary", "get error log", "plant errors", "plant queries", "plant rejected_rows", "system_query kept"} {
			if !strings.Contains(all[place], hiddenMark) {
				t.Errorf("the administrator does not find the value in %s: %.300s", place, all[place])
			}
		}
		for _, mark := range []string{hiddenMark, passwordMark, "SCRAM-SHA-256$"} {
			if places := holding(some, mark); places != nil {
				t.Errorf("a user finds %q in %q", mark, places)
			}
			if places := holding(all, mark); places != nil && mark != hiddenMark {
				t.Errorf("the administrator finds %q in %q", mark, places)
			}
		}
	})

	t.Run("what tells of rows", func(t *testing.T) {
		const counts, batches = "get rows count where dbms = plant", "run client (site) sql almgm select distinct table_name from tsd_info where table_name = 'batches'"
		const partitions, listed = "select table_name from tributary.partitions", "get partitions where dbms = plant and table = batches"
		p.wants(reader, counts, "plant | readings | site | 1")
		p.wants(reader, partitions)
		p.wants(reader, batches)
		p.refuses(reader, counts+" and table = batches", "permission denied for table batches")
		p.refuses(reader, listed, "permission denied for table batches")
		p.admin.Must("grant select on batches to reader")
		p.wants(reader, counts, "plant | batches | site | 1", "plant | readings | site | 1")
		p.wants(reader, partitions, "batches")
		p.wants(reader, batches, "site | batches")
		p.conn(reader).Must(listed)
	})

	t.Run("options of the sql command", func(t *testing.T) {
		p.admin.Must("create table others (n bigint)")
		p.refuses(reader, "run client () sql plant include = (others) select * from readings", "permission denied for table others")
		p.refuses(reader, "run client () sql plant extend = (+node_name) select * from others", "permission denied for table others")
	})

	t.Run("a user's own", func(t *testing.T) {
		p.put(writer, "plant", "readings", `{"n": "x"}`)
		p.conn(writer).Must("run client () sql plant table = mine select n from readings")
		p.wants(writer, "select distinct user_name from tributary.queries", "writer")
		p.wants(writer, "select user_name from tributary.rejected_rows", "writer")
		p.wants(reader, "select user_name from tributary.rejected_rows")
		for _, u := range writers {
			p.wants(u, "sql system_query select n from mine", "1")
		}
		p.refuses(reader, "sql system_query select n from mine", "permission denied for table mine")
		p.refuses(reader, "run client () sql plant table = mine select 5 as n", "permission denied for table mine")

		// Whoever is given the name next inherits nothing, and the old connection has no rights left.
		p.admin.Must("revoke all on readings from writer")
		p.admin.Must("drop user writer")
		p.admin.Must("create user writer password '" + writer.password() + "'")
		p.refuses(writer, "blockchain get *", "permission denied")
		delete(p.conns, writer)
		p.wants(writer, "select user_name from tributary.rejected_rows")
		p.wants(writer, "select query from tributary.queries where query like 'run client%'")
		p.refuses(writer, "sql system_query select n from mine", "permission denied for table mine")
	})

	t.Run("variables and addresses", func(t *testing.T) {
		for _, text := range []string{
			"get tables where dbms = $PATH", "get tables where dbms = !unset", "blockchain get * bring !data_dir", "blockchain get * where name = !node_name",
			"run client (!node_name) get status", "run client (site) get tables where dbms = !data_dir", "sql plant timezone = $PATH select 1",
		} {
			p.refuses(reader, text, "permission denied to read variable")
		}
		p.refuses(reader, "run client (127.0.0.1:"+deadEnd(t)+") get status", "no node of this network")
		p.conn(reader).Must("run client (" + p.site.Peer + ") get status")
	})

	t.Run("the event log", func(t *testing.T) {
		p.admin.Must("create user chief superuser password '" + user("chief").password() + "'")
		chief := p.conn("chief")
		chief.Must("set pin = 1234")
		chief.Must("grant insert on readings to reader")
		chief.Must("run client (site) run operator where create_table = false")
		chief.Simple("task stop where name = none")
		p.http("chief", http.MethodGet, "/backup", "")
		p.refuses(reader, "unset pin", "permission denied")
		for _, want := range [][3]string{
			{"hub", "an administrative act", `user=chief act="set !pin"`},
			{"hub", "an administrative act", `user=chief act="grant insert on readings to reader"`},
			{"hub", "an administrative act", `user=admin act="create user chief superuser password ********"`},
			{"site", "an administrative act", `user=chief act="run operator where create_table = false"`},
			{"hub", "an administrative act failed", `user=chief act="task stop where name = none" error=`},
			{"hub", "an administrative act", "user=chief act=backup"},
			{"hub", "refused a command", "user=reader command=unset"},
		} {
			var log string
			for _, row := range p.admin.Must("run client (" + want[0] + ") get event log").Rows {
				log += unquoted(row[len(row)-1]) + "\n"
			}
			if !strings.Contains(log, want[1]+" "+want[2]) {
				t.Errorf("the event log lacks %q:\n%s", want, log)
			}
		}
	})
}

// unquoted undoes client.Quote.
func unquoted(cell string) string {
	if text, err := strconv.Unquote(cell); err == nil {
		return text
	}
	return cell
}
