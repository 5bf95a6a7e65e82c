package ledger

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"

	"tributary/dialect/pgerr"
)

// Role is what a node stores and advertises. It is also the type of the node's policy for it.
type Role string

// The roles of a node.
const (
	Operator  Role = "operator"
	Query     Role = "query"
	Publisher Role = "publisher"
	Master    Role = "master"
)

// Roles lists every role.
var Roles = []Role{Operator, Query, Publisher, Master}

// Node is what a node says of itself.
type Node struct {
	Name    string `json:"name"`
	Company string `json:"company"`
	IP      string `json:"ip"`
	// Port is the peer port.
	Port     int    `json:"port"`
	RESTPort int    `json:"rest_port"`
	PGPort   int    `json:"pg_port"`
	Roles    []Role `json:"-"`
	// Cluster is the name of an operator's cluster, and empty for any other node.
	Cluster string `json:"-"`
}

// Address is what peers dial.
func (n Node) Address() string { return net.JoinHostPort(n.IP, strconv.Itoa(n.Port)) }

// Is reports whether the node has a role.
func (n Node) Is(role Role) bool { return slices.Contains(n.Roles, role) }

// nodeBody is a node in one of its roles.
type nodeBody struct {
	Node
	role        Role
	ClusterID   string `json:"cluster,omitempty"`
	ClusterName string `json:"cluster_name,omitempty"`
	// Member is a number to show. Operators that register at once may share one.
	Member int `json:"member,omitempty"`
	// Joined is the clock at which an operator first registered in its cluster.
	Joined int64 `json:"joined,omitempty"`
}

func (b *nodeBody) id() string { return policyID(string(b.role), "name", b.Name) }

func (b *nodeBody) stands(v *View) bool {
	return !v.RetiredNode(b.Name) && !v.RetiredCluster(b.ClusterName)
}

func (b *nodeBody) fold(v *View, _ *record) {
	var node Node
	var joined membership
	for _, role := range Roles {
		if policy, ok := v.nodePolicy(role, b.Name); ok {
			if node.Roles == nil {
				node = policy.Node
				node.Cluster, joined = policy.ClusterName, membership{policy.Joined, policy.Member}
			}
			node.Roles = append(node.Roles, role)
		}
	}
	if v.CheckServing(node) != nil {
		node = Node{}
	}
	v.roster = v.roster.with(b.Name, node, joined)
}

func (v *View) nodePolicy(role Role, name string) (*nodeBody, bool) {
	return latest[*nodeBody](v, key{string(role), (&nodeBody{Node: Node{Name: name}, role: role}).id()})
}

type membership struct {
	joined int64
	member int
}

// roster holds the look-ups for nodes. These seldom change, so views share it whole.
type roster struct {
	nodes     map[string]Node
	members   map[string]membership
	operators map[string][]Node
	clusters  []string
	masters   []Node
}

// with replaces a node, or removes it if it has no role.
func (r roster) with(name string, node Node, joined membership) roster {
	n := roster{nodes: copied(r.nodes), members: copied(r.members), operators: copied(r.operators)}
	was := r.nodes[name].Cluster
	setList(n.operators, was, without(n.operators[was], func(o Node) bool { return o.Name == name }))
	delete(n.nodes, name)
	delete(n.members, name)
	if len(node.Roles) > 0 {
		n.nodes[name] = node
	}
	if node.Is(Operator) {
		n.members[name] = joined
		n.operators[node.Cluster] = inserted(n.operators[node.Cluster], node, func(a, b Node) int {
			return cmp.Or(cmp.Compare(n.members[a.Name].joined, n.members[b.Name].joined), cmp.Compare(a.Name, b.Name))
		})
	}
	n.masters = without(r.masters, func(m Node) bool { return m.Name == name })
	if node.Is(Master) {
		n.masters = inserted(n.masters, node, byName)
	}
	n.clusters = slices.Sorted(maps.Keys(n.operators))
	return n
}

// Node finds a node by its name. It need not be alive.
func (v *View) Node(name string) (Node, bool) {
	node, ok := v.roster.nodes[name]
	return node, ok
}

// Member is an operator's number, or 0 for any other node.
func (v *View) Member(name string) int { return v.roster.members[name].member }

// Nodes lists the nodes by name.
func (v *View) Nodes() []Node {
	return slices.SortedFunc(maps.Values(v.roster.nodes), byName)
}

func byName(a, b Node) int { return cmp.Compare(a.Name, b.Name) }

// Masters lists the masters by name.
func (v *View) Masters() []Node { return slices.Clip(v.roster.masters) }

// Alone reports whether the ledger lists no node but the named one.
func (v *View) Alone(name string) bool {
	_, listed := v.roster.nodes[name]
	return len(v.roster.nodes) == 0 || listed && len(v.roster.nodes) == 1
}

// Clusters lists by name the clusters that have an operator.
func (v *View) Clusters() []string { return slices.Clip(v.roster.clusters) }

// Operators lists a cluster's operators, the first to register first.
func (v *View) Operators(cluster string) []Node { return slices.Clip(v.roster.operators[cluster]) }

// Registered reports whether Register would change nothing.
func (v *View) Registered(node Node) bool {
	records, err := v.records(Register(node), Entry{})
	return err == nil && len(records) == 0
}

// Register publishes a node's policy for each of its roles, and its cluster's. It drops those of roles that the node has given up.
func Register(node Node) Change {
	return Change{func(v *View, clock int64) ([]edit, error) {
		if node.Name == "" || node.Is(Operator) && node.Cluster == "" {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "a node needs a name, and an operator a cluster")
		}
		if err := v.CheckServing(node); err != nil {
			return nil, err
		}
		var edits []edit
		if node.Is(Operator) && len(v.revisions[key{typeCluster, clusterID(node.Cluster)}]) == 0 {
			edits = append(edits, put(typeCluster, &clusterBody{Name: node.Cluster, Company: node.Company}))
		}
		for _, role := range Roles {
			body := &nodeBody{Node: node, role: role}
			if !node.Is(role) {
				edits = append(edits, drop(string(role), body))
				continue
			}
			if role == Operator {
				m := v.roster.membership(node, clock)
				body.ClusterID, body.ClusterName, body.Joined, body.Member = clusterID(node.Cluster), node.Cluster, m.joined, m.member
			}
			edits = append(edits, put(string(role), body))
		}
		return edits, nil
	}}
}

// membership is the one that an operator has in its cluster, or else a new one.
func (r roster) membership(node Node, clock int64) membership {
	if r.nodes[node.Name].Cluster == node.Cluster {
		return r.members[node.Name]
	}
	last := 0
	for _, m := range r.members {
		last = max(last, m.member)
	}
	return membership{clock, last + 1}
}
