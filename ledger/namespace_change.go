package ledger

import (
	"tributary/dialect/pgerr"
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
		return noDatabase(tie.Database)
	case v.Table(tie.Database, tie.Table) == nil:
		return pgerr.New(pgerr.UndefinedTable, "table %q does not exist in database %q", tie.Table, tie.Database)
	}
	return nil
}

// namespaceDraft gathers changes to nodes, so that each policy is published once.
type namespaceDraft struct {
	*namespace
	nodes map[uns.Path]*draftNode
	order []*draftNode
}

type draftNode struct {
	policy  Policy
	fields  nodeFields
	changed bool
}

func (v *View) draftNamespace() *namespaceDraft {
	return &namespaceDraft{namespace: v.folded(), nodes: map[uns.Path]*draftNode{}}
}

// reach gives the node at p, which it makes if need be, as it does those above.
func (d *namespaceDraft) reach(p uns.Path) *draftNode {
	if n := d.nodes[p]; n != nil {
		return n
	}
	n := &draftNode{policy: Policy{ID: p.ID()}, changed: true}
	if rivals := d.claims[p]; len(rivals) > 0 {
		winner := rivals[len(rivals)-1]
		n = &draftNode{policy: Policy{ID: winner.ID, Fields: []byte(winner.Body)}}
		n.fields, _ = readNodeFields(n.policy.Fields)
	}
	n.fields.name, n.fields.namespace = p.Name(), string(p)
	if p.Parent() != uns.Root {
		n.fields.parent = d.reach(p.Parent()).policy.ID
	}
	d.nodes[p], d.order = n, append(d.order, n)
	return n
}

func (d *namespaceDraft) edits() (edits []edit) {
	for _, n := range d.order {
		if !n.changed {
			continue
		}
		for _, rival := range d.claims[uns.Path(n.fields.namespace)] {
			if rival.ID != n.policy.ID {
				edits = append(edits, edit{op: Drop, key: rival.key()})
			}
		}
		edits = append(edits, edit{op: Put, key: key{TypeNamespace, n.policy.ID}, plain: n.fields.onto(n.policy).Fields})
	}
	return edits
}
