package commands

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/opcuatest"
)

// machinery is a node and an OPC UA server.
type machinery struct {
	*site
	server *opcuatest.Server
}

// TestOPCUA has its parts share a server, each with a folder of its own there. The later ones take the server down.
func TestOPCUA(t *testing.T) {
	t.Parallel()
	m := machinery{server: opcuatest.Start(t), site: startSite(t, node.Config{Name: "one"})}
	m.browses()
	m.storesEveryKindOfValue()
	m.leavesWhatPeopleDid()
	m.securesItsChannel()
	m.keepsReadingsUntilItCanStoreThem()
	m.storesAReadingOnceAcrossOutages()
	m.storesWhatWaitsWhileItDrains()
}

func (m machinery) browsing(folder, more string) string {
	return fmt.Sprintf(`get opcua struct where url = %s and node = "nsu=urn:tributary:plant;s=%s" %s`, m.server.URL, folder, more)
}

func (m machinery) running(folder, more string) string {
	return fmt.Sprintf(`run opcua client where url = %s and node = "%s" and dbms = postgres and namespace = acme/%s and table = %[3]s and interval = 10 %s`,
		m.server.URL, opcuatest.ID(folder), folder, more)
}

func at(second int, v float64) opcuatest.Value {
	return opcuatest.Value{Type: "Double", Value: v, At: fmt.Sprintf("2026-01-02T03:04:%02dZ", second)}
}

func (m machinery) browses() {
	one := opcuatest.Double(1)
	m.server.Add("tree/a/deep/shared", one)
	m.server.Add("tree/b/speed", one)
	m.server.Add("tree/b/speed/peak", one)
	m.server.AddProperty("tree/b/speed/unit", one)
	m.server.AddNamed("tree/b/twin1", "twin", one)
	m.server.AddNamed("tree/b/twin2", "twin", one)
	m.server.AddNamed("tree/b/odd", "m/s #1", one)
	m.server.Link("tree/b", "tree/a/deep/shared")
	m.server.Link("tree/a/deep", "tree")
	const id = "nsu=urn:tributary:plant;s=tree/"
	m.wants(m.browsing("tree", ""), "a | object | "+id+"a", "a/deep | object | "+id+"a/deep", "b | object | "+id+"b",
		"b/m%2Fs %231 | variable | "+id+"b/odd", "b/shared | variable | "+id+"a/deep/shared",
		"b/speed | variable | "+id+"b/speed", "b/speed/peak | variable | "+id+"b/speed/peak",
		"b/twin~85a10a | variable | "+id+"b/twin1", "b/twin~bfd971 | variable | "+id+"b/twin2")
	m.wants(m.browsing("tree/b/speed", "and properties = true"), `"" | variable | `+id+"b/speed",
		"peak | variable | "+id+"b/speed/peak", "unit | variable | "+id+"b/speed/unit")
	m.wants("get opcua struct where depth = 1 and url = "+m.server.URL, "tree | object | "+strings.TrimSuffix(id, "/"))

	// These take several pages, and more nodes than the server takes at once.
	for i := range 23 {
		m.server.Add(fmt.Sprint("wide/", i, "/v"), one)
	}
	if found := m.Must(m.browsing("wide", "and max_nodes = 47")).Rows; len(found) != 46 {
		m.t.Errorf("%d nodes are found, want 46", len(found))
	}
	m.refuses(m.browsing("wide", "and max_nodes = 46"), pgerr.ProgramLimitExceeded, "max_nodes = 46")
	m.refuses(m.running("nowhere", ""), pgerr.UndefinedObject, `no node "ns=2;s=nowhere"`)
	m.refuses(strings.Replace(m.browsing("tree", ""), ":plant", ":mill", 1), pgerr.UndefinedObject, `no namespace "urn:tributary:mill"`)
	m.refuses("get opcua struct where node = pump and url = "+m.server.URL, pgerr.InvalidParameterValue, "not a node id")
	m.refuses("get opcua struct where url = http://127.0.0.1", pgerr.InvalidParameterValue, "opc.tcp://")
	m.wants("get opcua client")
}

