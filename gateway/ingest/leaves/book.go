// Package leaves keeps the books of a source that gives each path of the namespace a table of its own.
//
// A table is claimed, durably, before any row is sent to it, so no crash lets a source pass its bound. The claim
// also says that a node is owed, until that is published. So a table that comes into being later, out of a spool,
// or just before a crash, still gets its node.
package leaves

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/internal/state"
	"tributary/ledger"
	"tributary/ledger/uns"
)

// Config is what a book needs of its node.
type Config struct {
	File    string
	View    func() *ledger.View
	Publish func(context.Context, ...ledger.Change) error
	// Spooling reports whether rows are waiting that may yet make their table.
	Spooling func() bool
	Log      *slog.Logger
}

// Leaf is a path that has its own table in a database.
type Leaf struct {
	Database string   `json:"dbms"`
	Path     uns.Path `json:"path"`
}

// Want is a leaf that has rows to store, and the subscription that may have Most tables.
type Want struct {
	Leaf
	Subscription string
	Most         int
}

type claim struct {
	Leaf
	Table        string `json:"table"`
	Subscription string `json:"topic"`
	// Maker is the user in whose name the node is to be published, and nil once it has been.
	Maker *access.User `json:"maker,omitempty"`
}

func (c claim) made(view *ledger.View) bool { return view.Table(c.Database, c.Table) != nil }

// Book is safe for concurrent use.
type Book struct {
	config Config
	file   *state.File[[]claim]
	// released wakes Mend.
	released chan struct{}
	placed   placed

	mu sync.Mutex
	// claims is what the file has, and is replaced rather than changed.
	claims map[Leaf]claim
	// busy counts the requests that are under way to each leaf.
	busy map[Leaf]int
}

// Open reads a book from its file, which need not exist.
func Open(config Config) (*Book, error) {
	file, err := state.Open[[]claim](config.File)
	if err != nil {
		return nil, err
	}
	b := &Book{config: config, file: file, released: make(chan struct{}, 1), claims: map[Leaf]claim{}, busy: map[Leaf]int{}}
	b.placed.reported = map[uns.Path]bool{}
	for _, c := range file.Get() {
		b.claims[c.Leaf] = c
	}
	return b, nil
}

// Count is how many of the tables that were claimed exist.
func (b *Book) Count() (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	view := b.config.View()
	for _, c := range b.claims {
		if c.made(view) {
			count++
		}
	}
	return count
}

// Claim lets rows go to each leaf whose table exists or finds room, and gives the others. The caller releases them once the rows are stored.
func (b *Book) Claim(user access.User, wanted []Want) (refused map[Leaf]Want, release func(), err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	view := b.config.View()
	var lacking []Want
	for _, w := range wanted {
		if view.Table(w.Database, uns.TableName(w.Path)) == nil {
			lacking = append(lacking, w)
		}
	}
	if lacking == nil {
		return nil, func() {}, nil
	}
	claims, counts := b.standing()
	refused = map[Leaf]Want{}
	var granted []Leaf
	for _, w := range lacking {
		c, claimed := claims[w.Leaf]
		if !claimed && counts[w.Subscription] >= w.Most {
			refused[w.Leaf] = w
			continue
		}
		if !claimed {
			c = claim{Leaf: w.Leaf, Table: uns.TableName(w.Path), Subscription: w.Subscription}
			counts[w.Subscription]++
		}
		if c.Maker == nil {
			c.Maker = &user
		}
		claims[w.Leaf], granted = c, append(granted, w.Leaf)
	}
	if err := b.replace(claims); err != nil {
		return nil, nil, err
	}
	for _, leaf := range granted {
		b.busy[leaf]++
	}
	return refused, func() { b.release(granted) }, nil
}

// standing copies the claims but for those whose table was dropped or never came to be, and counts them by subscription.
func (b *Book) standing() (map[Leaf]claim, map[string]int) {
	// In this order, as a spool makes a table before it lets go of the rows.
	spooling := b.config.Spooling()
	view := b.config.View()
	claims, counts := make(map[Leaf]claim, len(b.claims)), map[string]int{}
	for leaf, c := range b.claims {
		if spooling || b.busy[leaf] > 0 || c.made(view) {
			claims[leaf] = c
			counts[c.Subscription]++
		}
	}
	return claims, counts
}

func (b *Book) release(granted []Leaf) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, leaf := range granted {
		if b.busy[leaf]--; b.busy[leaf] == 0 {
			delete(b.busy, leaf)
		}
	}
	select {
	case b.released <- struct{}{}:
	default:
	}
}

func (b *Book) replace(claims map[Leaf]claim) error {
	if maps.Equal(claims, b.claims) {
		return nil
	}
	err := b.file.Update(func(list *[]claim) error {
		*list = slices.Collect(maps.Values(claims))
		return nil
	})
	if err != nil {
		return pgerr.New(pgerr.IOError, "could not write %s: %v", b.config.File, err)
	}
	b.claims = claims
	return nil
}
