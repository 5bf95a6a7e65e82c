package ledger

import (
	"fmt"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/ledger/uns"
)

func tiedTo(path uns.Path, table string) uns.Node {
	return uns.Node{Path: path, Tie: &uns.Tie{Database: DefaultDatabase, Table: table}}
}

func byHand(t *testing.T, fields string) Change {
	p, err := ParsePolicy([]byte(`{"uns": {` + fields + `}}`))
	must(t, err)
	return PutPolicy(p)
}

// outline lists the nodes, each with "=" and its table if it has one.
func outline(v *View) string {
	var nodes []string
	for _, n := range v.Namespace().Branch(uns.Root, uns.MaxDepth) {
		if nodes = append(nodes, string(n.Path)); n.Tie != nil {
			nodes[len(nodes)-1] += "=" + n.Tie.Table
		}
	}
	return strings.Join(nodes, " ")
}

// checkLinks holds the policies to the tree: one for each node, with the id of its parent's.
func checkLinks(t *testing.T, v *View) {
	t.Helper()
	tree, policies, ids := v.Namespace(), v.Policies(TypeNamespace), map[string]bool{}
	equal(t, len(policies), len(tree.Branch(uns.Root, uns.MaxDepth)))
	for _, p := range policies {
		f, err := readNodeFields(p.Fields)
		must(t, err)
		n, _ := tree.Node(uns.Path(f.namespace))
		parent, _ := tree.Node(n.Path.Parent())
		equal(t, []any{f.node(p.ID), f.name, f.parent, ids[p.ID]}, []any{n, n.Path.Name(), parent.ID, false})
		ids[p.ID] = true
	}
}

func TestNamespaceIsMadeOnceAndSharedByViews(t *testing.T) {
	s := newSite(t, "a", 1)
	s.create("t", "x int4")
	s.publish(PutNamespace(tiedTo("a/b/c", "t"), tiedTo("a/b", "t")))
	before := s.View()
	s.publish(PutNamespace(uns.Node{Path: "a/b"}, tiedTo("a/b/c", "t")))
	equal(t, s.View() == before, true)
	s.create("u", "x int4")
	must(t, s.Seal())
	equal(t, s.View().Namespace() == before.Namespace(), true)

	fails(t, s.Publish(PutNamespace(tiedTo("a/d", "none"))), pgerr.UndefinedTable, "none")
	fails(t, s.Publish(PutNamespace(uns.Node{Path: "a//d"})), pgerr.InvalidParameterValue, "empty")
	equal(t, outline(s.View().With(PutNamespace(tiedTo("a", "u")))), "a=u a/b=t a/b/c=t")
	s.restart()
	equal(t, outline(s.View()), "a a/b=t a/b/c=t")
}

func TestNodesPublishedByHandAreChecked(t *testing.T) {
	s := newSite(t, "a", 1)
	s.publish(byHand(t, `"id": "top", "name": "a"`), byHand(t, `"id": "mid", "name": "b", "parent": "top"`), byHand(t, `"namespace": "a/b/c", "Table": 1`))
	for _, c := range []struct {
		fields string
		code   pgerr.Code
		text   string
	}{
		{`"name": "x", "parent": "none"`, pgerr.UndefinedObject, "parent is missing"},
		{`"namespace": "a/x/y"`, pgerr.UndefinedObject, `no node "a/x"`},
		{`"id": "top", "name": "a", "parent": "mid"`, pgerr.InvalidRecursion, "cycle"},
		{`"id": "new", "name": "x", "parent": "new"`, pgerr.InvalidRecursion, "cycle"},
		{`"namespace": "a/b/x", "parent": "top"`, pgerr.InvalidParameterValue, "not just beneath"},
		{`"namespace": "a/x", "name": "y"`, pgerr.InvalidParameterValue, "does not end in"},
		{`"name": "a/x"`, pgerr.InvalidParameterValue, "more than one level"},
		{`"name": "#"`, pgerr.InvalidParameterValue, "cannot contain"},
		{`"name": 1`, pgerr.InvalidParameterValue, "must be a string"},
		{`"parent": "top"`, pgerr.InvalidParameterValue, "needs"},
		{`"id": "other", "namespace": "a/b"`, pgerr.DuplicateObject, `"mid"`},
		{`"id": "mid", "namespace": "a/x"`, pgerr.DuplicateObject, `"a/b"`},
		{`"name": "x", "dbms": "postgres", "table": "none"`, pgerr.UndefinedTable, "none"},
		{`"name": "x", "dbms": "none", "table": "t"`, pgerr.InvalidCatalogName, "none"},
		{`"name": "x", "where": "true"`, pgerr.InvalidParameterValue, "dbms and a table"},
	} {
		fails(t, s.Publish(byHand(t, c.fields)), c.code, c.text)
	}
	fails(t, s.Publish(s.View().DropPolicy(s.View().PoliciesWithID("mid")[0])), pgerr.DependentObjectsStillExist, "children")
	s.publish(s.View().DropPolicy(s.View().PoliciesWithID(uns.Path("a/b/c").ID())[0]))

	s.publish(byHand(t, fmt.Sprintf(`"id": %q, "name": "squatter"`, uns.Path("z").ID())), PutNamespace(uns.Node{Path: "z/y"}))
	equal(t, outline(s.View()), "a a/b squatter z z/y")
	checkLinks(t, s.View())
}

