package ledger

import (
	"cmp"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/ledger/uns"
)

// PutNamespace makes the nodes, with any parents that they lack. Of a node that is there
// already it changes only the tie, and only to another: it never unties.
func PutNamespace(nodes ...uns.Node) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		d := v.draftNamespace()
		for _, n := range nodes {
			if _, err := uns.ParsePath(string(n.Path)); err != nil {
				return nil, err
			}
			at := d.reach(n.Path)
			if n.Tie != nil && *n.Tie != at.fields.tie {
				if err := v.checkTie(*n.Tie); err != nil {
					return nil, err
				}
				at.fields.tie, at.changed = *n.Tie, true
			}
		}
		return d.edits(), nil
	}}
}

func (v *View) checkTie(tie uns.Tie) error {
	switch {
	case tie.Database == "" || tie.Table == "":
		return pgerr.New(pgerr.InvalidParameterValue, "a tie needs both a dbms and a table")
	case !v.HasDatabase(tie.Database):
		return NoDatabase(tie.Database)
	case v.Table(tie.Database, tie.Table) == nil:
		return pgerr.New(pgerr.UndefinedTable, "table %q does not exist in database %q", tie.Table, tie.Database)
	}
	return nil
}

// NoNode is the error for a path that the namespace lacks.
func NoNode(p uns.Path) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, "the namespace has no node %q", p)
}

func missingParent(p uns.Path) error {
	return pgerr.New(pgerr.UndefinedObject, "the parent of %q is missing: the namespace has no node %q", p, p.Parent()).WithHint("Make it first, with create uns.")
}

func cycle(p, parent uns.Path) error {
	return pgerr.New(pgerr.InvalidRecursion, "cannot put %q beneath %q, as that would make a cycle", p, parent)
}

// MoveNamespace gives the branch at from the path to, which must be free and have its parent.
// Each node keeps its fields, and its id unless that came from its path.
func MoveNamespace(from, to uns.Path) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		d := v.draftNamespace()
		if err := checkMove(d.tree, from, to); err != nil {
			return nil, err
		}
		d.keepParent(from)
		var edits []edit
		for _, n := range d.tree.Branch(from, uns.MaxDepth) {
			path, err := uns.ParsePath(string(to + n.Path[len(from):]))
			if err != nil {
				return nil, err
			}
			moved := d.reach(path)
			if r := d.winner(n.Path); r != nil {
				moved.policy.Fields, moved.fields.tie = []byte(r.Body), r.place.tie
			}
			if n.ID != n.Path.ID() {
				moved.policy.ID = n.ID
			}
			edits = append(edits, d.drops(n.Path, moved.policy.ID)...)
		}
		return append(edits, d.edits()...), nil
	}}
}

func checkMove(tree *uns.Tree, from, to uns.Path) error {
	has := func(p uns.Path) bool { _, ok := tree.Node(p); return ok }
	switch {
	case !has(from):
		return NoNode(from)
	case to != from && to.Within(from):
		return cycle(from, to.Parent())
	case has(to):
		return pgerr.New(pgerr.DuplicateObject, "the namespace already has a node %q", to).WithHint("Give the branch's whole new path, with its own name last.")
	case to.Parent() != uns.Root && !has(to.Parent()):
		return missingParent(to)
	}
	return nil
}

// DropNamespace drops the branch at p. If that has more than most nodes it drops only so many, children before their parents.
func DropNamespace(p uns.Path, most int) Change {
	return Change{func(v *View, _ int64) (edits []edit, _ error) {
		d := v.draftNamespace()
		if _, ok := d.tree.Node(p); !ok {
			return nil, NoNode(p)
		}
		nodes := d.tree.Branch(p, uns.MaxDepth)
		nodes = nodes[max(len(nodes)-most, 0):]
		for _, n := range slices.Backward(nodes) {
			edits = append(edits, d.drops(n.Path, "")...)
		}
		d.keepParent(nodes[0].Path)
		return append(edits, d.edits()...), nil
	}}
}

// tiesAfterRenaming makes the ties to a table follow its name, and those of its columns.
func (v *View) tiesAfterRenaming(old, t *schema.Table) []edit {
	columns := map[string]string{}
	for _, c := range old.Columns {
		if at := t.Position(c.ID); at >= 0 && t.Columns[at].Name != c.Name {
			columns[c.Name] = t.Columns[at].Name
		}
	}
	if bearer := v.Table(old.Database, old.Name); old.Name == t.Name && len(columns) == 0 || bearer.Generation != old.Generation {
		return nil
	}
	d := v.draftNamespace()
	for _, n := range d.tree.TiedTo(old.Database, old.Name) {
		tie := *n.Tie
		tie.Table = t.Name
		tie.TimeColumn, tie.ValueColumn = cmp.Or(columns[tie.TimeColumn], tie.TimeColumn), cmp.Or(columns[tie.ValueColumn], tie.ValueColumn)
		if tie != *n.Tie {
			at := d.reach(n.Path)
			at.fields.tie, at.changed = tie, true
		}
	}
	return d.edits()
}
