package ledger

import (
	"slices"

	"tributary/dialect/pgerr"
)

const typeRetired = "retired"

// retiredBody takes the name of a node, or else of a cluster, out of use for good. It outweighs
// whatever is published under that name, before or after, as by a node that was cut off.
type retiredBody struct {
	Node    string `json:"node,omitempty"`
	Cluster string `json:"cluster,omitempty"`
}

func (b *retiredBody) stands(*View) bool { return true }

func (b *retiredBody) id() string {
	if (b.Node == "") == (b.Cluster == "") {
		return ""
	}
	return uniqueID(typeRetired, b.Node, b.Cluster)
}

func (b *retiredBody) fold(v *View, r *record) {
	if r.Op != Put {
		return
	}
	v.retired = copied(v.retired)
	v.retired[*b] = true
	for _, node := range v.Nodes() {
		if v.CheckServing(node) != nil {
			v.roster = v.roster.with(node.Name, Node{}, membership{})
		}
	}
	for _, h := range v.hosts {
		if at := slices.Index(h.clusters, b.Cluster); at >= 0 {
			v.refold(h.records[at].body, h.records[at].key())
		}
	}
}

// RetiredNode reports whether a node's name is out of use.
func (v *View) RetiredNode(name string) bool { return v.retired[retiredBody{Node: name}] }

// RetiredCluster reports whether a cluster's name is out of use.
func (v *View) RetiredCluster(name string) bool { return v.retired[retiredBody{Cluster: name}] }

// CheckServing fails if a node or its cluster has been retired, and says what to do.
func (v *View) CheckServing(node Node) error {
	switch {
	case v.RetiredCluster(node.Cluster):
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			"cluster %q was retired: to use this machine again, start it with a new --name, another --cluster, and an empty folder and store", node.Cluster)
	case v.RetiredNode(node.Name):
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			"node %q was retired: to use this machine again, start it with a new --name, and an empty folder and store", node.Name)
	}
	return nil
}

// RetireNode removes a node from the network for good.
func RetireNode(name string) Change {
	return Change{func(*View, int64) ([]edit, error) {
		return []edit{put(typeRetired, &retiredBody{Node: name})}, nil
	}}
}

// RetireCluster removes a cluster and its operators for good. Its rows no longer count as part of any table.
func RetireCluster(name string) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		edits := []edit{put(typeRetired, &retiredBody{Cluster: name})}
		for _, operator := range v.Operators(name) {
			edits = append(edits, put(typeRetired, &retiredBody{Node: operator.Name}))
		}
		return edits, nil
	}}
}
