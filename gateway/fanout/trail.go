package fanout

import (
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/replicas"
	"tributary/ledger"
	"tributary/operator/remote"
)

// insistence is how long a connection keeps to the replica of its last write, after another was found to lack it.
const insistence = 10 * time.Second

// wayOn is the hint for a connection whose writes cannot be read.
const wayOn = "Try again when the node that took them is back. To go on without them until then, run DISCARD ALL or connect again."

// Trail is what a connection has committed on clusters with replicas, and must therefore see.
// The zero Trail is empty, and a nil one keeps nothing.
type Trail struct {
	writes      map[route]footprint
	insistUntil time.Time
}

type footprint struct {
	// batches has the last of each origin.
	batches []remote.Position
	// holder took the last write.
	holder string
}

func (t *Trail) at(where route) footprint {
	if t == nil {
		return footprint{}
	}
	return t.writes[where]
}

// note adds what a conversation has committed.
func (t *Trail) note(view *ledger.View, where route, c *remote.Conversation) {
	made := c.Committed()
	if t == nil || made.Sequence == 0 || len(view.Operators(where.cluster)) <= 1 {
		return
	}
	if t.writes == nil {
		t.writes = map[route]footprint{}
	}
	others := slices.DeleteFunc(slices.Clone(t.writes[where].batches), func(p remote.Position) bool { return p.Origin == made.Origin })
	t.writes[where] = footprint{append(others, made), c.Operator().Name}
}

func (t *Trail) holder(where route) (node string, insist bool) {
	node = t.at(where).holder
	return node, node != "" && time.Now().Before(t.insistUntil)
}

func (t *Trail) insist() {
	if t != nil {
		t.insistUntil = time.Now().Add(insistence)
	}
}

// explain replaces the error of a cluster on which some replica failed only for lack of the connection's writes.
func (t *Trail) explain(where route, failed replicas.Failures, err error) error {
	if !slices.ContainsFunc(failed, func(f replicas.Failure) bool { return remote.IsBehind(f.Err) }) {
		return err
	}
	return pgerr.New(pgerr.CannotConnectNow, "no replica of cluster %q that answers holds all of this connection's writes", where.cluster).
		WithDetail("The last went to node %q. %s", t.at(where).holder, failed).
		WithHint(wayOn)
}
