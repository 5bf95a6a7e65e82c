package operator

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/operator/database"
)

// databases opens, removes and closes the node's logical databases.
type databases struct {
	config *Config

	mu    sync.Mutex
	lives map[string]int
	slots map[string]*slot
	// closed is set once no database may be opened any more.
	closed bool
}

// slot is where one name's database is kept. Opening or removing it holds up no other.
type slot struct {
	turn   turns
	handle *handle
}

func newDatabases(config *Config) (*databases, error) {
	lives, err := readRegister(config.DataDir)
	return &databases{config: config, lives: lives, slots: map[string]*slot{}}, err
}

// names lists the databases that this node has made.
func (d *databases) names() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.lives))
}

// find opens a database, or gives nil if the store has none.
func (d *databases) find(ctx context.Context, name string) (*handle, error) {
	return d.get(ctx, name, false)
}

// create opens a database that the ledger has, and makes it if the store has none.
func (d *databases) create(ctx context.Context, name string) (*handle, error) {
	return d.get(ctx, name, true)
}

func (d *databases) get(ctx context.Context, name string, create bool) (*handle, error) {
	s := d.slot(name)
	if err := s.turn.take(ctx); err != nil {
		return nil, err
	}
	defer s.turn.give()
	view := d.config.Ledger.View()
	d.mu.Lock()
	life, closed := d.lives[name], d.closed
	d.mu.Unlock()
	if closed {
		return nil, d.config.stopping()
	}
	if life != 0 && life < view.Life(name) {
		if err := d.remove(ctx, s, name, view.Life(name)); err != nil {
			return nil, err
		}
	}
	switch known := view.HasDatabase(name); {
	case s.handle != nil:
		return s.handle, nil
	case !known && create:
		return nil, noDatabase(name)
	case !known:
		return nil, nil
	}
	if !create {
		if exists, err := d.config.Location.Exists(ctx, name); !exists || err != nil {
			return nil, err
		}
	}
	if err := d.record(name, view.Life(name)); err != nil {
		return nil, err
	}
	err := d.open(ctx, s, name)
	return s.handle, err
}

func (d *databases) slot(name string) *slot {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.slots[name] == nil {
		d.slots[name] = &slot{turn: newTurns()}
	}
	return d.slots[name]
}

func (d *databases) open(ctx context.Context, s *slot, name string) error {
	store, err := d.config.Location.Open(ctx, name)
	if err != nil {
		return err
	}
	db, err := database.Open(ctx, store, d.config.Node.Name)
	if err == nil {
		s.handle = newHandle(d.config, name, db)
	}
	return err
}

// remove deletes a database that was dropped. One that holds a table that the ledger
// does not say was dropped is not that database after all, and goes on in the present life.
func (d *databases) remove(ctx context.Context, s *slot, name string, present int) error {
	if s.handle == nil {
		exists, err := d.config.Location.Exists(ctx, name)
		if err != nil {
			return err
		}
		if !exists {
			return d.record(name, 0)
		}
		if err := d.open(ctx, s, name); err != nil {
			return err
		}
	}
	h := s.handle
	s.handle = nil
	h.retire(noDatabase(name))
	err := h.dropTables(ctx, d.config.Ledger.View())
	empty := len(h.db.Tables()) == 0
	if err := errors.Join(err, h.db.Close()); err != nil {
		return err
	}
	if !empty {
		return d.record(name, present)
	}
	if err := errors.Join(os.RemoveAll(d.config.copyFolder(name)), d.config.Location.Remove(ctx, name)); err != nil {
		return err
	}
	return d.record(name, 0)
}

// record notes a database's life in the register, or with 0 that it is gone.
func (d *databases) record(name string, life int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lives[name] == life {
		return nil
	}
	lives := maps.Clone(d.lives)
	if lives[name] = life; life == 0 {
		delete(lives, name)
	}
	err := writeRegister(d.config.DataDir, lives)
	if err == nil {
		d.lives = lives
	}
	return err
}

func (d *databases) close() (err error) {
	d.mu.Lock()
	d.closed = true
	slots := slices.Collect(maps.Values(d.slots))
	d.mu.Unlock()
	for _, s := range slots {
		s.turn <- struct{}{}
		if h := s.handle; h != nil {
			h.retire(d.config.stopping())
			err = errors.Join(err, h.db.Close())
		}
		s.handle = nil
		s.turn.give()
	}
	return err
}

func noDatabase(name string) error {
	return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

// turns is a lock whose wait can be given up.
type turns chan struct{}

func newTurns() turns { return make(turns, 1) }

func (t turns) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turns) give() { <-t }
