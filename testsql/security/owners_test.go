package security

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"tributary/internal/mqtttest"
	"tributary/internal/node/nodetest"
	"tributary/testsql/process"
)

// awaits waits until a reply to the administrator holds part.
func (p *plant) awaits(text, part string) {
	p.t.Helper()
	process.Await(p.t, text+" gives "+part, func() bool { return strings.Contains(simple.send(p, admin, text).text, part) })
}

func TestRightsOfArrivingDataAndTasks(t *testing.T) {
	t.Parallel()
	p := startPlant(t)
	const chief user = "chief"
	p.admin.Must("create user chief superuser password '" + chief.password() + "'")

	t.Run("new tables and columns", func(t *testing.T) {
		p.admin.Must("create table inbox (n bigint); grant insert on inbox to reader")
		try(t, "a PUT without SELECT", reader, readers, p.put(reader, "plant", "inbox", `{"n": 1}`))
		try(t, "a new column", reader, nil, p.put(reader, "plant", "inbox", `[{"n": 2}, {"m": 2}]`))
		p.wants(admin, "table inbox", "1")
		p.admin.Must("grant create on inbox to reader")
		try(t, "a new column with CREATE", reader, readers, p.put(reader, "plant", "inbox", `{"m": 2}`))
		try(t, "a wider column with CREATE", reader, readers, p.put(reader, "plant", "inbox", `{"m": 2.5}`))
		p.wants(admin, "select m from inbox where n is null", "2", "2.5")

		p.admin.Must("grant create on database plant to writer")
		try(t, "a new table", writer, writers, p.put(writer, "plant", "own", `{"n": 1}`))
		try(t, "its maker's PUT", writer, writers, p.put(writer, "plant", "own", `{"n": 2, "m": 2}`))
		try(t, "another's PUT", reader, nil, p.put(reader, "plant", "own", `{"n": 3}`))
		try(t, "a PUT with CREATE alone", writer, nil, p.put(writer, "plant", "recipes", `{"id": 3}`))
		p.wants(writer, "select n from own", "1", "2")
	})

	t.Run("the namespace", p.tryNamespace)

	t.Run("a refused PUT is not asked for its body", func(t *testing.T) {
		conn, err := net.Dial("tcp", p.hub.HTTP)
		p.check(err)
		defer conn.Close()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, "/", nil)
		p.check(err)
		request.SetBasicAuth(string(reader), reader.password())
		fmt.Fprintf(conn, "PUT / HTTP/1.1\r\nHost: hub\r\nAuthorization: %s\r\nDbms: Plant\r\nTable: Recipes\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n",
			request.Header.Get("Authorization"))
		if line, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, "403") {
			t.Errorf("got %q, %v", line, err)
		}
	})

	t.Run("a foreign page's link starts no backup", func(t *testing.T) {
		try(t, "a backup", admin, nil, p.http(admin, http.MethodGet, "/backup", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate"))
	})

	t.Run("a payload for several tables", func(t *testing.T) {
		p.admin.Must(`run msg client where broker = rest and topic = (name = any and dbms = plant and table = "bring [t]" and column.n.int = "bring [n]")`)
		try(t, "a POST", writer, nil, p.post(writer, "any", `[{"t": "readings", "n": 7}, {"t": "inbox", "n": 7}]`))
		if got := p.post(reader, "any", `{"n": 7}`); got.code == done {
			t.Errorf("a message for no table gives %v", got)
		}
		p.wants(admin, "select n from readings where n = 7 union all select id from tributary.rejected_rows")
	})

	t.Run("a task", func(t *testing.T) {
		const task, run = "schedule time = 1 week and name = peek task run client () sql plant select * from recipes", "task run where name = peek"
		p.conn(chief).Must(task)
		p.awaits("get scheduler", "waiting | 1")
		p.admin.Must("alter user chief nosuperuser")
		p.refuses(admin, run, "permission denied for table recipes")
		p.admin.Must(task)
		p.admin.Must(run)
		p.admin.Must("alter user chief superuser")
	})

	t.Run("a message client", func(t *testing.T) {
		broker := mqtttest.Start(t)
		subscribe := fmt.Sprintf("run msg client where broker = 127.0.0.1 and port = %d and topic = (name = line and dbms = plant and table = readings)", broker.Port)
		p.conn(chief).Must(subscribe)
		p.admin.Must("drop user chief")
		broker.Publish("line", `{"n": 20}`, `{"n": 21}`)
		p.awaits("get msg client", "permission denied for table readings")
		p.wants(admin, "select n from readings where n >= 20")
		p.admin.Must(subscribe)
		p.awaits("select string_agg(n::text, ',' order by n) from readings where n >= 20", "20,21")
		p.admin.Must("exit msg client 2")
	})

	t.Run("an acknowledged request outlasts a REVOKE", func(t *testing.T) {
		p.check(p.site.Stop())
		try(t, "a PUT to the spool", reader, nil, p.put(reader, "plant", "readings", `{"n": 31}`))
		if got := p.put(writer, "plant", "readings", `{"n": 30}`); !strings.Contains(got.text, `"spooled":1`) {
			t.Fatalf("the request was not spooled: %v", got)
		}
		p.admin.Must("revoke insert on readings from writer")
		try(t, "a later PUT", writer, nil, p.put(writer, "plant", "readings", `{"n": 32}`))
		nodetest.Start(p.t, p.siteConfig)
		p.awaits("select 'only ' || string_agg(n::text, ',') || '.' from readings where n >= 30", "only 30.")
	})
}
