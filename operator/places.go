package operator

import (
	"context"
	"errors"
	"os"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/operator/database"
	"tributary/operator/placement"
	"tributary/operator/store"
)

// spot is one database's placement, with the location that it stands for.
type spot struct {
	placement.Placement
	name     string
	location store.Location
}

func (d *databases) spotAt(name string, p placement.Placement) (spot, error) {
	location, err := d.places.Locate(name, p)
	return spot{Placement: p, name: name, location: location}, err
}

// spot is where a database is now.
func (d *databases) spot(name string) (spot, error) { return d.spotAt(name, d.entry(name).Placement) }

func (at spot) place() store.Place { return at.location.Place(at.name) }

// with lends use the store, if there is one.
func (at spot) with(ctx context.Context, use func(store.Store) error) (exists bool, err error) {
	if exists, err = at.location.Exists(ctx, at.name); !exists || err != nil {
		return false, err
	}
	s, err := at.location.Open(ctx, at.name)
	if err != nil {
		return true, err
	}
	return true, errors.Join(use(s), s.Close())
}

// survey gives what a place holds, and refuses one that is another node's or another database's.
func (d *databases) survey(ctx context.Context, at spot) (c database.Contents, exists bool, err error) {
	exists, err = at.with(ctx, func(s store.Store) (err error) {
		if err = at.checkFormat(ctx, s); err == nil {
			c, err = database.Survey(ctx, s, d.config.Node.Name)
		}
		return err
	})
	if i := slices.IndexFunc(c.Tables, func(t *schema.Table) bool { return t.Database != at.name }); i >= 0 {
		err = occupied(at, c.Tables[i].Database)
	}
	return c, exists, err
}

// checkVacant keeps two databases out of one place.
func (d *databases) checkVacant(at spot) error {
	for name, e := range d.all() {
		if name == at.name || e.Life == 0 {
			continue
		}
		if other, err := d.spotAt(name, e.Placement); err == nil && other.place().Same(at.place()) {
			return occupied(at, name)
		}
	}
	return nil
}

func occupied(at spot, by string) error {
	return pgerr.New(pgerr.ObjectInUse, "%s holds database %q, and cannot hold %q too", at.place().Address, by, at.name)
}

// Erasure says what became of a dropped database's place.
type Erasure struct {
	Place store.Place
	// Kept says that only our own tables went, as we did not create the database or it holds the Foreign tables.
	Kept    bool
	Foreign []string
}

// erase deletes a closed database, or what is ours of it.
func (d *databases) erase(ctx context.Context, at spot) (Erasure, error) {
	if err := d.checkVacant(at); err != nil {
		return Erasure{}, err
	}
	contents, _, err := d.survey(ctx, at)
	e := Erasure{Place: at.place(), Foreign: contents.Foreign}
	if err == nil && len(e.Foreign) == 0 {
		err = at.location.Remove(ctx, at.name)
	}
	if err == nil {
		e.Kept, err = at.with(ctx, func(s store.Store) error { return s.Vacate(ctx, contents.Own) })
	}
	if err != nil {
		return e, err
	}
	return e, os.RemoveAll(d.config.copyFolder(at.name))
}

// hosted lists the tables of a database of which this cluster has rows.
func (d *databases) hosted(name string) []*schema.Table {
	return d.config.Ledger.View().HostedBy(name, d.config.Node.Cluster)
}

// refill gives the databases in memory their tables again, empty.
func (d *databases) refill(ctx context.Context) error {
	for name, e := range d.all() {
		tables := d.hosted(name)
		if !e.Memory || len(tables) == 0 {
			continue
		}
		at, err := d.spot(name)
		if err != nil {
			return err
		}
		db, err := d.openAt(ctx, at)
		if err != nil {
			return err
		}
		for _, def := range tables {
			err = errors.Join(err, db.Define(ctx, def))
		}
		if err := errors.Join(err, db.Close()); err != nil {
			return err
		}
	}
	return nil
}
