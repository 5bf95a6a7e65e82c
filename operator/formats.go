package operator

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"tributary/internal/format"
	"tributary/internal/state"
	"tributary/operator/database"
	"tributary/operator/store"
)

const (
	// formatPatience is how long a server that does not answer may hold up a start.
	formatPatience = 2 * time.Second
	formatsAtOnce  = 8
)

// CheckFormats fails if a later release wrote the node's list of databases, or one of them. It changes nothing, and of
// config needs only the places. A store that cannot be reached now is checked when it is opened.
func CheckFormats(ctx context.Context, config Config) error {
	listed, err := state.Open[register](filepath.Join(config.DataDir, registerFile))
	if err != nil {
		return format.OnlyNewer(err)
	}
	ctx, cancel := context.WithTimeout(ctx, formatPatience)
	defer cancel()
	d := &databases{places: config.places(), register: listed}
	var checks errgroup.Group
	checks.SetLimit(formatsAtOnce)
	for name, e := range d.all() {
		if e.Memory || e.Disconnected {
			continue
		}
		checks.Go(func() error {
			at, err := d.spot(name)
			if err != nil {
				return nil
			}
			_, err = at.with(ctx, func(s store.Store) error { return at.checkFormat(ctx, s) })
			return format.OnlyNewer(err)
		})
	}
	return checks.Wait()
}

func (at spot) checkFormat(ctx context.Context, s store.Store) error {
	return database.CheckFormat(ctx, s, "the store "+cmp.Or(at.place().Address, at.name))
}
