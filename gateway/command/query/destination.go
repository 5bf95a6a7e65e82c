package query

import (
	"context"
	"encoding/json"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/gateway/fanout"
	"tributary/gateway/session"
	"tributary/ledger"
)

// destination is where a command runs: here, on some nodes, or else wherever the rows are.
type destination struct {
	here bool
	user access.User
	// nodes holds names and addresses, to which the look-ups add more.
	nodes   []string
	lookUps []command.Call
	subset  bool
	timeout time.Duration
}

func (d *destination) named() bool { return len(d.nodes)+len(d.lookUps) > 0 }

// lastOptions are those after a look-up, which has commas and options of its own.
var lastOptions = regexp.MustCompile(`(?i),\s*(subset|timeout)\s*=\s*[^\s,'"]+(\s*(,|\sand\s)\s*\w+\s*=\s*[^\s,'"]+)*\s*$`)

func readDestination(a *command.Args) *destination {
	d, o := &destination{user: a.Caller.User}, a.NewOptions()
	if a.Sees("sql") {
		a.Missing("nodes in parentheses")
	}
	d.add(a, o, a.Value("nodes in parentheses"))
	d.subset, d.timeout = o.Bool("subset", false), seconds(a, o, "timeout")
	o.Check()
	return d
}

func (d *destination) add(a *command.Args, o *command.Options, v command.Value) {
	if v.Form != command.Group {
		// An empty variable must not come to mean the whole network.
		listed := splitNodes(v.Text)
		if d.nodes = append(d.nodes, listed...); len(listed) == 0 {
			a.Failf("a node's name or address is empty")
		}
		return
	}
	a.Within(v, func(a *command.Args) {
		for more := !a.AtEnd(); more; more = a.Symbol(",") || a.Keyword("and") {
			switch start := optionStart.FindStringSubmatch(a.Peek()); {
			case start != nil:
				a.Skip(len(start[0]))
				o.Add(strings.ToLower(start[1]), a.Until("the value of "+start[1], ","))
			case a.Sees("blockchain get"):
				text := a.Peek()
				if options := lastOptions.FindStringIndex(text); options != nil {
					text = text[:options[0]]
				}
				a.Skip(len(text))
				lookUp := a.Command(text)
				if d.lookUps = append(d.lookUps, lookUp); lookUp.Media == "" {
					a.Failf("the look-up must give policies or addresses, not a table")
				}
			default:
				d.add(a, o, a.Until("a node", ","))
			}
		}
	})
}

func splitNodes(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// target is a node to call. Its name is its address if the ledger does not know it.
type target struct {
	name, address, cluster string
}

// targets runs the look-ups, and gives each node once.
func (d *destination) targets(ctx context.Context, view *ledger.View) (all []target, err error) {
	listed := slices.Clone(d.nodes)
	for _, lookUp := range d.lookUps {
		found, err := lookedUp(ctx, lookUp)
		if err != nil {
			return nil, err
		}
		listed = append(listed, found...)
	}
	if len(listed) == 0 {
		return nil, pgerr.New(pgerr.UndefinedObject, "the look-up found no node")
	}
	nodes := view.Nodes()
	for _, word := range listed {
		t := target{name: word, address: word}
		if at := slices.IndexFunc(nodes, func(n ledger.Node) bool { return n.Name == word || n.Address() == word }); at >= 0 {
			t = target{nodes[at].Name, nodes[at].Address(), nodes[at].Cluster}
		} else if host, _, err := net.SplitHostPort(word); err != nil || host == "" {
			return nil, pgerr.New(pgerr.UndefinedObject, "there is no node %q", word).WithHint("Give a node's name, or its peer address as HOST:PORT.")
		} else if err := access.RequireAdmin(view, d.user, "call "+word+", which is no node of this network"); err != nil {
			return nil, err
		}
		if !slices.Contains(all, t) {
			all = append(all, t)
		}
	}
	return all, nil
}

func lookedUp(ctx context.Context, lookUp command.Call) (addresses []string, err error) {
	reader, err := lookUp.Run(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := rows.Collect(reader)
	if err != nil || len(reply) == 0 {
		return nil, err
	}
	text := reply[0][0].Str()
	if lookUp.Media != command.JSON {
		return splitNodes(text), nil
	}
	var policies []map[string]struct {
		IP   string      `json:"ip"`
		Port json.Number `json:"port"`
	}
	errNoAddress := pgerr.New(pgerr.InvalidParameterValue, "the look-up found something that has no ip and port").WithHint("End it with bring.ip_port.")
	if json.Unmarshal([]byte(text), &policies) != nil {
		return nil, errNoAddress
	}
	for _, policy := range policies {
		for _, body := range policy {
			if body.IP == "" || body.Port == "" {
				return nil, errNoAddress
			}
			addresses = append(addresses, net.JoinHostPort(body.IP, body.Port.String()))
		}
	}
	return addresses, nil
}

// confinement gives the clusters on which SQL runs, or nil for all.
func (d *destination) confinement(ctx context.Context, g *session.Gateway) (*fanout.Confinement, error) {
	if d.here {
		return ownCluster(g), nil
	}
	if !d.named() {
		return nil, nil
	}
	targets, err := d.targets(ctx, g.View())
	within := &fanout.Confinement{}
	for _, t := range targets {
		if t.cluster == "" {
			return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "node %q is no operator of this network, and holds no rows", t.name).
				WithHint("Name operators, or use run client () to ask the network.")
		}
		within.Clusters, within.Nodes = append(within.Clusters, t.cluster), append(within.Nodes, t.name)
	}
	return within, err
}
