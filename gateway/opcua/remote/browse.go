package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gopcua/opcua/id"
	"github.com/gopcua/opcua/ua"

	"tributary/dialect/pgerr"
	"tributary/ledger/uns"
)

// Scope is a part of a server's hierarchy.
type Scope struct {
	Node string `json:"node"`
	// Depth is how many levels to go down. Zero means all.
	Depth      int  `json:"depth,omitempty"`
	MaxNodes   int  `json:"max_nodes"`
	Properties bool `json:"properties,omitempty"`
}

// Node is an object or a variable.
type Node struct {
	// Path has the levels from below the scope's node, for which it is empty.
	Path string
	// ID holds in any session.
	ID       string
	Variable bool
}

// PrintedID is the ID, or its bytes in hexadecimal if they are no text.
func (n Node) PrintedID() string { return text(n.ID).Text }

const (
	// A request names so many nodes, and asks for so many references of each, unless the server takes fewer.
	nodesAtOnce, referencesAtOnce = 100, 1000
	// idlePages is how many pages in a row may bring nothing new, before a server is taken to go round in circles.
	idlePages = 100
)

// aboutServer are the Server, Aliases and Locations objects, which every server may have.
var aboutServer = []string{"i=2253", "i=23470", "i=31915"}

// walk goes level by level, so that a node with several parents comes under the nearest, and of those the first by name.
type walk struct {
	*Session
	Scope
	seen   map[string]bool
	atOnce int
}

// child is a node that has no level yet.
type child struct {
	Node
	name string
}

// Browse gives the scope's node first, and each node below it once, in the order of their paths.
func (s *Session) Browse(ctx context.Context, scope Scope) (nodes []Node, err error) {
	defer s.explain(&err)
	root, err := s.root(ctx, scope.Node)
	if err != nil {
		return nil, err
	}
	w := &walk{Session: s, Scope: scope, seen: map[string]bool{root.ID: true}, atOnce: nodesAtOnce}
	nodes = []Node{root}
	for done, depth := 0, 0; done < len(nodes) && (depth < scope.Depth || scope.Depth == 0); depth++ {
		for end := len(nodes); done < end; {
			parents := nodes[done:min(end, done+w.atOnce)]
			families, err := w.children(ctx, parents)
			if len(parents) > 1 && refusedWith(err, ua.StatusBadTooManyOperations, ua.StatusBadNoContinuationPoints, ua.StatusBadRequestTooLarge, ua.StatusBadResponseTooLarge) {
				w.atOnce = len(parents) / 2
				continue
			} else if err != nil {
				return nil, err
			}
			for i, family := range families {
				nodes = append(nodes, w.place(parents[i], family)...)
			}
			if done += len(parents); len(nodes) > scope.MaxNodes {
				return nil, w.tooMany()
			}
		}
	}
	slices.SortFunc(nodes, func(a, b Node) int { return strings.Compare(a.Path, b.Path) })
	return nodes, nil
}

func (w *walk) tooMany() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "the hierarchy has more nodes than max_nodes = %d", w.MaxNodes).
		WithHint("Raise max_nodes, or take less with node or depth.")
}

func (s *Session) root(ctx context.Context, name string) (Node, error) {
	node, err := s.resolve(name)
	if err != nil {
		return Node{}, err
	}
	class, err := s.read(ctx, node, ua.AttributeIDNodeClass)
	if err == nil && class.Status.Bad() {
		err = pgerr.New(pgerr.UndefinedObject, "the server shows no node %q: %s", name, class.Status).WithHint("get opcua struct lists its nodes.")
	}
	return Node{ID: s.lasting(node, ""), Variable: class.Text == strconv.Itoa(int(ua.NodeClassVariable))}, err
}

