package replica

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/remote"
)

const (
	// farBehind is how long a replica may lack what a connected peer has, before it leaves the statements to others.
	farBehind = 10 * time.Second
	// readyWait is how long a statement waits for a replica that may be about to be ready.
	readyWait = time.Second
)

// judge notes which of the links' goals have been reached. The caller holds mu.
func (m *mirror) judge(now time.Time) {
	if !m.open || len(m.links) == 0 {
		return
	}
	vector, allMet, allTried := vectorOf(m.db), true, true
	var voucher *notice
	for _, l := range m.links {
		l.met = l.met || l.first != nil && vector.Covers(l.first.Vector)
		if l.connected && vector.Covers(l.target) {
			l.target, l.targetSince = l.latest.Vector, now
		}
		if l.firstLevel != nil && vector.Covers(l.firstLevel.Vector) {
			voucher = l.firstLevel
		}
		allMet, allTried = allMet && l.met && l.firstLevel == nil, allTried && (l.met || l.failure != nil)
	}
	m.returning = m.returning && !allTried
	if !m.level && (voucher != nil || allMet) {
		// A level peer knows which tables have no batch yet. Without one, what nobody has is lost.
		m.level, m.lost = true, m.lacking(m.Ledger.View(), m.db)
		if voucher != nil {
			m.lost = voucher.Lost
		}
	}
	if len(m.lost) > 0 {
		lacking := m.lacking(m.Ledger.View(), m.db)
		m.lost = slices.DeleteFunc(slices.Clone(m.lost), func(g tree.Generation) bool { return !slices.Contains(lacking, g) })
	}
}

// behind reports whether a connected peer has much that this replica lacks. The caller holds mu.
func (m *mirror) behind() bool {
	for _, l := range m.links {
		if l.connected && (l.snapshot || !l.met || time.Since(l.targetSince) > farBehind && !vectorOf(m.db).Covers(l.target)) {
			return true
		}
	}
	return false
}

// yields reports whether a replica that is behind can leave the statements to a peer. If all are behind one
// another, as after a long split, the first in the ledger's order goes on serving. The caller holds mu.
func (m *mirror) yields() bool {
	operators := m.Ledger.View().Operators(m.Node.Cluster)
	place := func(name string) int {
		return slices.IndexFunc(operators, func(n ledger.Node) bool { return n.Name == name })
	}
	for name, l := range m.links {
		if l.connected && l.latest.Level && !l.latest.Returning && (!l.latest.Behind || place(name) < place(m.Node.Name)) {
			return true
		}
	}
	return false
}

// unready completes "node NAME ...", or is empty if the replica takes statements. The caller holds mu.
func (m *mirror) unready() string {
	switch {
	case m.trouble != nil:
		return fmt.Sprintf("cannot use database %q: %s", m.name, pgerr.From(m.trouble).Message)
	case !m.open:
		return fmt.Sprintf("is opening database %q", m.name)
	case !m.level:
		return fmt.Sprintf("has yet to catch up with the other replicas of database %q", m.name)
	case m.returning:
		return fmt.Sprintf("has just started, and is asking the other replicas of database %q what it missed", m.name)
	case m.behind() && m.yields():
		return fmt.Sprintf("is far behind another replica of database %q", m.name)
	}
	return ""
}

// Ready fails with remote.AskAnother unless this replica may read and write a database.
func (r *Replicator) Ready(ctx context.Context, name string) error {
	m := r.mirror(name)
	if m == nil {
		return nil
	}
	var reason string
	m.awaitFor(ctx, readyWait, func() bool {
		reason = m.unready()
		return reason == "" || m.trouble != nil
	})
	if reason == "" || ctx.Err() != nil || r.mirror(name) == nil {
		return ctx.Err()
	}
	return r.askAnother(reason)
}

func (r *Replicator) askAnother(reason string) *pgerr.Error {
	return remote.AskAnother(r.Node.Cluster, r.Node.Name, reason)
}

// Awaits reports whether a table that the cluster hosts may rightly be absent here, since none of its batches has come.
func (r *Replicator) Awaits(name string, g tree.Generation) bool {
	m := r.mirror(name)
	return m != nil && locked(m, func() bool { return m.open && m.level && !slices.Contains(m.lost, g) })
}

// Status is what gateways are told. It waits for no store. A database that cannot be
// used at all is left out, so that it does not keep statements from the others.
func (r *Replicator) Status() remote.Status {
	s := remote.Status{Applied: map[string]int64{}}
	for _, m := range r.all() {
		m.mu.Lock()
		if s.Unready == "" && m.trouble == nil && (m.open || m.returning) {
			s.Unready = m.unready()
		}
		for _, sequence := range vectorOf(m.db) {
			s.Applied[m.name] += sequence
		}
		m.mu.Unlock()
	}
	return s
}
