package commands

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/mqtttest"
	"tributary/internal/node"
	"tributary/ledger"
)

func subscribing(b *mqtttest.Broker, rest string) string {
	return fmt.Sprintf("run msg client where broker = 127.0.0.1 and port = %d and %s", b.Port, rest)
}

func TestMessagesAreMappedAndStoredOnce(t *testing.T) {
	t.Parallel()
	b, s := mqtttest.Start(t), startSite(t, node.Config{Name: "one"})
	b.Retain("plant/a/temp", `{"ts": 1786482300123, "r": {"v": 1}, "id": 7}`)
	columns := ` and dbms = postgres and table = temps and column.timestamp.timestamp = "bring [ts]" and ` +
		`column.value = (type = float and value = "bring [r][v]") and column.device.str = "bring [id]" and column.unit.str = C)`
	run := subscribing(b, `client_id = plant and topic = (name = plant/+/temp`+columns+` and topic = (name = plant/a/#`+columns+
		` and topic = (name = own/# and dbms = postgres and table = "bring [kind]")`)
	s.wants(run, "msg client 1 is running")
	s.wants(run, "msg client 1 is already running")
	b.Publish("plant/b/other", `{"r": {"v": 99}}`)
	b.Publish("plant/a/temp", `{"ts": "2026-08-11T23:06:00+02:00", "r": {"v": "2.5"}, "id": "o'k"}`, `not JSON`, `{"r": {"v": "warm"}}`)
	b.Publish("own/x", `{"kind": "Door State", "open": true}`)
	s.eventually("select open from door_state", "t")
	s.wants("select timestamp, value, pg_typeof(value), device, unit from temps order by 1",
		"2026-08-11 21:05:00.123 | 1 | double precision | 7 | C", "2026-08-11 21:06:00 | 2.5 | double precision | o'k | C")
	s.eventuallyHolds("select * from tributary.rejected_rows", "not JSON")
	s.eventuallyHolds("select * from tributary.rejected_rows", "warm")
	s.eventuallyHolds("get processes", "subscribed: 1 of 1")
	s.serves(ingested("mqtt", "stored", 3), ingested("mqtt", "rejected", 2), `ingest_clients{door="mqtt",state="subscribed"} 1`)

	total := "select count(*), sum(value) from temps"
	b.Stop()
	s.eventuallyHolds("get msg client", "connecting")
	s.serves(`ingest_clients{door="mqtt",state="interrupted"} 1`)
	b.Start()
	b.Publish("plant/c/temp", `{"r": {"v": 10}}`)
	s.eventually(total, "3 | 13.5")

	s.stop()
	b.Publish("plant/a/temp", `{"r": {"v": 100}}`)
	s.start()
	s.wants(run, "msg client 1 is already running")
	s.eventually(total, "4 | 113.5")

	s.wants(strings.ReplaceAll(run, "= C)", "= F)"), "msg client 1 is changed")
	b.Publish("plant/a/temp", `{"r": {"v": 1000}}`)
	s.eventually("select value from temps where unit = 'F'", "1000")
	s.wants(total, "5 | 1113.5")

	s.wants("exit msg client 1", "msg client 1 has ended")
	if b.HasSession("plant") {
		t.Error("the broker still has the session")
	}
	s.restart()
	s.wants("get msg client")
	s.refuses("exit msg client 1", pgerr.UndefinedObject, "no msg client 1")
}

func TestAClientSubscribesAgainAtABrokerThatHasForgottenIt(t *testing.T) {
	t.Parallel()
	b, s := mqtttest.Start(t), startSite(t, node.Config{Name: "one"})
	s.Must(subscribing(b, "topic = (name = t and dbms = postgres and table = t)"))
	b.Stop()
	b.Forget()
	b.Start()
	s.eventuallyHolds("get error log", "lost the client's session")
	s.until("select to_regclass('t') is not null", func(lines []string) bool {
		b.Publish("t", `{"n": 1}`) // until it has subscribed, the broker keeps nothing for it
		return lines[0] == "t"
	})
}

func TestARefusedTableHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	b, s := mqtttest.Start(t), startSite(t, node.Config{Name: "one"})
	s.Must("create table known (n int)")
	s.Must("run operator where create_table = false")
	s.Must(subscribing(b, `qos = 0 and topic = (name = t and dbms = postgres and table = "bring [to]" and column.n = "bring [n]")`))
	b.Publish("t", `{"to": "unknown", "n": 41}`, `{"to": "known", "n": 42}`)
	s.eventually("select n from known", "42")
	s.eventuallyHolds("select * from tributary.rejected_rows", `{"n":41}`)
}

func TestAMessageWaitsForItsOperator(t *testing.T) {
	t.Parallel()
	b, q := mqtttest.Start(t), startSite(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}})
	o := startSite(t, node.Config{Name: "operator", Join: []string{q.Peer}})
	q.Must(subscribing(b, "topic = (name = t and dbms = postgres and table = t)"))
	b.Publish("t", `{"n": 1}`)
	q.eventually("select n from t", "1")
	o.stop()
	b.Publish("t", `{"n": 2}`, `{"n": 2}`)
	q.eventuallyHolds("get msg client", "waiting")
	q.restart()
	b.Publish("t", `{"n": 3}`)
	o.start()
	q.eventually("select n from t order by n", "1", "2", "2", "3")
	if cells := q.Must("get msg client").Rows[0]; cells[9] == "0" {
		t.Errorf("nothing was delivered again, so it was acknowledged before it was stored: %q", cells)
	}
}

