package operator

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"

	"tributary/dialect/pgerr"
	"tributary/operator/placement"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
	"tributary/operator/store/sqlite"
)

// Saved is a database as a backup lists it. Its JSON form is stored.
type Saved struct {
	Name string `json:"name"`
	Life int    `json:"life,omitempty"`
	// Placement is where it was.
	Placement placement.Placement `json:"placement"`
	// Store is store.SQLite or store.Postgres, or empty if it has no image, being in memory or not yet made.
	Store string `json:"store,omitempty"`
}

// File is where its image lies in a backup. That of a SQLite database is also its place in a node's folder.
func (s Saved) File() string {
	if s.Store == store.Postgres {
		return placement.Folder + "/" + url.PathEscape(s.Name) + ".dump"
	}
	return placement.Folder + "/" + url.PathEscape(s.Name) + ".db"
}

// Holdings is equal at two moments if the same databases and tables were here at both.
func (o *Operator) Holdings() string {
	d := o.databases
	text, _ := json.Marshal(d.all()) // it was read from JSON
	for _, name := range d.names() {
		for _, t := range d.hosted(name) {
			text = append(text, t.Generation...)
		}
	}
	return string(text)
}

// Images lends hold each database that the node knows, and its present state if it has one. hold must close that.
func (o *Operator) Images(ctx context.Context, hold func(Saved, store.Image)) error {
	for name, e := range o.databases.all() {
		saved := Saved{Name: name, Life: e.Life, Placement: e.Placement}
		if e.Life == 0 || e.Memory {
			hold(saved, nil)
			continue
		}
		at, err := o.databases.spotAt(name, e.Placement)
		if err != nil {
			return err
		}
		image, err := at.image(ctx)
		if err != nil {
			return err
		}
		if image != nil {
			saved.Store = at.place().Kind
		} else if hosted := o.databases.hosted(name); len(hosted) > 0 {
			return o.config.missing(hosted[0].Ref())
		}
		hold(saved, image)
	}
	return nil
}

// image is nil if the database is not there.
func (at spot) image(ctx context.Context) (store.Image, error) {
	if exists, err := at.location.Exists(ctx, at.name); !exists || err != nil {
		return nil, err
	}
	if server, ok := at.location.(postgres.Server); ok {
		return server.Image(ctx, at.name)
	}
	return sqlite.File{Path: at.place().Address}.Image(ctx)
}

// Destination says where a backup's databases go. Those of SQLite always go into the node's folder.
type Destination struct {
	DataDir string
	// Store is the URL of the node's PostgreSQL store, or empty if its store is SQLite.
	Store, StorePrefix string
	// AllToStore also sends there the PostgreSQL databases that had a place of their own.
	AllToStore bool
}

// place is the placement that a database is to have.
func (d Destination) place(s Saved) placement.Placement {
	p := s.Placement
	switch {
	case s.Store == store.SQLite && (p.Kind != "" || d.Store != ""):
		p.Kind, p.Path = store.SQLite, ""
	case s.Store == store.Postgres && d.AllToStore:
		p = placement.Placement{Lingers: p.Lingers, Disconnected: p.Disconnected}
	}
	return p
}

// server is where a PostgreSQL database goes.
func (d Destination) server(s Saved) (postgres.Server, error) {
	p := d.place(s)
	server := postgres.Server{URL: cmp.Or(p.Connection, d.Store), Prefix: d.StorePrefix, Database: p.Database}
	if server.URL == "" {
		return server, pgerr.New(pgerr.InvalidParameterValue, "database %q was in a PostgreSQL store: name one with --store", s.Name)
	}
	return server, nil
}
