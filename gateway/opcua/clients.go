package opcua

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/session"
	"tributary/internal/state"
	"tributary/ledger"
)

// Config is what the clients need of their node.
type Config struct {
	// Setup is the file that lists them, and Folder holds the certificate that the node makes for them.
	Setup, Folder string
	Name          string
	Gateway       *session.Gateway
	Sink          ingest.Sink
	Log           *slog.Logger
}

// Clients are a node's OPC UA clients.
type Clients struct {
	node  Config
	setup *state.File[setup]
	// changing is held throughout a command, which may wait for a server, and issuing while a certificate may be made.
	changing, issuing sync.Mutex
	// running has each client under its number.
	running sync.Map
}

// Open starts the clients that the node had. They run until Close.
func Open(node Config) (*Clients, error) {
	file, err := state.Open[setup](node.Setup)
	if err != nil {
		return nil, err
	}
	cs := &Clients{node: node, setup: file}
	for _, d := range file.Get().Clients {
		cs.start(d, nil)
	}
	return cs, nil
}

// Close stops the clients, which first store what they hold.
func (cs *Clients) Close() {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	var stopping sync.WaitGroup
	for _, d := range cs.setup.Get().Clients {
		stopping.Go(func() { cs.stop(d.Number) })
	}
	stopping.Wait()
}

// Drain has the clients leave their servers and store what they have received, and reports whether all have.
func (cs *Clients) Drain() (done bool) {
	done = true
	for _, c := range cs.list() {
		c.leave()
		done = done && c.left.Load()
	}
	return done
}

func (cs *Clients) client(number int) (c *client, ok bool) {
	found, _ := cs.running.Load(number)
	c, ok = found.(*client)
	return c, ok
}

func (cs *Clients) list() (list []*client) {
	for _, d := range cs.setup.Get().Clients {
		if c, ok := cs.client(d.Number); ok {
			list = append(list, c)
		}
	}
	return list
}

func (cs *Clients) stop(number int) {
	if c, ok := cs.client(number); ok {
		c.stop()
	}
}

// Count says how many clients there are, and how many of them are subscribed.
func (cs *Clients) Count() (all, well int) {
	for _, c := range cs.list() {
		if all++; c.progress().condition() == subscribed {
			well++
		}
	}
	return all, well
}

// run makes sure that there is a client with these settings, and says what that took. The namespace tells clients apart.
func (cs *Clients) run(ctx context.Context, s settings, notify func(format string, args ...any)) (string, error) {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	kept := cs.setup.Get()
	d, outcome := definition{Number: kept.Last + 1, settings: s}, "running"
	if at := slices.IndexFunc(kept.Clients, func(other definition) bool { return other.Namespace == s.Namespace }); at >= 0 {
		old := kept.Clients[at]
		if reflect.DeepEqual(old.settings, s) {
			cs.stop(old.Number)
			cs.start(old, nil)
			return fmt.Sprintf("opcua client %d is already running, and browses again", old.Number), nil
		}
		if old.URL != s.URL || old.Node != s.Node || old.Database != s.Database || old.Table != s.Table {
			return "", pgerr.New(pgerr.DuplicateObject, "opcua client %d already fills the namespace %q, with another url, node, dbms or table", old.Number, s.Namespace).
				WithHint("End that one first, with exit opcua client %d.", old.Number)
		}
		d.Number, d.Root, outcome = old.Number, old.Root, "changed"
	}
	if err := ledger.RefuseLocal(s.Database); err != nil {
		return "", err
	}
	first, err := cs.establish(ctx, &d, notify)
	switch {
	case err == nil:
		outcome += ", with " + english.Plural(len(variablesOf(first.nodes)), "variable", "")
	case pgerr.Is(err, pgerr.ConnectionFailure) && ctx.Err() == nil:
		outcome += ", and waits for its server: " + pgerr.From(err).Message
	default:
		return "", err
	}
	cs.stop(d.Number)
	if err := cs.keep(d); err != nil {
		if first != nil {
			first.Close()
		}
		if old, ok := cs.client(d.Number); ok {
			cs.start(old.definition, nil)
		}
		return "", err
	}
	cs.start(d, first)
	return fmt.Sprintf("opcua client %d is %s", d.Number, outcome), nil
}

// establish connects, notes the root in d, and makes the table and the nodes.
func (cs *Clients) establish(ctx context.Context, d *definition, notify func(format string, args ...any)) (*connection, error) {
	from := d.source
	if d.Root != "" {
		from.Node = d.Root
	}
	c, err := cs.connect(ctx, from, notify)
	if err != nil {
		return nil, err
	}
	if err := d.publish(ctx, cs.node.Gateway, c.nodes, notify); err != nil {
		c.Close()
		return nil, err
	}
	d.Root = c.nodes[0].ID
	return c, nil
}

func (cs *Clients) keep(d definition) error {
	return cs.setup.Update(func(s *setup) error {
		if at := slices.IndexFunc(s.Clients, d.is); at >= 0 {
			s.Clients[at] = d
		} else {
			s.Last, s.Clients = d.Number, append(s.Clients, d)
		}
		return nil
	})
}

func (d definition) is(other definition) bool { return d.Number == other.Number }

// exit ends a client for good. Its table and its nodes stay.
func (cs *Clients) exit(number int) error {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	c, ok := cs.client(number)
	if !ok {
		return noClient(number)
	}
	// A client that runs may still write its definition.
	c.stop()
	err := cs.setup.Update(func(s *setup) error {
		s.Clients = slices.DeleteFunc(s.Clients, c.is)
		return nil
	})
	if err != nil {
		cs.start(c.definition, nil)
		return err
	}
	cs.running.Delete(number)
	return nil
}

func noClient(number int) error {
	return pgerr.New(pgerr.UndefinedObject, "there is no opcua client %d", number).WithHint("get opcua client lists them.")
}
