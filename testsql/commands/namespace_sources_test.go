package commands

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tributary/internal/mqtttest"
	"tributary/internal/opcuatest"
	"tributary/internal/pgtest"
	"tributary/testsql/client"
)

// reference is a real PostgreSQL with a table of every reading that the network is given.
type reference struct{ *client.Conn }

// series makes up readings for a path, and notes them. They are quarters, whose sums are exact in any order.
func (r reference) series(path string, first float64, count int) (values []string) {
	for i := range count {
		values = append(values, fmt.Sprint(first+float64(i*i%37)/4))
	}
	r.Must(fmt.Sprintf("insert into readings select '%s', unnest(array[%s]::float8[])", path, strings.Join(values, ", ")))
	return values
}

func each(format string, values []string) (texts []string) {
	for _, v := range values {
		texts = append(texts, fmt.Sprintf(format, v))
	}
	return texts
}

// agent calls a tool at a node's MCP door, and gives its structured result as JSON.
func (s *site) agent(tool string, arguments map[string]string) string {
	s.t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(s.t.Context(), &sdk.StreamableClientTransport{Endpoint: "http://" + s.HTTP + "/mcp"}, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(s.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil || result.IsError {
		said, _ := json.Marshal(result)
		s.t.Fatalf("%s: %s %v", tool, said, err)
	}
	text, _ := json.Marshal(result.StructuredContent)
	return string(text)
}

func TestOneQueryAveragesABranchThatFourSourcesBuilt(t *testing.T) {
	t.Parallel()
	server, eastBroker, westBroker, p := opcuatest.Start(t), mqtttest.Start(t), mqtttest.Start(t), startRegion(t)
	pg := reference{client.Connect(t, pgtest.Shared(t).URL("postgres"))}
	pg.Must("create temporary table readings (path text, value float8)")

	// Topics: each site has a broker, and both hear of the oven.
	p.east.Must(dynamic(eastBroker, "acme/#", ""))
	p.west.Must(dynamic(westBroker, "acme/#", ""))
	eastBroker.Publish("acme/line1/oven", pg.series("acme/line1/oven", 180, 300)...)
	westBroker.Publish("acme/line1/oven", pg.series("acme/line1/oven", 220, 70)...)
	eastBroker.Publish("acme/line1/belt", each(`{"speed": %s, "state": "on"}`, pg.series("acme/line1/belt/speed", 3, 150))...)
	eastBroker.Publish("acme/line10/oven", pg.series("acme/line10/oven", 9000, 20)...)

	// OPC UA, at the west site. A server reports only the latest value, so each is awaited.
	tags := []string{"Force", "Ram/Stroke"}
	for _, tag := range tags {
		server.Add("Press/"+tag, opcuatest.Double(0.5))
		pg.Must("insert into readings values ('acme/line1/press/" + tag + "', 0.5)")
	}
	p.west.Must(fmt.Sprintf("run opcua client where url = %s and node = %q and dbms = postgres and namespace = acme/line1/press and interval = 10",
		server.URL, opcuatest.ID("Press")))
	for round := range 3 {
		p.query.eventually("select count(*) from uns('acme/line1/press/#')", fmt.Sprint(len(tags)*(round+1)))
		for i, tag := range tags {
			value := 500 + float64(100*i+round)
			pg.series("acme/line1/press/"+tag, value, 1)
			server.Set("Press/"+tag, opcuatest.Double(value))
		}
	}

	// A command and an agent each tie a part of a table that lies at both sites.
	p.query.Must("create table meters (at timestamptz default now(), device text, level float8)")
	for i, s := range []*site{p.east, p.west} {
		for device, path := range map[string]string{"tank": "acme/line1/tank", "silo": "acme/line1/store/silo", "well": "untied"} {
			s.Must("insert into meters (device, level) values " + strings.Join(each("('"+device+"', %s)", pg.series(path, float64(40*i), 50+30*i)), ", "))
		}
	}
	p.east.Must(`create uns acme/line1/tank where dbms = postgres and table = meters and filter = "device = 'tank'" and value_column = level`)
	p.west.agent("extend_namespace", map[string]string{"path": "acme/line1/store/silo", "database": "postgres", "table": "meters",
		"filter": "device = 'silo'", "value_column": "level"})

	p.query.eventually("select count(*) from uns('acme/#')", pg.Must("select count(*) from readings where path like 'acme/%'").Lines(true)...)
	p.query.wants(tiedPaths, "acme/line1/belt", "acme/line1/oven", "acme/line1/press/Force", "acme/line1/press/Ram/Stroke",
		"acme/line1/store/silo", "acme/line1/tank", "acme/line10/oven")

	const branch, same = "uns('acme/line1/#')", "readings where path like 'acme/line1/%'"
	const average, byPath = "select avg(value) from %s", `select path, count(*), min(value), avg(value) from %s group by path order by path collate "C"`
	// There is a fetch for the tables at east alone (one path), for those at both sites (three), and for those at west alone (two).
	for query, sent := range map[string][]string{average: {"east 1", "east 1", "west 1", "west 1"}, byPath: {"east 1", "east 3", "west 2", "west 3"}} {
		p.query.wants(fmt.Sprintf(query, branch), pg.Must(fmt.Sprintf(query, same)).Lines(true)...)
		plan := strings.Join(p.query.Must("explain analyze "+fmt.Sprintf(query, branch)).Lines(true), "\n")
		if got := rowsSent(plan); !slices.Equal(got, sent) {
			t.Errorf("the clusters sent %q rows, want %q, one for each group of a fetch:\n%s", got, sent, plan)
		}
	}
	want := pg.Must(fmt.Sprintf(average, same)).Rows[0][0]
	if got := p.query.agent("run_sql", map[string]string{"database": "postgres", "sql": fmt.Sprintf(average, branch)}); !strings.Contains(got, `[["`+want+`"]]`) {
		t.Errorf("an agent is told %s, want %s", got, want)
	}
}

var sending = regexp.MustCompile(`Cluster (\w+), node \w+: sent (\d+) row`)

// rowsSent gives the cluster and the count of rows of each fetch in a plan.
func rowsSent(plan string) (sent []string) {
	for _, found := range sending.FindAllStringSubmatch(plan, -1) {
		sent = append(sent, found[1]+" "+found[2])
	}
	slices.Sort(sent)
	return sent
}
