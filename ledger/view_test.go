package ledger

import (
	"context"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

func TestDroppedDatabaseComesBackEmpty(t *testing.T) {
	a, b := newSite(t, "a", 1), newSite(t, "b", 2)
	a.publish(CreateDatabase("d"))
	table := newTable(a.View(), "d", "t", "ts timestamp")
	a.publish(a.View().PutTable(table), Host(table, "c"), a.View().PutView(&schema.View{Database: "d", Name: "v"}),
		PutPartitionRule(schema.PartitionRule{Database: "d", Table: "*", Column: "ts", Count: 1, Unit: schema.Day}))
	equal(t, b.View().Dropped(table.Generation), false)
	level(a, b)
	meanwhile := newTable(b.View(), "d", "u", "x int4")
	b.publish(b.View().PutTable(meanwhile))
	a.publish(DropDatabase("d"))
	equal(t, a.View().Databases(), []string{"postgres"})
	a.publish(CreateDatabase("d"))
	level(a, b)

	v := b.View()
	equal(t, v.Databases(), []string{"d", "postgres"})
	equal(t, len(v.Tables("d"))+len(v.Views("d"))+len(rulesOf(v, "d"))+len(v.Hosts(table.Generation)), 0)
	equal(t, v.Dropped(table.Generation) && v.Dropped(meanwhile.Generation), true)
	equal(t, len(v.Policies(AnyType)), 1)
	if newTable(v, "d", "t", "ts timestamp").Generation == table.Generation {
		t.Error("a table of the new database has the old one's generation")
	}
	fails(t, a.Publish(DropDatabase("postgres")), pgerr.ObjectInUse, "postgres")
	fails(t, a.Publish(DropDatabase("e")), pgerr.InvalidCatalogName, `"e"`)
}

func TestOvertakenChangesFail(t *testing.T) {
	s := newSite(t, "a", 1)
	s.publish(CreateDatabase("d"), s.View().PutView(&schema.View{Database: "postgres", Name: "v"}))
	table := s.create("t", "a int4")
	old := s.View()
	s.create("u", "a int4")
	s.alter("t", func(t *schema.Table) { addColumn(t, "b text") })
	s.publish(DropDatabase("d"), CreateDatabase("d"), old.PutView(&schema.View{Database: "postgres", Name: "v", Text: "new"}))
	altered := table.Clone()
	addColumn(altered, "c text")
	renamed := s.table("t").Clone()
	renamed.Name = "u"

	before := describe(s.View())
	for _, c := range []struct {
		change Change
		code   pgerr.Code
	}{
		{CreateDatabase("d"), pgerr.DuplicateDatabase},
		{old.PutTable(newTable(old, "postgres", "u", "a int4")), pgerr.DuplicateTable},
		{old.PutTable(newTable(old, "postgres", "u", "z text")), pgerr.DuplicateTable},
		{old.PutTable(newTable(old, "postgres", "v", "z text")), pgerr.DuplicateTable},
		{old.PutView(&schema.View{Database: "postgres", Name: "u"}), pgerr.DuplicateTable},
		{s.View().PutTable(renamed), pgerr.DuplicateTable},
		{old.PutTable(altered), pgerr.SerializationFailure},
		{old.DropTable(table), pgerr.SerializationFailure},
		{old.PutView(&schema.View{Database: "postgres", Name: "v", Text: "other"}), pgerr.SerializationFailure},
		{old.DropView(old.View("postgres", "v")), pgerr.SerializationFailure},
		{old.PutTable(newTable(old, "d", "t", "a int4")), pgerr.SerializationFailure},
		{old.PutTable(newTable(old, "none", "t", "a int4")), pgerr.InvalidCatalogName},
		{old.PutTable(&schema.Table{Database: "postgres", Name: "no generation"}), pgerr.InvalidObjectDefinition},
	} {
		fails(t, s.Publish(CreateDatabase("with it"), c.change), c.code, "")
		fails(t, s.View().With(c.change).Err(), c.code, "")
	}
	equal(t, describe(s.View()), before)
}

func TestDraftSeesItselfAndPublishesAlike(t *testing.T) {
	s := newSite(t, "a", 1)
	base := s.View()
	draft := base
	var changes []Change
	add := func(c Change) { changes, draft = append(changes, c), draft.With(c) }
	add(CreateDatabase("d"))
	first := newTable(draft, "d", "t", "a int4")
	add(draft.PutTable(first))
	add(draft.DropTable(first))
	second := newTable(draft, "d", "t", "a int4")
	add(draft.PutTable(second))
	altered := draft.Table("d", "t").Clone()
	addColumn(altered, "b text")
	add(draft.PutTable(altered))
	must(t, draft.Err())
	equal(t, shape(draft.Table("d", "t")), "t(a int4, b text)")
	equal(t, base.HasDatabase("d"), false)

	s.publish(changes...)
	s.restart()
	equal(t, s.View().Tables("d"), draft.Tables("d"))
	equal(t, []bool{s.View().Dropped(first.Generation), s.View().Dropped(second.Generation)}, []bool{true, false})
}

func TestRenamedTableKeepsItsGenerationAndFreesItsName(t *testing.T) {
	s := newSite(t, "a", 1)
	first := s.create("t", "a int4")
	s.alter("t", func(t *schema.Table) { t.Name = "u" })
	second := s.create("t", "a int4")
	equal(t, s.table("u").Generation, first.Generation)
	equal(t, s.table("t").Generation, second.Generation)
	equal(t, first.Generation == second.Generation, false)
}

func TestOwnPartitionRuleBeatsEveryTable(t *testing.T) {
	s := newSite(t, "a", 1)
	s.publish(
		PutPartitionRule(schema.PartitionRule{Database: "postgres", Table: "t", Column: "ts", Count: 12, Unit: schema.Hour}),
		PutPartitionRule(schema.PartitionRule{Database: "postgres", Table: "*", Column: "ts", Count: 1, Unit: schema.Day}))
	v := s.View()
	equal(t, v.Partitioning(s.create("t", "ts timestamp")).Unit, schema.Hour)
	equal(t, v.Partitioning(s.create("u", "ts timestamp")).Unit, schema.Day)
	equal(t, v.Partitioning(s.create("w", "ts text")), nil)
}

func TestNodesKeepTheirOrderAndRestartsPublishNothing(t *testing.T) {
	z, a := newSite(t, "z", 1), newSite(t, "a", 2)
	first := Node{Name: "z", IP: "127.0.0.1", Port: 1, Roles: []Role{Operator, Query}, Cluster: "c"}
	z.publish(Register(first))
	a.publish(Register(Node{Name: "a", Roles: []Role{Operator}, Cluster: "c"}))
	level(a, z)
	before := z.View().Digest()
	z.restart()
	z.publish(Register(first))
	equal(t, z.View().Digest(), before)
	equal(t, z.View().Registered(first), true)

	first.Port, first.Roles = 2, []Role{Operator}
	equal(t, z.View().Registered(first), false)
	z.publish(Register(first))
	equal(t, len(z.View().Heads()), 3)
	operators := z.View().Operators("c")
	equal(t, []string{operators[0].Address(), operators[1].Name}, []string{"127.0.0.1:2", "a"})
	equal(t, operators[0].Roles, []Role{Operator})

	first.Cluster = "d"
	z.publish(Register(first))
	equal(t, z.View().Clusters(), []string{"c", "d"})
	equal(t, len(z.View().Operators("c")), 1)
}

func TestHostsAreInOrderAndOutliveAnUnawareUnhost(t *testing.T) {
	a, b := newSite(t, "a", 1), newSite(t, "b", 2)
	table := a.create("t", "a int4")
	level(a, b)
	a.publish(Host(table, "z"), Host(table, "y"), Host(table, "z"))
	equal(t, a.View().Hosts(table.Generation), []string{"z", "y"})
	b.publish(Host(table, "z"))
	a.publish(Unhost(table, "z"))
	equal(t, a.View().Hosts(table.Generation), []string{"y"})
	level(a, b)
	equal(t, a.View().Hosts(table.Generation), []string{"y", "z"})
	a.publish(a.View().DropTable(table))
	fails(t, a.Publish(Host(table, "x")), pgerr.SerializationFailure, `"t"`)
}

func TestSerialBlocks(t *testing.T) {
	a, b := newSite(t, "a", 1), newSite(t, "b", 2)
	table := a.create("t", "id int2")
	level(a, b)
	const id = tree.AttrID("1:id")
	blocks := func(s *site, node string) []Block { return s.View().Blocks(table.Generation, id, node) }
	a.publish(ClaimBlock(table, id, "a"), ClaimBlock(table, id, "a"))
	b.publish(ClaimBlock(table, id, "b"))
	equal(t, blocks(b, "b"), []Block{{1, 1000}})
	level(a, b)
	equal(t, blocks(b, "a"), []Block{{1, 1000}, {1001, 2000}})
	equal(t, blocks(b, "b"), nil)
	for range 31 {
		b.publish(ClaimBlock(table, id, "b"))
	}
	won := blocks(b, "b")
	equal(t, []Block{won[0], won[30]}, []Block{{2001, 3000}, {32001, 32767}})
	fails(t, b.Publish(ClaimBlock(table, id, "b")), pgerr.SequenceGeneratorLimitExceeded, `"t_id_seq" (32767)`)
}

func TestPolicies(t *testing.T) {
	s := newSite(t, "a", 1786474277)
	parse := func(text string) Policy {
		p, err := ParsePolicy([]byte(text))
		must(t, err)
		return p
	}
	s.publish(PutPolicy(parse(`{"site": {"z": 1.50, "id": "mine", "date": "then", "a": [ "<" ]}}`)))
	s.publish(PutPolicy(parse(`{"operator": {"name": "typed by a user"}}`)))
	s.restart()
	equal(t, string(s.View().Policies("site")[0].JSON(Local)),
		`{"site":{"z":1.50,"a":["<"],"id":"mine","date":"2026-08-11T18:51:17.000000Z","ledger":"local"}}`)
	equal(t, len(s.View().Nodes()), 0)
	s.publish(PutPolicy(parse(`{"site": {"id": "mine"}}`)))
	equal(t, string(s.View().Policies("site")[0].Fields), `{}`)

	s.publish(CreateDatabase("mydb"), s.View().PutTable(newTable(s.View(), "mydb", "users", "a int4")))
	equal(t, s.View().Policies("table")[0].ID, "c5e55bfc1cf20f4312cd27083ee3ae08")
	s.publish(Register(Node{Name: "n", Roles: []Role{Operator}, Cluster: "c"}), Host(s.View().Table("mydb", "users"), "c"))
	clusters := s.View().Policies("cluster")
	if want := `"parent":"` + clusters[0].ID + `","table":[{"dbms":"mydb","name":"users","status":"active"`; !strings.Contains(string(clusters[1].Fields), want) {
		t.Errorf("hosting is %s", clusters[1].Fields)
	}
	fails(t, s.Publish(PutPolicy(parse(`{"table": {"name": "t"}}`))), pgerr.ReservedName, "table")
	fails(t, s.Publish(PutPolicy(parse(`{"cluster": {"id": "`+clusters[0].ID+`"}}`))), pgerr.ReservedName, "cluster")
	fails(t, s.Publish(PutPolicy(Policy{Type: "big", ID: strings.Repeat("x", maxPublishBytes), Fields: []byte(`{}`)})), pgerr.ProgramLimitExceeded, "limit")

	for policies := s.View().Policies(AnyType); len(policies) > 0; policies = s.View().Policies(AnyType) {
		s.publish(s.View().DropPolicy(policies[len(policies)-1]))
		equal(t, len(s.View().Policies(AnyType)), len(policies)-1)
	}
	equal(t, len(s.View().Nodes())+len(s.View().Tables("mydb")), 0)

	for _, text := range []string{``, `[]`, `{}`, `{"a":{},"b":{}}`, `{"a":1}`, `{"*":{}}`, `{"a":{"id":1}}`, `{"a":{}} x`} {
		_, err := ParsePolicy([]byte(text))
		fails(t, err, pgerr.InvalidParameterValue, "invalid policy")
	}
}

func TestWaitAndCovers(t *testing.T) {
	s := newSite(t, "a", 1)
	before := s.View()
	published := make(chan error)
	go func() { published <- s.Publish(CreateDatabase("d")) }()
	after, err := s.Wait(t.Context(), func(v *View) bool { return v.HasDatabase("d") })
	must(t, err)
	must(t, <-published)
	<-before.Replaced()
	equal(t, s.Covers(before.Digest()) && s.Covers(after.Digest()), true)
	equal(t, newSite(t, "b", 1).Covers(after.Digest()), false)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Wait(ctx, func(*View) bool { return false }); err != context.Canceled {
		t.Errorf("got %v", err)
	}
}
