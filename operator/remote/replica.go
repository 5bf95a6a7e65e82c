package remote

import (
	"context"
	"errors"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/batch"
)

// Position names a batch of a database, and with it all that came before it.
type Position struct {
	Origin   batch.Origin `json:"origin"`
	Sequence int64        `json:"sequence"`
}

// AskAnother is the error of a replica that has done nothing, and cannot serve a request that another may.
// The reason completes "node NAME ...".
func AskAnother(cluster, node, reason string) *pgerr.Error {
	return pgerr.New(pgerr.CannotConnectNow, "cluster %q is unavailable: node %q %s", cluster, node, reason)
}

const behindRoutine = "awaitOwnWrites"

// Behind is AskAnother for a replica that lacks what a statement Needs.
func Behind(cluster, node string) *pgerr.Error {
	e := AskAnother(cluster, node, "has not received this connection's writes")
	e.Routine = behindRoutine
	return e
}

// IsBehind reports whether an error is that of Behind.
func IsBehind(err error) bool {
	e, ok := errors.AsType[*pgerr.Error](err)
	return ok && e.Routine == behindRoutine
}

// Status is what a replica tells the gateways that watch it.
type Status struct {
	// Unready is empty if the replica takes statements, and else the reason as AskAnother takes it.
	Unready string `json:"unready,omitempty"`
	// Applied counts the batches of each database: the sum of its vector.
	Applied map[string]int64 `json:"applied,omitempty"`
}

// StatusInterval is how often a replica sends its Status.
const StatusInterval = 250 * time.Millisecond

const watch peer.Stream[struct{}, Status] = "Operator/Status"

// ServeStatus sends each watcher the status at once, and then at every StatusInterval until running ends.
// status must not wait for a store or a writer, since silence is taken for a frozen node.
func ServeStatus(server *peer.Server, running context.Context, status func() Status) {
	watch.Handle(server, func(ctx context.Context, stream *peer.ServerStream[struct{}, Status]) error {
		ticker := time.NewTicker(StatusInterval)
		defer ticker.Stop()
		for {
			if err := stream.Send(new(status())); err != nil {
				return err
			}
			select {
			case <-ctx.Done():
				return nil
			case <-running.Done():
				return context.Cause(running)
			case <-ticker.C:
			}
		}
	})
}

// Watch hands on each Status of an operator, until the stream fails or ctx ends.
func (c Client) Watch(ctx context.Context, operator ledger.Node, heard func(Status)) error {
	stream, err := watch.Open(peer.To(ctx, operator.Name), c.Pool, operator.Address())
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		status, err := stream.Recv()
		if err != nil {
			return err
		}
		heard(*status)
	}
}
