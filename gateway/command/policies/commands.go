package policies

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/dustin/go-humanize/english"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gossip"
	"tributary/ledger"
)

const destinationUsage = " [and local = true|false] [and master = ADDRESS]"

// seedBound keeps a frozen node from holding up a script for good.
const seedBound = time.Minute

// Commands is the Ledger family.
func Commands(gateway Gateway, g *gossip.Gossip) []*command.Command {
	f := family{gateway, g}
	return []*command.Command{{
		Name:  "blockchain insert",
		Usage: "blockchain insert where policy = JSON" + destinationUsage,
		About: "Publishes a policy: a JSON object with one root key, its type. The same contents again change nothing, and other contents " +
			"under an id that is taken are refused. A table policy has dbms, name and a create text, which is checked now. " +
			"With local = false the command fails if no master answers, where it would otherwise go ahead and be sealed later. " +
			"master, unless it is empty, must be the address of one of this network's masters.",
		Examples: []string{
			`blockchain insert where policy = {"site": {"id": "north", "city": "Oslo"}} and local = true and master = !ledger_conn`,
			`blockchain insert where policy = {"table": {"dbms": "my_data", "name": "sites", "create": "CREATE TABLE sites (name text UNIQUE)"}}`,
		},
		Page: "ledger.md#policies",
		Read: func(a *command.Args) command.Call { return f.readPublish(a, false) },
	}, {
		Name:  "blockchain update",
		Usage: "blockchain update where policy = JSON" + destinationUsage,
		About: "Replaces the whole of the policy that has the same id. It fails if there is none. Of a table's policy only " +
			"the other keys can change: use ALTER TABLE for its definition. The options are those of blockchain insert.",
		Examples: []string{`blockchain update where policy = {"site": {"id": "north", "city": "Bergen"}}`},
		Page:     "ledger.md#policies",
		Read:     func(a *command.Args) command.Call { return f.readPublish(a, true) },
	}, {
		Name:  "blockchain drop policy",
		Usage: "blockchain drop policy where id = ID [and type = TYPE]" + destinationUsage,
		About: "Drops a policy from the whole network. One that rows or a running node depend on is refused, with the command to use instead. " +
			"type chooses among policies that sites gave one id while they were cut off. The other options are those of blockchain insert.",
		Examples: []string{"blockchain drop policy where id = north"},
		Page:     "ledger.md#what-the-network-keeps",
		Read:     f.readDrop,
	}, {
		Name:     "blockchain prepare policy",
		Usage:    "blockchain prepare policy JSON",
		About:    "Checks a policy, and gives it back with its id and a date. It publishes nothing. Use it to learn an id that another policy must name.",
		Examples: []string{`blockchain prepare policy {"site": {"city": "Oslo"}}`},
		Page:     "ledger.md#policies",
		Read:     f.readPrepare,
	}, {
		Name:  "blockchain test",
		Usage: "blockchain test",
		About: "Verifies every chain of this node's ledger. It reads the file again and compares it with the ledgers of the live nodes, " +
			"and fails naming the first entry that is edited, missing or forked.",
		Examples: []string{"blockchain test"},
		Page:     "ledger.md#a-damaged-ledger",
		Read:     f.readTest,
	}, {
		Name:  "blockchain seed from",
		Usage: "blockchain seed from ADDRESS",
		About: "Levels this node's ledger with that of the node at a peer address, now. Entries go both ways, " +
			"so two networks with the same secret become one. A node that was started with --join needs no seeding.",
		Examples: []string{"blockchain seed from 127.0.0.1:32148"},
		Page:     "ledger.md",
		Read:     f.readSeed,
	}}
}

func readDestination(o *command.Options) destination {
	return destination{local: o.Bool("local", true), master: o.Text("master", "")}
}

func (f family) readPublish(a *command.Args, update bool) command.Call {
	o := a.Where().Require("policy")
	text, given := o.Get("policy")
	to := readDestination(o)
	if !given {
		return command.Call{}
	}
	p, err := readPublication(text.Text)
	a.Fail(err)
	return command.Table(command.TextColumns("type", "id", "ledger", "result"), func(ctx context.Context) ([]rows.Row, error) {
		result, standing, err := f.publish(ctx, p, update, to)
		return []rows.Row{command.TextRow(p.Type, p.ID, string(standing), string(result))}, err
	}).Changing()
}

func (f family) readDrop(a *command.Args) command.Call {
	o := a.Where().Require("id")
	id, kind, to := o.Text("id", ""), o.Text("type", ""), readDestination(o)
	return command.Table(command.TextColumns("type", "id", "result"), func(ctx context.Context) ([]rows.Row, error) {
		p, err := f.drop(ctx, id, kind, to)
		return []rows.Row{command.TextRow(p.Type, p.ID, string(dropped))}, err
	}).Changing()
}

func (f family) readPrepare(a *command.Args) command.Call {
	p, err := readPublication(a.Value("a policy").Text)
	a.Fail(err)
	return command.Cell("policy", command.JSON, func(context.Context) (string, error) { return f.prepare(p) })
}

func (f family) readTest(*command.Args) command.Call {
	return command.Cell("result", command.PlainText, func(ctx context.Context) (string, error) {
		summary, err := f.gossip.Verify(ctx)
		return fmt.Sprintf("The ledger is sound: %s in %s", english.Plural(summary.Entries, "entry", "entries"), english.Plural(summary.Chains, "chain", "")), err
	})
}

func (f family) readSeed(a *command.Args) command.Call {
	address := a.Value("an address").Text
	if host, port, _ := net.SplitHostPort(address); host == "" || !isPort(port) {
		a.Fail(pgerr.New(pgerr.InvalidParameterValue, "%q is not a peer address, such as 127.0.0.1:32148", address))
	}
	return command.Act(func(ctx context.Context) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, seedBound)
		defer cancel()
		err := f.gossip.Pull(ctx, address)
		return fmt.Sprintf("The ledger is level with %s, and has %d policies", address, len(f.gateway.View().Policies(ledger.AnyType))), err
	})
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}