func (m machinery) storesEveryKindOfValue() {
	type value = opcuatest.Value
	kinds := []struct {
		value
		row string
	}{
		{value{Type: "Double", Value: 1e300}, "1e+300 | NULL | Good"},
		{value{Type: "Float", Value: 20.1}, "20.1 | NULL | Good"},
		{value{Type: "SByte", Value: -128}, "-128 | NULL | Good"},
		{value{Type: "UInt32", Value: 1<<32 - 1}, "4294967295 | NULL | Good"},
		{value{Type: "Int64", Value: 1<<53 + 1}, "9.007199254740992e+15 | 9007199254740993 | Good"},
		{value{Type: "UInt64", Value: uint64(1<<64 - 1)}, "1.8446744073709552e+19 | 18446744073709551615 | Good"},
		{value{Type: "Double", Value: "-0"}, "-0 | NULL | Good"},
		{value{Type: "Double", Value: "nan"}, "NULL | NaN | Good"},
		{value{Type: "Float", Value: "-inf"}, "NULL | -Infinity | Good"},
		{value{Type: "Boolean", Value: true}, "1 | NULL | Good"},
		{value{Type: "Boolean", Value: false}, "0 | NULL | Good"},
		{value{Type: "String", Value: "007 é"}, "NULL | 007 é | Good"},
		{value{Type: "String", Value: "a\x00"}, `NULL | \x6100 | Good`},
		{value{Type: "ByteString", Value: []byte{0, 255}}, `NULL | \x00ff | Good`},
		{value{Type: "DateTime", Value: "1650-01-02T03:04:05.25+01:00"}, "NULL | 1650-01-02T02:04:05.25Z | Good"},
		{value{Type: "Guid", Value: "72962b91-fa75-4ae6-8d28-b404dc7daf63"}, "NULL | 72962b91-fa75-4ae6-8d28-b404dc7daf63 | Good"},
		{value{Type: "LocalizedText", Value: "warm"}, "NULL | warm | Good"},
		{value{Type: "NodeId", Value: "ns=1;i=5"}, "NULL | ns=1;i=5 | Good"},
		{value{Type: "Double", Value: []string{"1.5", "nan"}}, `NULL | [1.5,"NaN"] | Good`},
		{value{Type: "Int16", Value: [][]int{{1, 2, 3}, {4, 5, 6}}}, "NULL | [[1,2,3],[4,5,6]] | Good"},
		{value{Type: "ExtensionObject", Value: []byte{1, 2}}, `NULL | {"encoding":"ns=2;i=7","body":"0102"} | Good`},
		{value{}, "NULL | NULL | Good"},
		{value{Type: "Double", Value: 5, Status: "UncertainLastUsableValue"}, "5 | NULL | UncertainLastUsableValue"},
		{value{Type: "Double", Value: 6, Status: "BadSensorFailure"}, "NULL | 6 | BadSensorFailure"},
	}
	var want []string
	for i, kind := range kinds {
		kind.At = "2026-01-02T03:04:05.678901+02:00"
		m.server.Add(fmt.Sprintf("kinds/%02d", i), kind.value)
		want = append(want, kind.row)
	}
	m.wants(m.running("kinds", ""), "opcua client 1 is running, with 24 variables")
	m.eventually("select value, text_value, status from kinds order by tag", want...)
	m.wants("select distinct timestamp from kinds", "2026-01-02 01:04:05.678901")

	// Each must also be recognised in the table.
	m.wants(m.running("kinds", ""), "opcua client 1 is already running, and browses again")
	m.eventuallyHolds("get opcua client", "subscribed | 24 | 0 | 0 | 0 | 24 | 0 | NULL")

	m.server.Set("kinds/11", value{Type: "String", Value: strings.Repeat("long ", 50_000), Untimed: true})
	m.eventually("select length(text_value) from kinds where timestamp between now() - interval '1 minute' and now()", "250000")
	m.wants("exit opcua client 1", "opcua client 1 has ended")
	m.refuses("exit opcua client 1", pgerr.UndefinedObject, "no opcua client 1")
	if left := m.server.Subscriptions(); left != 0 {
		m.t.Errorf("the server still has %d subscriptions", left)
	}
}

