package ledger

import (
	"cmp"
	"math"
	"slices"

	"tributary/dialect/tree"
)

// sealsPerEntry keeps the entry for a long backlog well within a page.
const sealsPerEntry = 4096

// seals holds the clock of the first seal of each thing that has one. As the first counts,
// a second master, or one that has lost its disk, does not overturn what was sealed before.
type seals[K comparable] map[K]int64

// at is later than any seal for what has none.
func (s seals[K]) at(k K) int64 {
	if clock, ok := s[k]; ok {
		return clock
	}
	return math.MaxInt64
}

func (s seals[K]) add(k K, clock int64) { s[k] = min(s.at(k), clock) }

func (s seals[K]) has(k K) bool {
	_, ok := s[k]
	return ok
}

// bearer is a table under one name. Its seal outlasts the revision that earned it, but does not follow a renaming.
type bearer struct {
	name       relation
	generation tree.Generation
}

// winnerLast orders the rival revisions of a policy: the first to be sealed wins, or else the latest.
func (v *View) winnerLast(a, b *record) int {
	return cmp.Or(tiedLast(a, b), cmp.Compare(v.sealed.at(b), v.sealed.at(a)), byClock(a, b))
}

// winnerFirst orders the rival revisions of a table: the first to be sealed wins a clash, or else the earliest.
func (v *View) winnerFirst(a, b *record) int {
	return cmp.Or(cmp.Compare(v.sealed.at(a), v.sealed.at(b)), byClock(a, b))
}

// foldSeal takes in the seal of one revision, which may have been superseded since.
func (v *View) foldSeal(r *record, clock int64) {
	live := v.revisions[r.key()]
	if slices.Contains(live, r) {
		v.sealed.add(r, clock)
		v.revisions[r.key()] = slices.SortedFunc(slices.Values(live), v.winnerLast)
	}
	if len(live) > 1 {
		v.touch(r)
	}
	table, isTable := r.body.(*tableBody)
	if isTable {
		v.sealedNames.add(bearer{table.relation, table.Schema.Generation}, clock)
	}
	if isTable || r.body != nil && len(live) > 1 {
		v.refold(r.body, r.key())
	}
}

// inForce lists the revisions that make a policy what it is: all of a table's, which merge, or else the winner.
func (v *View) inForce(k key) []*record {
	live := v.revisions[k]
	if len(live) < 2 {
		return live
	}
	if _, isTable := live[len(live)-1].body.(*tableBody); isTable {
		return slices.SortedFunc(slices.Values(live), v.winnerFirst)
	}
	return live[len(live)-1:]
}

// backlog lists the revisions in force that have no seal. Sealing them in this order changes no winner.
func (v *View) backlog() []*record {
	var due []*record
	for k := range v.revisions {
		for _, r := range v.inForce(k) {
			if !v.sealed.has(r) && v.sealable(r) {
				due = append(due, r)
			}
		}
	}
	slices.SortFunc(due, byClock)
	return due
}

// sealable leaves out what is gone, and a table that has lost its name to a rival.
func (v *View) sealable(r *record) bool {
	if table, ok := r.body.(*tableBody); ok {
		g := table.Schema.Generation
		return table.stands(v) && v.bearers[v.tables[g].relation][0] == g
	}
	return r.body == nil || r.body.stands(v)
}

// Seal is a master's work: it seals the winning revision of every policy that has no seal, and returns once that is on disk.
func (l *Ledger) Seal() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	v, now := l.View(), l.config.Now().UnixMicro()
	if v == l.sealedUpTo {
		return nil
	}
	for due := range slices.Chunk(v.backlog(), sealsPerEntry) {
		e := Entry{Format: entryVersion, Clock: max(now, l.View().clock+1), Time: now, Author: l.config.Node, Op: Seal}
		for _, r := range due {
			e.Seals = append(e.Seals, r.hash)
		}
		if err := l.author([]*record{{Entry: e, seals: due}}); err != nil {
			return err
		}
	}
	l.sealedUpTo = l.View()
	return nil
}

// Sealed reports whether a master has sealed p, which Policies listed, and p is still in force.
func (v *View) Sealed(p Policy) bool { return v.allOf(p, v.sealed.has) }

// HeldElsewhere reports whether a node other than self wrote p, or a ledger with those heads holds it.
func (v *View) HeldElsewhere(p Policy, self string, heads Heads) bool {
	return v.allOf(p, func(r *record) bool {
		return r.Sequence > 0 && (r.Author != self || r.Sequence <= heads[r.Chain].Sequence)
	})
}

func (v *View) allOf(p Policy, test func(*record) bool) bool {
	if p.record == nil {
		return false
	}
	revisions := v.inForce(p.record.key())
	return slices.Contains(revisions, p.record) && !slices.ContainsFunc(revisions, func(r *record) bool { return !test(r) })
}
