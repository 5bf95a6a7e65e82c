package shell

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// execute sends a statement and prints its replies as they come.
func (s *shell) execute(ctx context.Context, st statement) error {
	ctx, stop := s.watchInterrupts(ctx)
	defer stop()
	var failure error
	var current *result
	err := s.send(&pgproto3.Query{String: st.text})
	for err == nil {
		var message pgproto3.BackendMessage
		if message, err = s.conn.ReceiveMessage(ctx); err != nil {
			break
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			current = newResult(s.out, m.Fields, st.kind == commandText)
		case *pgproto3.DataRow:
			err = current.add(m.Values)
		case *pgproto3.CopyInResponse:
			err = s.copyIn()
		case *pgproto3.CopyData:
			_, err = s.out.Write(m.Data)
		case *pgproto3.CopyOutResponse:
			current = newResult(s.out, nil, true)
		case *pgproto3.CommandComplete:
			if current == nil {
				fmt.Fprintf(s.out, "%s\n", m.CommandTag)
			} else {
				current.end()
			}
			current = nil
		case *pgproto3.ErrorResponse:
			s.report(pgconn.ErrorResponseToPgError(m), st.text)
			failure = ErrReported
		case *pgproto3.ReadyForQuery:
			if err := s.out.Flush(); err != nil {
				return err
			}
			return failure
		}
	}
	// The rest of the reply is unread, so the connection is of no more use.
	_ = s.conn.Close(ctx)
	if err := s.out.Flush(); err != nil {
		return err
	}
	return fmt.Errorf("the connection was lost: %w", err)
}

func (s *shell) send(message pgproto3.FrontendMessage) error {
	s.conn.Frontend().Send(message)
	return s.conn.Frontend().Flush()
}

// watchInterrupts has the first Ctrl-C ask the server to cancel. The second ends the context, for a server that is deaf.
// stop waits for a request in flight, which could otherwise hit the next statement.
func (s *shell) watchInterrupts(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt)
	var watching sync.WaitGroup
	watching.Go(func() {
		if _, ok := <-interrupts; !ok {
			return
		}
		watching.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			if err := s.conn.CancelRequest(ctx); err != nil {
				fmt.Fprintln(os.Stderr, "cannot ask the server to cancel:", err)
			}
		})
		if _, ok := <-interrupts; ok {
			cancel()
		}
	})
	return ctx, func() {
		signal.Stop(interrupts)
		close(interrupts)
		watching.Wait()
		cancel()
	}
}

// copyIn feeds COPY FROM STDIN with the lines that follow, up to \. or the end of the input.
func (s *shell) copyIn() error {
	const batchBytes = 64 << 10
	var batch []byte
	for {
		line, err := s.readLine(`data, or \. to end> `)
		if err != nil && err != io.EOF {
			return s.send(&pgproto3.CopyFail{Message: err.Error()})
		}
		if err == io.EOF || strings.TrimSuffix(line, "\r") == `\.` {
			s.conn.Frontend().Send(&pgproto3.CopyData{Data: batch})
			return s.send(&pgproto3.CopyDone{})
		}
		if batch = append(append(batch, line...), '\n'); len(batch) >= batchBytes {
			if err := s.send(&pgproto3.CopyData{Data: batch}); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
}
