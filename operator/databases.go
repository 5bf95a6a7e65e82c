package operator

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/internal/state"
	"tributary/operator/database"
	"tributary/operator/placement"
)

// databases opens, removes and closes the node's logical databases.
type databases struct {
	config   *Config
	places   *placement.Places
	register *state.File[register]

	mu    sync.Mutex
	slots map[string]*slot
	// closed is set once no database may be opened any more.
	closed bool
}

// slot is where one name's database is kept. Opening or removing it holds up no other.
type slot struct {
	turn   turns
	handle *handle
}

// shut closes the database, if it is open, and gives its users the reason.
func (s *slot) shut(reason error) error {
	h := s.handle
	if s.handle = nil; h == nil {
		return nil
	}
	h.retire(reason)
	return h.db.Close()
}

func (c *Config) places() *placement.Places {
	return &placement.Places{Default: c.Location, DataDir: c.DataDir, TempDir: c.TempDir, Prefix: c.StorePrefix}
}

func newDatabases(config *Config) (_ *databases, err error) {
	d := &databases{config: config, slots: map[string]*slot{}, places: config.places()}
	if d.register, err = state.Open[register](filepath.Join(config.DataDir, registerFile)); err != nil {
		return nil, err
	}
	if err := d.places.Forget(); err != nil {
		return nil, err
	}
	return d, d.refill(context.Background())
}

// find opens a database, or gives nil if the store has none.
func (d *databases) find(ctx context.Context, name string) (*handle, error) {
	return d.get(ctx, name, leaveMissing)
}

// create opens a database that the ledger has, and makes it if the store has none, unless it has vanished with this cluster's rows.
func (d *databases) create(ctx context.Context, name string) (*handle, error) {
	return d.get(ctx, name, makeIfNew)
}

// remake is create for a caller that is giving such rows up.
func (d *databases) remake(ctx context.Context, name string) (*handle, error) {
	return d.get(ctx, name, makeAnyway)
}

// ifMissing says what to do about a database that is not in its place.
type ifMissing int

const (
	leaveMissing ifMissing = iota
	makeIfNew
	makeAnyway
)

func (d *databases) get(ctx context.Context, name string, missing ifMissing) (h *handle, err error) {
	create := missing != leaveMissing
	err = d.inTurn(ctx, name, func(s *slot) error {
		view, e := d.config.Ledger.View(), d.entry(name)
		if e.Disconnected {
			return d.config.disconnected(name)
		}
		if e.Life != 0 && e.Life < view.Life(name) {
			if err := d.remove(ctx, s, name, view.Life(name)); err != nil {
				return err
			}
		}
		switch known := view.HasDatabase(name); {
		case s.handle == nil && known:
			hosted := d.hosted(name)
			// The rows of a replica that has never had a store are with its peers.
			fresh := len(hosted) == 0 || d.config.replicated() && d.entry(name).Life == 0
			if err := d.open(ctx, s, name, view.Life(name), missing == makeAnyway || create && fresh); err != nil {
				return err
			}
			if s.handle == nil && create {
				return d.config.missing(hosted[0].Ref())
			}
		case !known && create:
			return noDatabase(name)
		}
		h = s.handle
		return nil
	})
	return h, err
}

// inTurn runs work with a database's slot to itself.
func (d *databases) inTurn(ctx context.Context, name string, work func(*slot) error) error {
	d.mu.Lock()
	if d.slots[name] == nil {
		d.slots[name] = &slot{turn: newTurns()}
	}
	s := d.slots[name]
	d.mu.Unlock()
	if err := s.turn.take(ctx); err != nil {
		return err
	}
	defer s.turn.give()
	d.mu.Lock()
	closed := d.closed
	d.mu.Unlock()
	if closed {
		return d.config.stopping()
	}
	return work(s)
}

// open fills a slot, unless the database is missing and is not to be created.
func (d *databases) open(ctx context.Context, s *slot, name string, life int, create bool) error {
	at, err := d.spot(name)
	if err != nil {
		return err
	}
	if !create {
		if exists, err := at.location.Exists(ctx, name); !exists || err != nil {
			return err
		}
	}
	if err := d.checkVacant(at); err != nil {
		return err
	}
	if err := d.record(name, entry{Life: life, Placement: at.Placement}); err != nil {
		return err
	}
	db, err := d.openAt(ctx, at)
	if err == nil {
		s.handle = newHandle(d.config, at, db)
	}
	return err
}

func (d *databases) openAt(ctx context.Context, at spot) (*database.Database, error) {
	store, err := at.location.Open(ctx, at.name)
	if err != nil {
		return nil, err
	}
	if err := at.checkFormat(ctx, store); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	db, err := database.Open(ctx, store, d.config.Node.Name)
	if err == nil {
		db.SetClock(d.config.Now)
		db.SetLinger(at.Linger())
	}
	return db, err
}

// remove deletes a database that was dropped, and keeps its placement for the next of that name. One that holds
// a table that the ledger does not say was dropped is not that database after all, and goes on in the present life.
func (d *databases) remove(ctx context.Context, s *slot, name string, present int) error {
	at, err := d.spot(name)
	if err == nil && s.handle == nil {
		err = d.open(ctx, s, name, d.entry(name).Life, false)
	}
	if err != nil {
		return err
	}
	h, gone := s.handle, entry{Placement: at.Placement}
	if s.handle = nil; h == nil {
		return d.record(name, gone)
	}
	h.retire(noDatabase(name))
	err = h.dropTables(ctx, d.config.Ledger.View())
	empty := len(h.db.Tables()) == 0
	if err := errors.Join(err, h.db.Close()); err != nil {
		return err
	}
	if !empty {
		return d.record(name, entry{Life: present, Placement: at.Placement})
	}
	erased, err := d.erase(ctx, at)
	if err != nil {
		return err
	}
	if erased.Kept {
		d.config.Log.Info("a dropped database's store was kept, without Tributary's tables", "database", name, "place", erased.Place.Address)
	}
	return d.record(name, gone)
}

func (d *databases) close() (err error) {
	d.mu.Lock()
	d.closed = true
	slots := slices.Collect(maps.Values(d.slots))
	d.mu.Unlock()
	for _, s := range slots {
		s.turn <- struct{}{}
		err = errors.Join(err, s.shut(d.config.stopping()))
		s.turn.give()
	}
	return errors.Join(err, d.places.Forget())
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
