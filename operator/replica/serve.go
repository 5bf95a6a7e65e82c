package replica

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"tributary/dialect/pgerr"
	"tributary/internal/peer"
	"tributary/internal/spool"
	"tributary/operator/database"
)

// Serve answers the other replicas on a peer port.
func (r *Replicator) Serve(server *peer.Server) {
	serveStream(r, server, watchMethod, (*mirror).notify)
	serveStream(r, server, fetchMethod, (*mirror).supply)
	digestMethod.Handle(server, func(ctx context.Context, q *request) (_ *database.Digests, err error) {
		defer pgerr.Recover(&err)
		m, err := r.admit(ctx, q)
		if err != nil {
			return nil, err
		}
		return m.digests(ctx)
	})
}

func serveStream[Reply any](r *Replicator, server *peer.Server, method peer.Stream[request, Reply],
	answer func(*mirror, context.Context, *request, func(*Reply) error) error) {
	method.Handle(server, func(ctx context.Context, stream *peer.ServerStream[request, Reply]) (err error) {
		defer pgerr.Recover(&err)
		q, err := stream.Recv()
		if err != nil {
			return err
		}
		m, err := r.admit(ctx, q)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(m.lasting, cancel)()
		if err = answer(m, ctx, q, stream.Send); m.lasting.Err() != nil {
			return r.askAnother(fmt.Sprintf("no longer replicates database %q", m.name))
		}
		return err
	})
}

// admit finds the mirror that a peer means.
func (r *Replicator) admit(ctx context.Context, q *request) (*mirror, error) {
	if q.Node != r.Node.Name || q.Cluster != r.Node.Cluster {
		return nil, r.askAnother(fmt.Sprintf("answers at the address of node %q of cluster %q", q.Node, q.Cluster))
	}
	if err := r.Stores.CatchUp(ctx, q.Caller, q.Digest); err != nil {
		return nil, err
	}
	if m := r.mirror(q.Database); m != nil && m.life == q.Life {
		return m, nil
	}
	return nil, r.askAnother(fmt.Sprintf("does not replicate database %q", q.Database))
}

// notify sends a notice whenever it would differ from the last. A slow peer only gets fewer.
func (m *mirror) notify(ctx context.Context, _ *request, send func(*notice) error) error {
	var last, next *notice
	var trouble error
	for m.await(ctx, func() bool {
		next, trouble = &notice{Vector: vectorOf(m.db), Level: m.level, Returning: m.returning, Behind: m.behind(), Lost: m.lost}, m.trouble
		return trouble != nil || m.open && !reflect.DeepEqual(next, last)
	}) {
		if trouble != nil {
			return trouble
		}
		if err := send(next); err != nil {
			return err
		}
		last = next
	}
	return ctx.Err()
}

// supply answers a fetch. It is done with the store before the first byte goes out.
func (m *mirror) supply(ctx context.Context, q *request, send func(*frame) error) error {
	read := parts{spool.New(m.TempDir)}
	defer read.Close()
	err := m.with(ctx, func(ctx context.Context, db *database.Database) (err error) {
		switch {
		case db == nil:
			err = m.askAnother(fmt.Sprintf("has no store for database %q", m.name))
		case q.Snapshot:
			_, err = db.Export(ctx, q.Seen, read.add)
		default:
			_, err = db.Missing(ctx, q.Have, read.add)
		}
		return err
	})
	if errors.Is(err, database.ErrSnapshotNeeded) {
		return send(&frame{trimmedFrame})
	}
	if err != nil {
		return err
	}
	if err := send(new(append(frame{ledgerFrame}, m.Ledger.View().Digest()...))); err != nil {
		return err
	}
	for part, err := range read.all {
		if err == nil {
			err = send(new(append(frame{partFrame}, part...)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// with lends use the database, which is nil if there is no store.
func (m *mirror) with(ctx context.Context, use func(context.Context, *database.Database) error) error {
	held, err := m.Stores.Hold(ctx, m.name, m.life, false)
	if err != nil {
		return err
	}
	defer held.Release()
	return use(held.Context, held.DB)
}