func (m machinery) leavesWhatPeopleDid() {
	for _, path := range []string{"hall/old/o'clock", "hall/taken", "hall/dropped"} {
		m.server.Add(path, at(0, 1))
	}
	m.Must("create table hall (n int)")
	m.refuses(m.running("hall", ""), pgerr.DatatypeMismatch, `no column "tag"`)
	m.Must("alter table hall rename to other; alter table other add timestamp timestamp")
	m.Must("create uns acme/hall/taken where dbms = postgres and table = other")
	m.wants(m.running("hall", ""), "opcua client 2 is running, with 3 variables")
	m.refuses(strings.Replace(m.running("hall", ""), "s=hall", "s=tree", 1), pgerr.DuplicateObject, "opcua client 2 already fills")
	m.Must("move uns acme/hall/old to acme/hall/new")
	m.Must("drop uns acme/hall/dropped")
	m.server.Add("hall/added", at(0, 1))
	m.wants(m.running("hall", "and security = sign"), "opcua client 2 is changed, with 4 variables")
	m.wants("select path, table_name, filter from tributary.uns where path like 'acme/hall/%' order by 1",
		"acme/hall/added | hall | tag = 'acme/hall/added'", "acme/hall/dropped | hall | tag = 'acme/hall/dropped'", "acme/hall/new | NULL | NULL",
		"acme/hall/new/o'clock | hall | tag = 'acme/hall/old/o''clock'", "acme/hall/taken | other | NULL")
	m.eventually("select count(*) from hall", "4")

	m.Must("drop table hall")
	m.server.Set("hall/added", at(1, 2))
	m.eventually("select tag, value, pg_typeof(text_value) from hall", "acme/hall/added | 2 | text")
	m.Must("exit opcua client 2")
}

func (m machinery) securesItsChannel() {
	m.server.Add("safe/v", at(0, 1))
	login := fmt.Sprintf("and user = %s and password = %q ", opcuatest.User, opcuatest.Password)
	admitted := func(more string) {
		m.t.Helper()
		m.wants(m.browsing("safe", more), "v | variable | nsu=urn:tributary:plant;s=safe/v")
	}
	refused := func(more, why string) {
		m.t.Helper()
		m.refuses(m.browsing("safe", more), pgerr.InvalidAuthorizationSpecification, why)
	}
	for _, policy := range []string{"Basic256Sha256", "Aes128_Sha256_RsaOaep", "Aes256_Sha256_RsaPss"} {
		admitted(login + "and security = sign and policy = " + policy)
		admitted(login + "and security = encrypt and policy = " + policy)
	}
	admitted(login + "and security = none")
	admitted("and security = none")
	m.refuses(m.running("safe", "and user = operator and password = hunter2"), pgerr.InvalidPassword, `the user "operator" or its password`)
	own := filepath.Join(m.config.Data, "opcua")
	admitted(fmt.Sprintf("and cert_file = %q and key_file = %q", filepath.Join(own, "client.der"), filepath.Join(own, "client-private.pem")))
	m.server.Trust(false)
	refused("", "does not trust the client's certificate")
	m.server.Trust(true)

	m.wants(m.running("safe", login), "opcua client 3 is running, with 1 variable")
	m.eventuallyHolds("get opcua client", "operator | encrypt | Aes256_Sha256_RsaPss | acme/safe | postgres | safe | subscribed")
	m.eventually("select value from safe", "1")
	for _, shown := range []string{"get opcua client", "get event log", "get error log"} {
		if text := fmt.Sprint(m.Must(shown).Rows); strings.Contains(text, "sesame") || strings.Contains(text, "hunter2") {
			m.t.Errorf("%s shows a password: %s", shown, text)
		}
	}

	m.server.Down()
	m.server.Offer("NoSecurity")
	m.server.Up()
	refused("", "does not offer security = encrypt")
	refused(login+"and security = none", "unprotected")
	admitted(login + "and security = none and clear_password = true")
	m.eventuallyHolds("get opcua client", "does not offer security = encrypt")

	m.server.Down()
	m.server.Offer()
	m.server.Rekey()
	m.server.Set("safe/v", at(1, 2))
	m.server.Up()
	refused("", "certificate is not trusted")
	refused(login+"and security = none", "certificate is not trusted")
	m.restart()
	m.eventuallyHolds("get opcua client", "certificate is not trusted")
	m.wants("select max(value) from safe", "1")
	file := filepath.Join(m.t.TempDir(), "server.der")
	if err := os.WriteFile(file, m.server.Certificate(), 0o600); err != nil {
		m.t.Fatal(err)
	}
	admitted(fmt.Sprintf("and server_cert_file = %q", file))
	refused("and server_fingerprint = "+strings.Repeat("0", 64), "certificate is not trusted")
	m.eventually("select max(value) from safe", "2")
	m.Must("exit opcua client 3")
}

