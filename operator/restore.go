package operator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tributary/internal/state"
	"tributary/operator/database"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
	"tributary/operator/store/sqlite"
)

// Check fails unless the places outside the node's folder are free. It changes nothing.
func (d Destination) Check(ctx context.Context, all []Saved) error {
	for _, s := range all {
		if s.Store != store.Postgres {
			continue
		}
		server, err := d.server(s)
		if err == nil {
			err = server.CheckRestorable(ctx, s.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Restore puts in their places the databases whose images lie in the node's folder. If it fails, it drops the PostgreSQL databases that it made.
func (d Destination) Restore(ctx context.Context, owner string, all []Saved) (err error) {
	if len(all) == 0 {
		return nil
	}
	listed := register{}
	for _, s := range all {
		listed[s.Name] = entry{Life: s.Life, Placement: d.place(s)}
		path := filepath.Join(d.DataDir, s.File())
		var location store.Location = sqlite.File{Path: path}
		switch s.Store {
		case "":
			continue
		case store.Postgres:
			var server postgres.Server
			if server, err = d.server(s); err != nil {
				return err
			}
			defer func() { err = undone(ctx, server, s.Name, err) }()
			if err := errors.Join(server.Restore(ctx, s.Name, path), os.Remove(path)); err != nil {
				return err
			}
			location = server
		}
		if err := renew(ctx, location, s.Name, owner); err != nil {
			return err
		}
	}
	file, err := state.Open[register](filepath.Join(d.DataDir, registerFile))
	if err != nil {
		return err
	}
	return file.Update(func(r *register) error {
		*r = listed
		return nil
	})
}

// undone adds to a failure what it could not take back.
func undone(ctx context.Context, server postgres.Server, name string, failure error) error {
	if failure == nil {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if server.Remove(ctx, name) != nil || server.CheckRestorable(ctx, name) != nil {
		return fmt.Errorf("%w; empty the PostgreSQL database %s before you try again", failure, server.Place(name).Address)
	}
	return failure
}

// renew makes a database forget what is no longer true once it has gone back in time.
func renew(ctx context.Context, location store.Location, name, owner string) error {
	s, err := location.Open(ctx, name)
	if err != nil {
		return err
	}
	db, err := database.Open(ctx, s, owner)
	if err != nil {
		return err
	}
	return errors.Join(db.ForgetCounters(ctx), db.Close())
}
