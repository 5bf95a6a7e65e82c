package storetest

import (
	"context"
	"sync"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/operator/store"
)

const severalChunks = 3*rows.ChunkSize + 7

func (f fixture) stream(s store.Snapshot, t store.Table) rows.Reader {
	f.Helper()
	stream, _, err := s.Query(inOrder(t.Scan()), datetime.UTC)
	Must(f, err)
	return stream
}

func testIsolation(f fixture) {
	table := f.numbers("isolation", 1)
	var snapshots []store.Snapshot
	for n := range int64(20) {
		s := f.snapshot()
		_, err := store.Collect(s, table.Scan())
		Must(f, err)
		snapshots = append(snapshots, s)
		f.write(func(w store.Writer) error { return w.Put(table, Ints(n+2, 1)) })
	}
	for i, s := range snapshots {
		got, err := store.Collect(s, table.Scan())
		Must(f, err)
		Same(f, "an old snapshot", got, []rows.Row{Ints(int64(i+1), 1)})
	}
}

func testStreams(f fixture) {
	table := f.numbers("streams", severalChunks)
	s, want := f.snapshot(), f.contents(table)
	if len(want) != severalChunks {
		f.Fatalf("read %d rows", len(want))
	}
	idle := f.stream(s, table)
	_, err := idle.Next()
	Must(f, err)
	var wg sync.WaitGroup
	got, errs := make([][]rows.Row, 4), make([]error, 4)
	for i := range got {
		stream := f.stream(s, table)
		wg.Go(func() { got[i], errs[i] = rows.Collect(stream) })
	}
	wg.Wait()
	for i := range got {
		Must(f, errs[i])
		Same(f, "one of several streams", got[i], want)
	}
	s.Close()
	_, err = rows.Collect(idle)
	_ = Refused(f, err, store.ErrClosed.Code)
}

func testInterruption(f fixture) {
	table := f.numbers("interruption", severalChunks)
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	s, err := f.store.Snapshot(ctx)
	Must(f, err)
	stream := f.stream(s, table)
	cancel()
	_, err = rows.Collect(stream)
	s.Close()
	_ = Refused(f, err, pgerr.QueryCanceled)

	ctx, cancel = context.WithCancel(f.Context())
	defer cancel()
	err = f.store.Write(ctx, func(w store.Writer) error {
		Must(f, w.Clear(table.Name))
		cancel()
		return w.Insert(table, []rows.Row{Ints(1, 1)})
	})
	_ = Refused(f, err, pgerr.QueryCanceled)
	f.write(func(w store.Writer) error { return w.Put(table, Ints(1, 1)) })
	if left := len(f.contents(table)); left != severalChunks {
		f.Fatalf("%d rows are left after a cancelled write", left)
	}
}
