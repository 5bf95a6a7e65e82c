package operator

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/ledger"
	"tributary/operator/database"
)

// Histories gives visit the log of batches of each database that is stored here and connected.
func (o *Operator) Histories(ctx context.Context, visit func(name string, log []database.Logged)) error {
	for _, name := range o.Connected() {
		err := o.read(ctx, name, func(s *database.Snapshot) error {
			log, err := s.History()
			if err == nil {
				visit(name, log)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Connected lists by name the databases that have been made here, and neither dropped nor disconnected.
func (o *Operator) Connected() (names []string) {
	view := o.config.Ledger.View()
	for _, name := range o.databases.names() {
		if e := o.databases.entry(name); !e.Disconnected && view.HasDatabase(name) && e.Life == view.Life(name) {
			names = append(names, name)
		}
	}
	return names
}

// Probe checks that a connected database is still in its place, and can be read.
func (o *Operator) Probe(ctx context.Context, name string) error {
	at, err := o.databases.spot(name)
	if err != nil {
		return err
	}
	// An open file goes on answering after it has been deleted.
	switch exists, err := at.location.Exists(ctx, name); {
	case err != nil:
		return err
	case !exists:
		return pgerr.New(pgerr.DataCorrupted, "%s is missing", at.place().Address)
	}
	return o.read(ctx, name, func(*database.Snapshot) error { return nil })
}

// ProbeDefault checks that the store for new databases answers.
func (o *Operator) ProbeDefault(ctx context.Context) error {
	_, err := o.config.Location.Exists(ctx, ledger.DefaultDatabase)
	return err
}

// read does nothing if the database is not stored here.
func (o *Operator) read(ctx context.Context, name string, use func(*database.Snapshot) error) error {
	h, err := o.databases.find(ctx, name)
	if h == nil || err != nil {
		return err
	}
	snapshot, release, err := h.snapshot(ctx)
	if err != nil {
		return err
	}
	defer release()
	return h.explain(use(snapshot))
}