func (m machinery) keepsReadingsUntilItCanStoreThem() {
	stored, rejected := int(m.sample(`ingest_rows_total{door="opcua",outcome="stored"}`)), int(m.sample(`ingest_rows_total{door="opcua",outcome="rejected"}`))
	m.server.Add("held/v", at(0, 1))
	m.Must("create table held (timestamp timestamp, tag text, value float8 check (value > 0), text_value text, status text)")
	m.Must(m.running("held", ""))
	m.eventually("select value from held", "1")
	m.Must("alter table held rename status to quality")
	m.server.Set("held/v", at(1, 2))
	m.eventuallyHolds("get opcua client", `waiting | 1 | 0 | 1 | 0 | 0 | 0 | table "held" has no column "status"`)
	m.server.Set("held/v", at(2, -3))
	m.server.Set("held/v", at(3, 4))
	m.Must("alter table held rename quality to status")
	m.eventuallyHolds("get opcua client", "subscribed | 1 | 0 | 3 | 1 | 0 | 0")
	m.wants("select value from held order by timestamp", "1", "2", "4")
	m.serves(ingested("opcua", "stored", stored+3), ingested("opcua", "rejected", rejected+1))
	m.Must("exit opcua client 4")
}

func (m machinery) storesAReadingOnceAcrossOutages() {
	m.server.Add("line/moving", at(0, 1))
	m.server.Add("line/rewound", at(30, 10))
	m.server.Add("line/untimed", opcuatest.Value{Type: "Double", Value: 100, Untimed: true})
	m.server.Down()
	m.eventuallyHolds(m.running("line", ""), "opcua client 5 is running, and waits for its server")
	m.server.Up()
	const total = "select count(*), sum(value) from line"
	m.eventually(total, "3 | 111")
	m.server.Set("line/rewound", at(20, 20))
	m.server.Set("line/moving", at(1, 2))
	m.server.Set("line/moving", at(2, 3))
	m.eventually(total, "6 | 136")

	m.server.Down()
	m.eventuallyHolds("get opcua client", "connecting")
	m.server.Renumber()
	m.server.Set("line/moving", at(3, 4))
	m.server.Up()
	m.eventuallyHolds("get opcua client", "subscribed | 3 | 0 | 7 | 0 | 2 | 0")
	m.wants(total, "7 | 140")

	m.stop()
	m.server.Down()
	m.server.Renumber()
	m.start()
	m.eventuallyHolds("get opcua client", "refused")
	m.server.Up()
	m.eventuallyHolds("get opcua client", "subscribed | 3 | 0 | 0 | 0 | 3 | 0")
	m.server.Set("line/moving", at(4, 5))
	m.eventually(total, "8 | 145")
	m.eventuallyHolds("get processes", "subscribed: 1 of 1")
}

// The readings cannot be stored until a transaction ends, which it does only once the drain has begun.
func (m machinery) storesWhatWaitsWhileItDrains() {
	m.server.Add("last/v", at(0, 1))
	m.Must(strings.Replace(m.running("last", ""), "ns=2", "nsu=urn:tributary:plant", 1)) // the server has been renumbered
	m.eventually("select count(*) from last", "1")
	m.Must("alter table last rename status to quality")
	m.server.Set("last/v", at(1, 2))
	m.eventuallyHolds("get opcua client", `table "last" has no column "status"`)
	m.Must("begin; alter table last rename quality to status")
	drained := make(chan error, 1)
	go func() { drained <- m.Drain(patience) }()
	m.await("the drain has begun", func() bool {
		status, _ := fetch(m.t, http.MethodGet, "http://"+m.HTTP+"/healthz", "")
		return status == http.StatusServiceUnavailable
	})
	m.Must("commit")
	if err := <-drained; err != nil {
		m.t.Fatal(err)
	}
	// A server that was up would give its present value again.
	m.server.Down()
	m.restart()
	m.wants("select value from last order by timestamp", "1", "2")
}