func TestBranchesMoveAndDrop(t *testing.T) {
	s := newSite(t, "a", 1)
	s.create("t", "x int4")
	s.publish(PutNamespace(uns.Node{Path: "a/b"}, uns.Node{Path: "a/bb"}, uns.Node{Path: "z"}),
		byHand(t, `"id": "mine", "unit": {"si": "K"}, "namespace": "a/b/c"`), PutNamespace(tiedTo("a/b/c", "t"), tiedTo("a/b/c/d", "t")))
	fails(t, s.Publish(MoveNamespace("a", "a/b/x")), pgerr.InvalidRecursion, "cycle")
	fails(t, s.Publish(MoveNamespace("a/b", "z")), pgerr.DuplicateObject, `"z"`)
	fails(t, s.Publish(MoveNamespace("a/b", "y/b")), pgerr.UndefinedObject, `no node "y"`)
	fails(t, s.Publish(MoveNamespace("y", "x")), pgerr.UndefinedObject, `no node "y"`)
	fails(t, s.Publish(MoveNamespace("a", uns.Path(strings.Repeat("x", uns.MaxPathBytes)))), pgerr.InvalidParameterValue, "longer")

	s.publish(MoveNamespace("a/b", "z/e"))
	equal(t, outline(s.View()), "a a/bb z z/e z/e/c=t z/e/c/d=t")
	equal(t, string(s.View().PoliciesWithID("mine")[0].Field("unit")), `{"si":"K"}`)
	equal(t, len(s.View().PoliciesWithID(uns.Path("z/e/c/d").ID())), 1)
	checkLinks(t, s.View())

	s.publish(DropNamespace("z", 2))
	equal(t, outline(s.View()), "a a/bb z z/e")
	s.publish(DropNamespace("z", 2))
	equal(t, outline(s.View()), "a a/bb")
	fails(t, s.Publish(DropNamespace("z", 2)), pgerr.UndefinedObject, `"z"`)
}

func TestMoveTooLargeToPublishChangesNothing(t *testing.T) {
	s := hurried(newSite(t, "a", 1))
	s.publish(PutNamespace(uns.Node{Path: "a"}))
	for _, name := range []string{"b", "c"} {
		fields := fmt.Appendf(nil, `{"namespace":"a/%s","manual":"%s"}`, name, strings.Repeat("x", maxPublishBytes/2))
		s.view.Store(s.View().extended([]*record{newRecord(Entry{Op: Put, Type: TypeNamespace, ID: name, Body: string(fields)})}))
	}
	fails(t, s.Publish(MoveNamespace("a", "z")), pgerr.ProgramLimitExceeded, "at once")
	equal(t, outline(s.View()), "a a/b a/c")
}

func TestTiesFollowRenamingAndOutlastADrop(t *testing.T) {
	s := newSite(t, "a", 1)
	s.create("t", "x int4", "y int4")
	s.create("other", "x int4")
	n := tiedTo("a", "t")
	n.Tie.ValueColumn, n.Tie.TimeColumn = "x", "y"
	s.publish(PutNamespace(n, tiedTo("b", "other")))
	s.alter("t", func(t *schema.Table) { t.Name = "u" })
	s.alter("u", func(t *schema.Table) { t.Columns[0].Name = "z" })
	n, _ = s.View().Namespace().Node("a")
	equal(t, n.Tie, &uns.Tie{Database: DefaultDatabase, Table: "u", ValueColumn: "z", TimeColumn: "y"})
	s.publish(s.View().DropTable(s.table("u")), MoveNamespace("a", "c"))
	equal(t, outline(s.View()), "b=other c=u")
}

func TestCutOffNamespacesSettle(t *testing.T) {
	drop := DropNamespace("a/b", 100)
	for name, c := range map[string]struct {
		first, second Change
		want          string
	}{
		"one path":          {PutNamespace(tiedTo("x/y", "t")), PutNamespace(uns.Node{Path: "x/y/z"}), "a a/b=t a/b/c x x/y=t x/y/z"},
		"one path, two ids": {PutNamespace(tiedTo("x/y", "t")), byHand(t, `"id": "mine", "name": "x"`), "a a/b=t a/b/c x x/y=t"},
		"two ties":          {PutNamespace(tiedTo("a", "t")), PutNamespace(tiedTo("a", "u")), "a=u a/b=t a/b/c"},
		"add and drop":      {PutNamespace(tiedTo("a/b/c/d", "u")), drop, "a a/b a/b/c a/b/c/d=u"},
		"move and drop":     {MoveNamespace("a/b", "x"), drop, "a x=t x/c"},
		"two moves":         {MoveNamespace("a/b", "x"), MoveNamespace("a/b", "y"), "a x=t x/c y=t y/c"},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := hurried(newSite(t, "a", 1)), hurried(newSite(t, "b", 2))
			a.create("t", "x int4")
			a.create("u", "x int4")
			a.publish(PutNamespace(tiedTo("a/b", "t"), uns.Node{Path: "a/b/c"}))
			level(a, b)
			a.publish(c.first)
			b.publish(c.second)
			level(a, b)
			equal(t, outline(a.View()), c.want)
			checkLinks(t, a.View())
			for _, top := range a.View().Namespace().Children(uns.Root) {
				a.publish(DropNamespace(top.Path, 100))
			}
			equal(t, outline(a.View()), "")
		})
	}
}
