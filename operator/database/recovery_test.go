package database_test

import (
	"context"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/pgtest"
	"tributary/operator/database"
	"tributary/operator/store"
)

// unanswered is a store whose commits take effect and then, while lost is set, seem not to have.
type unanswered struct {
	store.Store
	lost bool
}

func (s *unanswered) Write(ctx context.Context, change func(store.Writer) error) error {
	if err := s.Store.Write(ctx, change); err != nil || !s.lost {
		return err
	}
	return pgerr.New(pgerr.TransactionResolutionUnknown, "no answer")
}

func TestWritingGoesOnAfterAnUnknownOutcome(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		must(f, f.db.Close())
		inner, err := f.location.Open(f.Context(), "d")
		must(f, err)
		s, def := &unanswered{Store: inner}, readings()
		f.db, err = database.Open(f.Context(), s, "node")
		must(f, err)
		defer func() { must(f, f.db.Close()) }()

		s.lost = true
		_ = refused(f, f.insert(def, daily, "1|2026-08-11|"), pgerr.TransactionResolutionUnknown)
		s.lost = false
		f.expect(def, "1|2026-08-11|")
		must(f, f.insert(def, daily, "2|2026-08-11|"))
		f.expect(def, "1|2026-08-11|", "2|2026-08-11|")
		f.expectSegments(def, "t", "par_t_2026_08_11_d01_ts")
	})
}

func TestWritingGoesOnAfterALostConnection(t *testing.T) {
	f, def := newFixture(t, "psql"), readings()
	must(t, f.insert(def, nil, "1||"))
	const cut = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name = 'tributary'"
	must(t, pgtest.Connect(t, pgtest.Shared(t).URL("postgres")).Exec(t.Context(), cut).Close())
	if err := f.insert(def, nil, "2||"); err != nil { // unless the pool noticed first
		if code := pgerr.From(err).Code; code != pgerr.AdminShutdown && code != pgerr.ConnectionFailure {
			t.Fatal(err)
		}
		must(t, f.insert(def, nil, "2||"))
	}
	f.expect(def, "1||", "2||")
}
