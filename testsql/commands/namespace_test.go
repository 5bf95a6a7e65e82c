package commands

import (
	"context"
	"fmt"
	"log/slog"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/gateway/command/namespace"
	"tributary/ledger"
	"tributary/ledger/uns"
)

func TestNamespaceByHand(t *testing.T) {
	t.Parallel()
	p := startPlant(t)
	q, other := p.query, p.operator2
	q.Must("create table readings (timestamp timestamp, device text, value float8)")
	const tie = " where dbms = postgres and table = readings"

	t.Run("commands", func(*testing.T) {
		q.wants(`create uns "Acme/Tromsø/line 1/温度"`+tie+` and filter = "device = 'a'" and value_column = Value`, "Acme/Tromsø/line 1/温度 | created")
		q.eventuallyHolds("get event log", "and value_column = ")
		other.wants("create uns Acme/Tromsø", "Acme/Tromsø | unchanged")
		other.wants("create uns Acme/Tromsø"+tie, "Acme/Tromsø | tied")
		other.wants("get uns where depth = 1", "Acme | Acme | NULL | 1 | f | NULL | NULL | NULL | NULL | NULL | NULL | "+uns.Path("Acme").ID())
		other.wants("select u.name, parent, depth, filter, value_column, t.name from tributary.uns u join tributary.tables t on t.name = table_name where leaf",
			"温度 | Acme/Tromsø/line 1 | 4 | device = 'a' | value | readings")
		q.refuses("get uns acme", pgerr.UndefinedObject, `"acme"`)
		q.refuses("create uns a//b", pgerr.InvalidParameterValue, "empty")
		q.refuses("create uns a where table = readings", pgerr.SyntaxError, "dbms")
		q.refuses("create uns a where dbms = postgres and table = none", pgerr.UndefinedTable, "none")
		q.refuses("create uns a"+tie+` and filter = "none = 1"`, pgerr.UndefinedColumn, "none")
		q.refuses("create uns a"+tie+" and time_column = none", pgerr.UndefinedColumn, "none")
		q.refuses("move uns Acme to Acme/Tromsø/x", pgerr.InvalidRecursion, "cycle")
		q.wants(`move uns "Acme/Tromsø/line 1" to 'Acme/line 2'`, "Acme/line 2 | 2 | moved")
		other.wants("select path from tributary.uns", "Acme", "Acme/Tromsø", "Acme/line 2", "Acme/line 2/温度")
		q.wants("drop uns Acme", "Acme | 4 | dropped")
		other.wants("get uns")
		q.Must("begin; declare uns cursor for select 1; move uns; commit")
	})

	t.Run("policies", func(*testing.T) {
		insert := func(fields string) string { return `blockchain insert where policy = {"uns": {` + fields + `}}` }
		boiler := `"name": "boiler", "parent": "hq", "dbms": "postgres", "table": "readings"`
		q.refuses(insert(boiler), pgerr.UndefinedObject, "parent is missing")
		q.wants(insert(`"id": "hq", "name": "acme", "owner": "Operations"`), "uns | hq | global | inserted")
		q.refuses(insert(boiler+`, "where": "none > 0"`), pgerr.UndefinedColumn, "none")
		id := uns.Path("acme/boiler").ID()
		q.Must(`prepared = blockchain prepare policy {"uns": {` + boiler + `}}`)
		q.wants("blockchain insert where policy = !prepared", "uns | "+id+" | global | inserted")
		q.wants(insert(boiler), "uns | "+id+" | global | unchanged")
		q.refuses(insert(`"namespace": "acme/boiler"`), pgerr.DuplicateObject, "blockchain update")
		q.Must("create uns acme/pump")
		other.wants("blockchain get root policies include uns bring [id] / [owner]", "hq/Operations")
		other.wants("blockchain get uns where parent = hq bring [namespace] separator = ,", "acme/boiler,acme/pump")
		other.wants("blockchain get uns where table = readings bring [name]", "boiler")
		q.refuses(`blockchain update where policy = {"uns": {"id": "hq", "name": "acme", "parent": "`+id+`"}}`, pgerr.InvalidRecursion, "cycle")
		q.wants(`blockchain update where policy = {"uns": {"namespace": "acme/boiler"}}`, "uns | "+id+" | global | updated")
		other.wants("select count(table_name) from tributary.uns", "0")
		q.refuses("blockchain drop policy where id = hq", pgerr.DependentObjectsStillExist, "drop uns")
		q.wants("blockchain drop policy where id = "+id, "uns | "+id+" | dropped")
	})

	t.Run("a table that changes", func(*testing.T) {
		q.Must("create table old (timestamp timestamp, value float8)")
		q.Must("create uns kept where dbms = postgres and table = old")
		const ties = "select table_name, table_exists from tributary.uns where path = 'kept'"
		q.Must("begin; alter table old rename to never; rollback")
		other.wants(ties, "old | t")
		q.Must("alter table old rename to renamed")
		other.wants(ties, "renamed | t")
		q.Must("drop table renamed")
		other.wants(ties, "renamed | f")
	})
}

// drafts is a ledger that signs nothing, and so takes many nodes quickly.
type drafts struct {
	view         *ledger.View
	publications int
}

func (d *drafts) View() *ledger.View { return d.view }

func (d *drafts) Publish(_ context.Context, changes ...ledger.Change) error {
	d.view = d.view.With(changes...)
	d.publications++
	return d.view.Err()
}

func TestLargeBranchIsDroppedInSteps(t *testing.T) {
	t.Parallel()
	nodes := []uns.Node{{Path: "other"}}
	for i := range 10_000 {
		nodes = append(nodes, uns.Node{Path: uns.Path(fmt.Sprintf("big/%d/%d", i%10, i))})
	}
	d := &drafts{view: ledger.Empty().With(ledger.PutNamespace(nodes...))}
	registry := command.NewRegistry(nil, d.View, slog.New(slog.DiscardHandler))
	registry.Add("Namespace", namespace.Commands(d)...)
	call, err := registry.Require(command.Caller{User: access.Admin}, "drop uns big")
	if err != nil {
		t.Fatal(err)
	}
	reader, err := call.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	reply, err := rows.Collect(reader)
	if err != nil || reply[0][1].Int() != 10_011 || d.publications != 2 || len(d.view.Namespace().Branch(uns.Root, uns.MaxDepth)) != 1 {
		t.Errorf("got %v, %v after %d publications, and %d nodes are left", reply, err, d.publications, len(d.view.Namespace().Branch(uns.Root, uns.MaxDepth)))
	}
}
