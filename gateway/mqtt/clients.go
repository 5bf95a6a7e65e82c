package mqtt

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/rejected"
	"tributary/internal/state"
	"tributary/ledger"
)

// Config is what the clients need of their node.
type Config struct {
	// Setup is the file that lists them, and Journals the folder of their journals.
	Setup, Journals string
	Sink            ingest.Sink
	Rejected        *rejected.Store
	// Received counts what comes from brokers, and may be nil.
	Received *ingest.Tally
	View     func() *ledger.View
	Publish  func(context.Context, ...ledger.Change) error
	// Spooling reports whether rows wait in the node's spool.
	Spooling func() bool
	Log      *slog.Logger
}

// claimsOf is the file that lists the tables which a client's dynamic topics have made.
func (c Config) claimsOf(d definition) string {
	return filepath.Join(filepath.Dir(c.Setup), fmt.Sprintf("msg_client_%d_tables.json", d.Number))
}

func (c Config) journalOf(d definition) string {
	return filepath.Join(c.Journals, fmt.Sprint(d.Number, JournalSuffix))
}

// Clients are a node's message clients.
type Clients struct {
	node  Config
	setup *state.File[setup]
	// changing is held throughout a command, which may wait for a broker.
	changing sync.Mutex

	mu sync.Mutex
	// running is in the order of their numbers, and is replaced rather than changed.
	running []*client
}

// Open starts the clients that the node had. They run until Close.
func Open(node Config) (*Clients, error) {
	file, err := state.Open[setup](node.Setup)
	if err != nil {
		return nil, err
	}
	cs := &Clients{node: node, setup: file}
	for _, d := range file.Get().Clients {
		book, err := node.openBook(d)
		if err != nil {
			cs.Close()
			return nil, err
		}
		cs.running = append(cs.running, start(node, d, book, nil))
	}
	return cs, nil
}

// Drain has the clients store what they have received and leave their brokers, and reports whether all have.
func (cs *Clients) Drain() (done bool) {
	done = true
	for _, c := range cs.list() {
		c.leave()
		done = done && (c.posted() || c.left.Load())
	}
	return done
}

// Close stops the clients. Their brokers keep their sessions.
func (cs *Clients) Close() {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	for _, c := range cs.list() {
		c.stop()
	}
}

func (cs *Clients) list() []*client {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.running
}

// replace puts clients in the place of old, or at the end if that is nil.
func (cs *Clients) replace(old *client, with ...*client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if at := slices.Index(cs.running, old); at >= 0 {
		cs.running = slices.Concat(cs.running[:at], with, cs.running[at+1:])
	} else {
		cs.running = slices.Concat(cs.running, with)
	}
}

// run makes sure that there is a client with these settings, and says what that took.
func (cs *Clients) run(ctx context.Context, s settings) (string, error) {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	var old *client
	for _, c := range cs.list() {
		if reflect.DeepEqual(s, c.settings) {
			return fmt.Sprintf("msg client %d is already running", c.Number), nil
		}
		if s.restates(c.settings) {
			old = c
		} else if err := clash(s, c.definition); err != nil {
			return "", err
		}
	}
	for _, t := range s.Topics {
		if _, err := t.compile(t.policyIn(cs.node.View())); err != nil {
			return "", err
		}
	}
	if old != nil {
		return fmt.Sprintf("msg client %d is changed", old.Number), cs.change(ctx, old, s)
	}
	d := definition{Number: cs.setup.Get().Last + 1, Token: rand.Text(), settings: s}
	return fmt.Sprintf("msg client %d is running", d.Number), cs.add(ctx, d)
}

func clash(s settings, other definition) error {
	hint := fmt.Sprintf("End that one first, with exit msg client %d.", other.Number)
	if filter, ok := s.shared(other.settings); ok {
		return pgerr.New(pgerr.DuplicateObject, "msg client %d already stores messages of the topic %q", other.Number, filter).WithHint("%s", hint)
	}
	if s.ClientID != "" && s.ClientID == other.session() && s.address() == other.address() {
		return pgerr.New(pgerr.DuplicateObject, "msg client %d already has the client_id %q", other.Number, s.ClientID).WithHint("%s", hint)
	}
	return nil
}

func (cs *Clients) add(ctx context.Context, d definition) error {
	book, err := cs.node.openBook(d)
	if err != nil {
		return err
	}
	c, err := establish(ctx, d, firstSession)
	if err != nil {
		return err
	}
	err = cs.setup.Update(func(s *setup) error {
		s.Last, s.Clients = d.Number, append(s.Clients, d)
		return nil
	})
	if err == nil {
		cs.replace(nil, start(cs.node, d, book, c))
	} else if c != nil {
		c.close()
		_ = endSession(ctx, d) // the first error says more
	}
	return err
}

// change keeps the client's session and journal. It goes on as it was if the broker refuses the new settings.
func (cs *Clients) change(ctx context.Context, old *client, s settings) error {
	old.stop()
	d := definition{Number: old.Number, Token: old.Token, settings: s}
	c, err := establish(ctx, d, sameSession)
	if err == nil {
		err = cs.setup.Update(func(s *setup) error {
			s.Clients[slices.IndexFunc(s.Clients, old.is)] = d
			return nil
		})
	}
	if err != nil {
		if c != nil {
			c.close()
		}
		d, c = old.definition, nil
	}
	cs.replace(old, start(cs.node, d, old.book, c))
	return err
}

func (d definition) is(other definition) bool { return d.Number == other.Number }

// exit ends a client for good, and tells notify of a session that it could not end.
func (cs *Clients) exit(ctx context.Context, number int, notify func(format string, args ...any)) error {
	cs.changing.Lock()
	defer cs.changing.Unlock()
	c, err := cs.numbered(number)
	if err != nil {
		return err
	}
	err = cs.setup.Update(func(s *setup) error {
		s.Clients = slices.DeleteFunc(s.Clients, c.is)
		return nil
	})
	if err != nil {
		return err
	}
	c.stop()
	cs.replace(c)
	if err := os.Remove(cs.node.claimsOf(c.definition)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		notify("the list of the client's tables is left behind: %s", err)
	}
	if c.posted() {
		return nil
	}
	if err := endSession(ctx, c.definition); err != nil {
		notify("the broker may still keep messages for the client id %q: %s", c.session(), pgerr.From(err).Message)
	}
	if err := os.Remove(cs.node.journalOf(c.definition)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (cs *Clients) numbered(number int) (*client, error) {
	for _, c := range cs.list() {
		if c.Number == number {
			return c, nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, "there is no msg client %d", number).WithHint("get msg client lists them.")
}
