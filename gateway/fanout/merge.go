package fanout

import (
	"errors"
	"io"
	"sync"

	"tributary/dialect/rows"
	"tributary/internal/spool"
)

// chunksAhead is how far each reader may run before its consumer.
const chunksAhead = 2

type arrival struct {
	chunk []rows.Row
	err   error
}

// Merge reads each reader on a goroutine of its own, and gives their chunks as they
// come. Closing it calls interrupt, which must end any Next that waits, and then waits for them.
func Merge(interrupt func(), readers ...rows.Reader) rows.Reader {
	arrivals, closed := make(chan arrival, chunksAhead*len(readers)), make(chan struct{})
	deliver := func(a arrival) error {
		select {
		case arrivals <- a:
			return nil
		case <-closed:
			return io.ErrClosedPipe
		}
	}
	var running sync.WaitGroup
	for _, r := range readers {
		running.Go(func() {
			err := guarded(func() error {
				return rows.Each(r, func(chunk []rows.Row) error { return deliver(arrival{chunk: chunk}) })
			})()
			if err == nil {
				err = io.EOF
			}
			_ = deliver(arrival{err: err}) // It fails only if nobody wants to know.
		})
	}
	left := len(readers)
	var failure error
	return rows.Func(func() ([]rows.Row, error) {
		if failure != nil {
			return nil, failure
		}
		if left == 0 {
			return nil, io.EOF
		}
		select {
		case a := <-arrivals:
			if errors.Is(a.err, io.EOF) {
				left--
				return nil, nil
			}
			failure = a.err
			return a.chunk, a.err
		case <-closed:
			return nil, io.ErrClosedPipe
		}
	}, func() {
		close(closed)
		interrupt()
		running.Wait()
	})
}

// Drain reads a spool once, and closes it with the reader.
func Drain(s *spool.Spool) (rows.Reader, error) {
	reader, err := s.Open()
	if err != nil {
		s.Close()
		return nil, err
	}
	return rows.Func(reader.Next, s.Close), nil
}
