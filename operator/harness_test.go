package operator_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gossip"
	"tributary/internal/engine"
	"tributary/internal/peer"
	"tributary/internal/pgtest"
	"tributary/ledger"
	"tributary/operator"
	"tributary/operator/remote"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
	"tributary/operator/store/sqlite"
	"tributary/planner/bind"
	"tributary/planner/parse"
	"tributary/planner/plan"
)

// patience bounds every wait.
const patience = 20 * time.Second

func TestMain(m *testing.M) {
	code := pgtest.Main(m)
	if err := goleak.Find(); err != nil && code == 0 {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

const db = "plant"

var quiet = slog.New(slog.DiscardHandler)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err error, code pgerr.Code) {
	t.Helper()
	if !pgerr.Is(err, code) {
		t.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
}

// member is a ledger on a peer port.
type member struct {
	node   ledger.Node
	ledger *ledger.Ledger
	server *peer.Server
	pool   *peer.Pool
	gossip *gossip.Gossip
}

func newMember(t testing.TB, node ledger.Node, join ...string) *member {
	t.Helper()
	m := &member{pool: peer.Security{}.NewPool()}
	t.Cleanup(m.pool.Close)
	var err error
	m.ledger, err = ledger.Open(ledger.Config{Path: filepath.Join(t.TempDir(), "ledger"), Node: node.Name})
	must(t, err)
	t.Cleanup(func() { must(t, m.ledger.Close()) })
	m.server, err = peer.Security{}.Listen("127.0.0.1:0", "")
	must(t, err)
	t.Cleanup(m.server.Close)
	node.IP, node.Port = m.server.HostPort()
	m.node = node
	m.gossip, err = gossip.Start(t.Context(), gossip.Config{Node: node, Join: join, Ledger: m.ledger, Server: m.server, Pool: m.pool, Log: quiet, Pace: 100 * time.Millisecond})
	must(t, err)
	t.Cleanup(m.gossip.Stop)
	return m
}

// site is an operator, and a second node that calls it as a gateway would.
type site struct {
	t            testing.TB
	host, caller *member
	client       remote.Client
	config       operator.Config
	operator     *operator.Operator
}

var prefixes atomic.Int64

// onEachStore runs a test against an operator on SQLite and one on PostgreSQL.
func onEachStore(t *testing.T, test func(*testing.T, *site)) {
	t.Run("sqlite", func(t *testing.T) { test(t, newSite(t, sqlite.Folder(t.TempDir()))) })
	t.Run("postgres", func(t *testing.T) {
		test(t, newSite(t, postgres.Server{URL: pgtest.Shared(t).URL("postgres"), Prefix: fmt.Sprintf("site%d_", prefixes.Add(1))}))
	})
}

func newSite(t testing.TB, location store.Location) *site {
	t.Helper()
	s := &site{t: t, host: newMember(t, ledger.Node{Name: "edge", Cluster: "north", Roles: []ledger.Role{ledger.Operator}})}
	s.caller = newMember(t, ledger.Node{Name: "front", Roles: []ledger.Role{ledger.Query}}, s.host.server.Address())
	s.client = remote.Client{Pool: s.caller.pool, Idle: new(remote.Idle), Ledger: s.caller.ledger, Address: s.caller.server.Address()}
	e, err := engine.Open(engine.Config{TempDir: t.TempDir()})
	must(t, err)
	t.Cleanup(e.Close)
	s.config = operator.Config{
		Node: s.host.node, Ledger: s.host.ledger, Gossip: s.host.gossip, Engine: e,
		Location: location, DataDir: t.TempDir(), TempDir: t.TempDir(), Log: quiet,
	}
	s.start()
	t.Cleanup(s.stop)
	s.publish(ledger.CreateDatabase(db))
	return s
}

func (s *site) start() {
	var err error
	s.operator, err = operator.Open(s.config)
	must(s.t, err)
	s.operator.Serve(s.host.server)
}

func (s *site) stop() { must(s.t, s.operator.Close()) }

func (s *site) view() *ledger.View { return s.caller.ledger.View() }

// publish changes only the caller's ledger, so that the operator has to fetch the change.
func (s *site) publish(changes ...ledger.Change) {
	s.t.Helper()
	must(s.t, s.caller.ledger.Publish(changes...))
}

// client is the least of a gateway that can take SQL to one operator.
type client struct {
	*site
	*remote.Conversation
	inTransaction bool
	savepoints    map[string]remote.Savepoint
	// pinned, if set, is the view that statements are bound against.
	pinned *ledger.View
}

func (s *site) connect() *client {
	c := &client{site: s, Conversation: s.client.Converse(s.host.node), savepoints: map[string]remote.Savepoint{}}
	s.t.Cleanup(c.Close)
	return c
}

// answer is what a statement gave.
type answer struct {
	lines    []string
	affected int64
	report   *plan.Report
}

func (c *client) catalog() *ledger.View {
	if c.pinned != nil {
		return c.pinned
	}
	return c.view()
}

func (c *client) bind(sql string) (plan.Statement, error) {
	parsed, err := parse.Parse(sql)
	if err != nil {
		return nil, err
	}
	bound, err := bind.Bind(parsed[0], bind.Context{Catalog: c.catalog(), Database: db, Env: &function.Env{Context: context.Background(), Zone: datetime.UTC}})
	if err != nil {
		return nil, err
	}
	return bound.Statement, nil
}

func (c *client) begin() {
	c.Begin(remote.Statement{Database: db, Zone: "UTC", InTransaction: c.inTransaction})
}

func (c *client) try(sql string) (answer, error) {
	ctx := c.t.Context()
	switch verb, name, _ := strings.Cut(sql, " "); verb {
	case "begin":
		c.inTransaction = true
		return answer{}, nil
	case "commit":
		c.inTransaction = false
		return answer{}, c.Commit(ctx)
	case "savepoint":
		c.savepoints[name] = c.Savepoint()
		return answer{}, nil
	case "rollback":
		c.inTransaction = name != ""
		return answer{}, c.RollbackTo(ctx, c.savepoints[strings.TrimPrefix(name, "to ")])
	}
	statement, err := c.bind(sql)
	if err != nil {
		return answer{}, err
	}
	c.begin()
	defer c.Finish()
	switch s := statement.(type) {
	case *plan.Select:
		return c.ask(remote.Query{Tree: s.Query, Analyze: true}, s.Query)
	case *plan.Modify:
		return c.ask(remote.Query{Tree: s.Query, Write: s.Write}, s.Write.Returning)
	case *plan.Truncate:
		return answer{}, c.Truncate(ctx, remote.Truncation{Tables: s.Tables, Restart: s.RestartIdentity})
	case *plan.Define:
		return answer{}, c.caller.ledger.Publish(changesOf(c.view(), s)...)
	}
	return answer{}, pgerr.Unsupported("%T", statement)
}

func changesOf(view *ledger.View, d *plan.Define) (changes []ledger.Change) {
	if d.Create != nil {
		t := d.Create.Clone()
		t.Generation = view.NewGeneration(t)
		changes = append(changes, view.PutTable(t))
	}
	for _, t := range d.Alter {
		changes = append(changes, view.PutTable(t))
	}
	for _, t := range d.DropTables {
		changes = append(changes, view.DropTable(t))
	}
	return changes
}

func (c *client) ask(q remote.Query, shape *tree.Rel) (a answer, err error) {
	result, err := c.Query(c.t.Context(), q)
	if err != nil {
		return a, err
	}
	all, err := rows.Collect(result)
	for _, row := range all {
		fields := make([]string, len(row))
		for i, column := range shape.Output() {
			if fields[i] = "NULL"; !row[i].IsNull() {
				fields[i] = types.Format(column.Type, row[i], types.Context{Zone: datetime.UTC})
			}
		}
		a.lines = append(a.lines, strings.Join(fields, "|"))
	}
	a.affected, a.report = result.Affected, result.Report
	return a, err
}

// run runs statements that must succeed, and gives the last one's answer.
func (c *client) run(statements ...string) (a answer) {
	c.t.Helper()
	for _, sql := range statements {
		var err error
		if a, err = c.try(sql); err != nil {
			c.t.Fatalf("%s: %v", sql, err)
		}
	}
	return a
}

func (c *client) want(sql string, lines ...string) {
	c.t.Helper()
	if got := c.run(sql).lines; !slices.Equal(got, lines) {
		c.t.Fatalf("%s: got %q, want %q", sql, got, lines)
	}
}

func (c *client) fails(sql string, code pgerr.Code) {
	c.t.Helper()
	_, err := c.try(sql)
	wantCode(c.t, err, code)
}

func (c *client) table(name string) *schema.Table { return c.catalog().Table(db, name) }

// copyInto is the query of a COPY whose rows come from next, which is given the number of the chunk.
func copyInto(t *schema.Table, next func(chunk int) ([]rows.Row, error)) remote.Query {
	input := &tree.Rel{Op: tree.Input, Ref: plan.Copied}
	for i, c := range t.Columns {
		input.Columns = append(input.Columns, tree.Column{ID: tree.ColumnID(i + 1), Type: c.Type})
	}
	chunk := -1
	open := func() (rows.Reader, error) {
		return rows.Func(func() ([]rows.Row, error) {
			chunk++
			return next(chunk)
		}, nil), nil
	}
	return remote.Query{Tree: input, Write: &plan.Write{Kind: plan.Insert, Table: t}, Inputs: []remote.Input{{Ref: plan.Copied, Open: open}}}
}

// counting gives that many chunks of one column, which counts from 1.
func counting(chunks int) func(int) ([]rows.Row, error) {
	return func(n int) ([]rows.Row, error) {
		if n == chunks {
			return nil, io.EOF
		}
		chunk := rows.NewChunk(rows.ChunkSize, 1)
		for i, row := range chunk {
			row[0] = types.NewInt(int64(n*rows.ChunkSize + i + 1))
		}
		return chunk, nil
	}
}
