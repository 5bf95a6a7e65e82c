package ledger

import "tributary/ledger/uns"

// namespaceDraft gathers changes to nodes, so that each policy is published once.
type namespaceDraft struct {
	*namespace
	view  *View
	nodes map[uns.Path]*draftNode
	order []*draftNode
}

type draftNode struct {
	policy  Policy
	fields  nodeFields
	changed bool
}

func (v *View) draftNamespace() *namespaceDraft {
	return &namespaceDraft{namespace: v.folded(), view: v, nodes: map[uns.Path]*draftNode{}}
}

// reach gives the node at p. It makes that if it has no policy, as it does those above.
func (d *namespaceDraft) reach(p uns.Path) *draftNode {
	if n := d.nodes[p]; n != nil {
		return n
	}
	n, parent := &draftNode{}, ""
	if r := d.winner(p); r != nil {
		n.policy, n.fields = r.policy(), r.place.nodeFields
	} else {
		n.policy.ID, n.changed = d.view.freeNodeID(p), true
	}
	if p.Parent() != uns.Root {
		parent = d.reach(p.Parent()).policy.ID
	}
	n.fields = n.fields.at(p, parent)
	d.nodes[p], d.order = n, append(d.order, n)
	return n
}

// keepParent lets a node that only its children kept in the tree outlast the one at p.
func (d *namespaceDraft) keepParent(p uns.Path) {
	if p.Parent() != uns.Root {
		d.reach(p.Parent())
	}
}

// freeNodeID is the id of p, unless a user has given that to another node.
func (v *View) freeNodeID(p uns.Path) string {
	id := p.ID()
	for len(v.revisions[key{TypeNamespace, id}]) > 0 {
		id = uniqueID(id)
	}
	return id
}

func (d *namespaceDraft) edits() (edits []edit) {
	for _, n := range d.order {
		if n.changed {
			edits = append(edits, d.drops(uns.Path(n.fields.namespace), n.policy.ID)...)
			edits = append(edits, edit{op: Put, key: key{TypeNamespace, n.policy.ID}, plain: n.fields.onto(n.policy).Fields})
		}
	}
	return edits
}

// drops removes the policies that name p, but for the one with the id kept.
func (ns *namespace) drops(p uns.Path, kept string) (edits []edit) {
	for _, r := range ns.claims[p] {
		if r.ID != kept {
			edits = append(edits, edit{op: Drop, key: r.key()})
		}
	}
	return edits
}