// children follows every continuation point, also if it is to fail, so that the server is left with none.
func (w *walk) children(ctx context.Context, parents []Node) ([][]child, error) {
	request := &ua.BrowseRequest{View: &ua.ViewDescription{ViewID: ua.NewTwoByteNodeID(0)}, RequestedMaxReferencesPerNode: referencesAtOnce}
	for _, parent := range parents {
		node, err := w.resolve(parent.ID)
		if err != nil {
			return nil, err
		}
		request.NodesToBrowse = append(request.NodesToBrowse, &ua.BrowseDescription{NodeID: node, BrowseDirection: ua.BrowseDirectionForward,
			ReferenceTypeID: ua.NewNumericNodeID(0, id.HierarchicalReferences), IncludeSubtypes: true,
			NodeClassMask: uint32(ua.NodeClassObject | ua.NodeClassVariable), ResultMask: uint32(ua.BrowseResultMaskAll)})
	}
	var reply ua.BrowseResponse
	if err := w.channel.call(ctx, patience, request, &reply); err != nil {
		return nil, err
	}
	if len(reply.Results) != len(parents) {
		return nil, errMiscounted
	}
	families := make([][]child, len(parents))
	var failure error
	for i, page := range reply.Results {
		var err error
		if families[i], err = w.pages(ctx, parents[i], page); err != nil && !refusedWith(err, ua.StatusBadNoContinuationPoints) {
			return nil, err
		}
		failure = cmp.Or(failure, err)
	}
	return families, failure
}

func (w *walk) pages(ctx context.Context, parent Node, page *ua.BrowseResult) (family []child, err error) {
	listed := map[string]bool{}
	for idle := 0; idle < idlePages; idle++ {
		// What has gone since it was listed, or is hidden from this user, has no children to show.
		if status := Status(page.StatusCode); status.Bad() {
			if err = (refusal{status, parent.ID}); refusedWith(err, ua.StatusBadNodeIDUnknown, ua.StatusBadNodeIDInvalid, ua.StatusBadUserAccessDenied) {
				return family, nil
			}
			return nil, err
		}
		for _, r := range page.References {
			node := w.lasting(r.NodeID.NodeID, r.NodeID.NamespaceURI)
			if listed[node] {
				continue
			}
			listed[node], idle = true, 0
			if r.NodeID.ServerIndex == 0 && !slices.Contains(aboutServer, node) && (w.Properties || r.ReferenceTypeID.String() != hasProperty) {
				family = append(family, child{Node{ID: node, Variable: r.NodeClass == ua.NodeClassVariable}, uns.Level(r.BrowseName.Name)})
			}
		}
		if len(family) > w.MaxNodes || len(listed) > longestList {
			return nil, w.tooMany()
		}
		if len(page.ContinuationPoint) == 0 {
			return family, nil
		}
		var reply ua.BrowseNextResponse
		if err := w.channel.call(ctx, patience, &ua.BrowseNextRequest{ContinuationPoints: [][]byte{page.ContinuationPoint}}, &reply); err != nil {
			return nil, err
		}
		if len(reply.Results) != 1 {
			return nil, errMiscounted
		}
		page = reply.Results[0]
	}
	return nil, malformed("its list of a node's children does not end")
}

const hasProperty = "i=46"

// place gives paths to the children that have none. Those of one name all get a mark of their ids, so that
// no path passes from one variable to another when a sibling comes or goes.
func (w *walk) place(parent Node, family []child) (placed []Node) {
	family = slices.DeleteFunc(family, func(c child) bool { return w.seen[c.ID] })
	slices.SortFunc(family, func(a, b child) int { return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.ID, b.ID)) })
	named := map[string]int{}
	for _, c := range family {
		named[c.name]++
	}
	for _, c := range family {
		level := c.name
		for mark := sha256.Sum256([]byte(c.ID)); named[level] > 1 || level != c.name && named[level] > 0; mark = sha256.Sum256(mark[:]) {
			level = uns.Level(fmt.Sprintf("%s~%x", c.name, mark[:3]))
		}
		if level != c.name {
			named[level]++
		}
		c.Path, w.seen[c.ID] = strings.TrimPrefix(parent.Path+"/"+level, "/"), true
		placed = append(placed, c.Node)
	}
	return placed
}
