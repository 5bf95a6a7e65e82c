package security

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tributary/internal/restclient"
)

// agent is a user's MCP client.
type agent struct {
	t *testing.T
	*sdk.ClientSession
}

// connectAgent speaks a version of the protocol, or the latest if that is empty.
func (p *plant) connectAgent(t *testing.T, u user, version string) (agent, error) {
	address, client, err := restclient.Config{Address: p.hub.HTTP, User: string(u), Password: u.password()}.Open()
	p.check(err)
	t.Cleanup(client.CloseIdleConnections)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: address + "/mcp", HTTPClient: client}, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		t.Cleanup(func() { _ = session.Close() })
	}
	return agent{t, session}, err
}

func (p *plant) agent(t *testing.T, u user) agent {
	a, err := p.connectAgent(t, u, "")
	p.check(err)
	return a
}

func (a agent) try(ctx context.Context, tool, arguments string) (*sdk.CallToolResult, error) {
	return a.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
}

// call gives the text of a result, which must say the same as its structured form.
func (a agent) call(tool, arguments string) (text string, failed bool) {
	a.t.Helper()
	result, err := a.try(a.t.Context(), tool, arguments)
	if err != nil {
		a.t.Fatalf("%s %s: %v", tool, arguments, err)
	}
	text = result.Content[0].(*sdk.TextContent).Text
	var decoded any
	if !result.IsError && (json.Unmarshal([]byte(text), &decoded) != nil || !reflect.DeepEqual(decoded, result.StructuredContent)) {
		a.t.Errorf("%s %s gives the text %s, and the structure %v", tool, arguments, text, result.StructuredContent)
	}
	return text, result.IsError
}

func (a agent) gets(tool, arguments, want string) {
	a.t.Helper()
	if got, failed := a.call(tool, arguments); failed || !strings.Contains(got, want) {
		a.t.Errorf("%s %s\ngives %.2000s\n want %s", tool, arguments, got, want)
	}
}

func (a agent) fails(tool, arguments, want string) {
	a.t.Helper()
	if got, failed := a.call(tool, arguments); !failed || !strings.Contains(got, want) {
		a.t.Errorf("%s %s\ngives %.2000s\n want a failure with %s", tool, arguments, got, want)
	}
}

// asking is the arguments of run_sql in database plant.
func asking(sql string, more ...string) string {
	text, _ := json.Marshal(sql)
	return "{" + strings.Join(append(more, `"database":"plant","sql":`+string(text)), ",") + "}"
}

func TestAgents(t *testing.T) {
	p := startPlant(t)
	for _, part := range []struct {
		name string
		run  func(*plant, *testing.T)
	}{
		{"the door", (*plant).agentDoor}, {"tables", (*plant).agentTables}, {"only queries", (*plant).agentOnlyReads},
		{"results", (*plant).agentResults}, {"cancelling", (*plant).agentCancels}, {"the namespace", (*plant).agentNamespace},
		{"rights", (*plant).agentRights}, {"a site is away", (*plant).agentWithoutSite},
	} {
		t.Run(part.name, func(t *testing.T) { part.run(p, t) })
	}
}

func (p *plant) agentDoor(t *testing.T) {
	if _, err := p.connectAgent(t, anonymous, ""); err == nil || !strings.Contains(err.Error(), "Unauthorized") {
		t.Errorf("a client with no password gets %v", err)
	}
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	for _, c := range []struct {
		user               user
		method, body, from string
		want               string
	}{
		{reader, http.MethodPost, ping, "", `"result":{}`},
		{anonymous, http.MethodPost, ping, "", string(loggedOut)},
		{reader, http.MethodPost, ping, "https://elsewhere.example", string(denied)},
		{reader, http.MethodGet, "", "", "/mcp takes POST"},
		{reader, http.MethodPost, ping + strings.Repeat(" ", 1<<20), "", "the body is over"},
		{reader, http.MethodPost, "[" + ping + "]", "", "no batch"},
		{reader, http.MethodPost, strings.Repeat("[", 1<<19), "", "not JSON"},
		{reader, http.MethodPost, "\"\xff\"", "", "22021"},
		{reader, http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_tables","arguments":null}}`, "", "readings"},
	} {
		got := p.http(c.user, c.method, "/mcp", c.body, "Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Origin", c.from)
		if !strings.Contains(got.text, c.want) {
			t.Errorf("%s: %s %.100q gives %v, want %s", c.user, c.method, c.body, got, c.want)
		}
	}
	a := p.agent(t, reader)
	listed, err := a.ListTools(t.Context(), nil)
	p.check(err)
	onlyReads := map[string]bool{}
	for _, tool := range listed.Tools {
		onlyReads[tool.Name] = tool.Annotations.ReadOnlyHint
	}
	want := map[string]bool{"list_tables": true, "describe_table": true, "browse_namespace": true, "run_sql": true, "extend_namespace": false}
	if !reflect.DeepEqual(onlyReads, want) {
		t.Errorf("the tools and their read-only hints are %v", onlyReads)
	}
}

func (p *plant) agentRights(t *testing.T) {
	const tie = `{"path":"mine/t","database":"plant","table":"sensors"}`
	for _, u := range []user{reader, writer} {
		a := p.agent(t, u)
		a.gets("list_tables", `{}`, `{"tables":[{"database":"plant","name":"readings","kind":"table"}]}`)
		a.gets("run_sql", asking("table readings"), `"rows":[["1"]]`)
		a.gets("run_sql", asking("select current_user, count(*) from tributary.queries where user_name <> current_user"), `[["`+string(u)+`","0"]]`)
		a.gets("browse_namespace", `{}`, `"path":"acme"`)
		a.fails("describe_table", `{"database":"plant","table":"recipes"}`, string(denied))
		a.fails("run_sql", asking("table recipes"), string(denied))
		a.fails("run_sql", asking("select * from uns('acme/#')"), string(denied))
		a.fails("extend_namespace", tie, string(denied))
		a.fails("extend_namespace", `{"path":"mine"}`, string(denied))
	}
	p.wants(admin, "select distinct user_name from tributary.queries where query = 'table recipes' and error_code = '42501'", "reader", "writer")
	if log := answered(p.admin.Must("get event log")).text; !strings.Contains(log, "user=reader tool=run_sql") {
		t.Errorf("the event log lacks the reader's query:\n%s", log)
	}

	a := p.agent(t, writer)
	p.admin.Must("grant create on database plant to writer")
	a.fails("extend_namespace", tie, string(denied))
	p.admin.Must("grant select on sensors to writer")
	a.gets("extend_namespace", tie, `"table":"sensors"`)
	a.fails("extend_namespace", `{"path":"mine/t","database":"plant","table":"sensors","filter":"value > 0"}`, string(denied))
	p.admin.Must("revoke select on readings from writer")
	a.fails("run_sql", asking("table readings"), string(denied))
	p.admin.Must("drop user writer")
	if _, err := a.try(t.Context(), "list_tables", `{}`); err == nil || !strings.Contains(err.Error(), "Unauthorized") {
		t.Errorf("a dropped user gets %v", err)
	}
}