func TestAPublisherSpoolsMessages(t *testing.T) {
	t.Parallel()
	b, p := mqtttest.Start(t), startSite(t, node.Config{Name: "publisher", Roles: []ledger.Role{ledger.Publisher}})
	o := startSite(t, node.Config{Name: "operator", Join: []string{p.Peer}})
	p.Must(subscribing(b, `topic = (name = t and dbms = postgres and table = "bring [to]")`))
	b.Publish("t", `{"to": "a", "n": 1}`, `{"to": "b", "n": 2}`)
	const both = "select n from a union all select n from b order by n"
	p.eventually(both, "1", "2")
	o.stop()
	b.Publish("t", `{"to": "a", "n": 3}`, `{"to": "b", "n": 4}`)
	p.eventuallyHolds("get msg client", "subscribed | 4 | 4 | 0")
	p.restart()
	b.Publish("t", `{"to": "a", "n": 5}`)
	o.start()
	p.eventually(both, "1", "2", "3", "4", "5")
}

func TestAClientThatCannotRunChangesNothing(t *testing.T) {
	t.Parallel()
	b, s := mqtttest.Start(t, mqtttest.Passwords(t, "ann", "hunter2")), startSite(t, node.Config{Name: "one"})
	const topic = "topic = (name = t and dbms = d and table = t"
	for rest, want := range map[string]struct {
		code pgerr.Code
		part string
	}{
		"user = ann and password = wrong and " + topic + ")":           {pgerr.InvalidAuthorizationSpecification, "refuses the client"},
		"topic = (name = a/#/b and dbms = d and table = t)":            {pgerr.InvalidParameterValue, "no topic filter"},
		`topic = (name = "$share/g/a" and dbms = d and table = t)`:     {pgerr.FeatureNotSupported, "a shared subscription is not supported"},
		"topic = (name = t and dbms = d)":                              {pgerr.SyntaxError, `"table" is required`},
		"topic = (name = t and policy = none)":                         {pgerr.UndefinedObject, "no mapping policy"},
		topic + " and dynamic = true)":                                 {pgerr.SyntaxError, "cannot go with table"},
		topic + " and max_tables = 5)":                                 {pgerr.SyntaxError, "needs dynamic"},
		`topic = (name = t and dbms = "bring [d]" and dynamic = true)`: {pgerr.SyntaxError, "name of a dbms"},
		topic + ` and column.v.flaot = "bring [v]")`:                   {pgerr.UndefinedObject, "flaot"},
		topic + ` and column.v.float = v)`:                             {pgerr.InvalidTextRepresentation, "bring [key]"},
		topic + ` and column.v = (type = int and vlaue = "[v]"))`:      {pgerr.SyntaxError, "vlaue"},
		topic + ` and policy = p and column.v.float = "bring [v]")`:    {pgerr.SyntaxError, "not both"},
	} {
		s.refuses(subscribing(b, rest), want.code, want.part)
	}
	s.refuses("run msg client where broker = "+s.HTTP+" and tls = true and "+topic+")", pgerr.ConnectionFailure, "TLS")
	run := subscribing(b, "user = ann and password = hunter2 and "+topic+")")
	b.Stop()
	s.refuses(run, pgerr.ConnectionFailure, "cannot reach the broker at "+b.Address())
	s.wants("get msg client")
	b.Start()
	s.wants(run, "msg client 1 is running")
	s.refuses(strings.Replace(run, "name = t", "name = +", 1), pgerr.DuplicateObject, "exit msg client 1")
	s.refuses(strings.Replace(run, "hunter2", "hunter3", 1), pgerr.InvalidAuthorizationSpecification)
	s.eventuallyHolds("get msg client", "subscribed")
	for _, shown := range []string{"get msg client", "get error log", "get event log", "get processes", "select * from tributary.queries"} {
		if text := strings.Join(s.Must(shown).Lines(true), "\n"); strings.Contains(text, "hunter") {
			t.Errorf("%s shows the password: %s", shown, text)
		}
	}
}

func TestABrokerWithTLS(t *testing.T) {
	t.Parallel()
	// This server is here only for its certificate, which is for 127.0.0.1.
	server := httptest.NewTLSServer(nil)
	server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "broker.pem")
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		t.Fatal(err)
	}
	b, s := mqtttest.Start(t, "cafile "+file, "certfile "+file, "keyfile "+file), startSite(t, node.Config{Name: "one"})
	const topic = "topic = (name = t and dbms = d and table = t)"
	s.refuses(subscribing(b, topic), pgerr.ConnectionFailure, "tls = true")
	s.refuses(subscribing(b, "tls = true and "+topic), pgerr.ConnectionFailure, "certificate")
	s.wants(subscribing(b, "ca_file = '"+file+"' and "+topic), "msg client 1 is running")
}
