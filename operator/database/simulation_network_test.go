package database_test

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/batch"
	"tributary/operator/database"
	"tributary/operator/store/sqlite"
)

type replica struct {
	*fixture
	name string
	// revision is the last that it knows, and side the part of a split network that it is in.
	revision, side int
	// copy is its SQLite file as it once was.
	copy []byte
}

func newReplica(t testing.TB, name string, postgres bool) *replica {
	r := &replica{name: name, fixture: &fixture{TB: t, location: sqlite.File{Path: filepath.Join(t.TempDir(), "d.db"), Unsynced: true}}}
	if postgres {
		r.fixture = newFixture(t, "psql")
	} else {
		must(t, r.open("node"))
	}
	r.db.KeepRows(true)
	return r
}

// message is the answer to a pull.
type message struct {
	from, to *replica
	revision int
	snapshot bool
	parts    [][]byte
	sent     batch.Vector
}

func collectParts(parts *[][]byte) func([]byte) error {
	return func(part []byte) error {
		*parts = append(*parts, slices.Clone(part))
		return nil
	}
}

func feedParts(parts [][]byte) func() ([]byte, error) {
	return func() (part []byte, _ error) {
		if len(parts) == 0 {
			return nil, io.EOF
		}
		part, parts = parts[0], parts[1:]
		return part, nil
	}
}

func definitionsAmong(tables ...*schema.Table) database.Definitions {
	return func(g tree.Generation) (*schema.Table, error) {
		if at := slices.IndexFunc(tables, func(t *schema.Table) bool { return t.Generation == g }); at >= 0 {
			return tables[at], nil
		}
		return nil, nil
	}
}

// learn brings a replica's ledger up to a revision, and its stored tables with it.
func (s *simulation) learn(r *replica, revision int) {
	r.db.KeepRows(true)
	if revision > r.revision {
		r.revision = revision
		s.note("%s learns revision %d", r.name, revision)
	}
	for _, stored := range r.db.Tables() {
		def, _ := definitionsAmong(s.revisions[r.revision]...)(stored.Generation)
		must(s, r.db.Define(s.Context(), def))
	}
}

func (s *simulation) pull(to, from *replica) message {
	m := message{from: from, to: to, revision: from.revision}
	have, err := to.db.Seen(s.Context())
	must(s, err)
	m.sent, err = from.db.Missing(s.Context(), have.Vector(), collectParts(&m.parts))
	if errors.Is(err, database.ErrSnapshotNeeded) || err == nil && s.IntN(6) == 0 {
		m.snapshot, m.parts = true, nil
		m.sent, err = from.db.Export(s.Context(), have, collectParts(&m.parts))
	}
	must(s, err)
	return m
}

func (s *simulation) take(m message) (err error) {
	s.learn(m.to, m.revision)
	definitions := definitionsAmong(s.revisions[m.to.revision]...)
	if m.snapshot {
		_, err = m.to.db.Merge(s.Context(), definitions, feedParts(m.parts), "")
	} else {
		_, err = m.to.db.Apply(s.Context(), definitions, inMemory(m.parts))
	}
	s.note("%s takes %d parts up to %v from %s (snapshot: %v): %v", m.to.name, len(m.parts), m.sent, m.from.name, m.snapshot, err)
	return err
}

func (s *simulation) deliver(m message) {
	before := m.to.db.Vector()
	must(s, s.take(m))
	if now := m.to.db.Vector(); !now.Covers(m.sent) || !now.Covers(before) {
		s.Fatalf("%s went from %v to %v with %v", m.to.name, before, now, m.sent)
	}
}

// deliverAny loses, cuts, damages or delivers a message, which may come again.
func (s *simulation) deliverAny() *replica {
	at := s.IntN(len(s.inFlight))
	m := s.inFlight[at]
	if s.IntN(5) > 0 {
		s.inFlight = slices.Delete(s.inFlight, at, at+1)
	}
	switch n := s.IntN(10); {
	case n == 0 || m.from.side != m.to.side || len(m.parts) == 0:
	case n == 1 && !m.snapshot: // a batch here is one part, so what is left is whole
		m.parts = m.parts[:s.IntN(len(m.parts))]
		must(s, s.take(m))
	case n == 1:
		m.parts = m.parts[:s.IntN(len(m.parts))]
		s.refuse(m)
	case n == 2:
		m.parts, at = slices.Clone(m.parts), s.IntN(len(m.parts))
		m.parts[at] = slices.Clone(m.parts[at])
		m.parts[at][s.IntN(len(m.parts[at]))] ^= 1 << s.IntN(8)
		s.refuse(m)
	default:
		s.deliver(m)
	}
	return m.to
}

func (s *simulation) refuse(m message) {
	before := m.to.db.Vector()
	if err := s.take(m); err == nil || !maps.Equal(m.to.db.Vector(), before) {
		s.Fatalf("a broken message took %s from %v to %v, with the error %v", m.to.name, before, m.to.db.Vector(), err)
	}
}

// upset does to a replica what is no write and no message.
func (s *simulation) upset(r *replica) {
	switch n := s.IntN(12); {
	case n < 2:
		for _, each := range s.replicas {
			each.side = s.IntN(1 + n)
		}
	case n < 5:
		s.note("%s trims its log", r.name)
		must(s, r.db.Trim(s.Context(), s.anyReplica().db.Vector(), int64(s.IntN(4000))))
	default:
		s.restart(r, n == 5, n == 6 || n == 7)
	}
}

// restart may wipe the disk or put an old copy back. Otherwise it may take such a copy.
func (s *simulation) restart(r *replica, wipe, restore bool) {
	must(s, r.db.Close())
	file, inFile := r.location.(sqlite.File)
	restore = restore && r.copy != nil
	if wipe || restore {
		must(s, r.location.Remove(s.Context(), "d"))
		s.inFlight = slices.DeleteFunc(s.inFlight, func(m message) bool { return m.to == r })
	}
	if restore {
		must(s, os.WriteFile(file.Path, r.copy, 0o600))
	} else if inFile && !wipe && s.IntN(2) == 0 {
		var err error
		r.copy, err = os.ReadFile(file.Path)
		must(s, err)
	}
	s.note("%s restarts (wiped: %v, restored: %v)", r.name, wipe, restore)
	must(s, r.open("node"))
	s.learn(r, r.revision)
	r.db.KeepRows(s.IntN(8) > 0) // it may write for a while before it hears that it has peers
}
