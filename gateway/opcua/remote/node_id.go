package remote

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gopcua/opcua/ua"

	"tributary/dialect/pgerr"
)

// Objects is the folder in which a server's own nodes lie.
const Objects = "i=85"

var escaping, unescaping = strings.NewReplacer("%", "%25", ";", "%3B"), strings.NewReplacer("%25", "%", "%3B", ";", "%3b", ";")

// byURI names a node by its namespace's URI, which stays the same when a server numbers its namespaces anew.
func byURI(uri string, node *ua.NodeID) string {
	if uri == "" {
		return identifierOf(node)
	}
	return "nsu=" + escaping.Replace(uri) + ";" + identifierOf(node)
}

// CheckNodeID refuses a text that names a node on no server.
func CheckNodeID(name string) error {
	_, _, err := parseNodeID(name)
	return err
}

// parseNodeID gives the namespace's URI too, if the name has that in place of an index.
func parseNodeID(name string) (node *ua.NodeID, uri string, err error) {
	namespace, identifier := "ns=0", name
	if strings.HasPrefix(name, "ns") {
		namespace, identifier, _ = strings.Cut(name, ";")
	}
	if named, ok := strings.CutPrefix(namespace, "nsu="); ok {
		namespace, uri = "ns=0", unescaping.Replace(named)
	}
	if len(identifier) > 2 && slices.Contains([]string{"i=", "s=", "g=", "b="}, identifier[:2]) {
		if node, err = ua.ParseNodeID(namespace + ";" + identifier); err == nil && (identifier[0] != 'g' || ua.NewGUID(identifier[2:]) != nil) {
			return node, uri, nil
		}
	}
	return nil, "", pgerr.New(pgerr.InvalidParameterValue, "%q is not a node id", name).
		WithHint(`Write it in quotes, as "ns=2;s=Pump", "ns=2;i=1001" or "nsu=urn:plant;s=Pump".`)
}

func identifierOf(node *ua.NodeID) string {
	name := node.String()
	if strings.HasPrefix(name, "ns=") {
		_, name, _ = strings.Cut(name, ";")
	}
	return name
}

// resolve gives a node as this session's requests name it.
func (s *Session) resolve(name string) (*ua.NodeID, error) {
	node, uri, err := parseNodeID(name)
	if err != nil || uri == "" {
		return node, err
	}
	index := slices.Index(s.namespaces, uri)
	if index < 0 {
		return nil, pgerr.New(pgerr.UndefinedObject, "the server has no namespace %q", uri)
	}
	return ua.ParseNodeID(fmt.Sprintf("ns=%d;%s", index, identifierOf(node)))
}

// lasting names a node for any session, as far as the server lists its namespace.
func (s *Session) lasting(node *ua.NodeID, uri string) string {
	if index := int(node.Namespace()); uri == "" && index > 0 {
		if index >= len(s.namespaces) || slices.Index(s.namespaces, s.namespaces[index]) != index || s.namespaces[index] == "" {
			return node.String()
		}
		uri = s.namespaces[index]
	}
	return byURI(uri, node)
}
