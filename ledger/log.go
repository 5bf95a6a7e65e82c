package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/internal/format"
)

// pageBytes is about how much Missing gives at once.
const pageBytes = 1 << 20

// log holds entries in the order in which they were taken. That order is causal:
// an entry comes after all that its author had seen.
type log struct {
	records []*record
	chains  map[Chain][]int // positions in records
	held    map[Hash]*record
}

func (g *log) add(records []*record) {
	if g.chains == nil {
		g.chains, g.held = map[Chain][]int{}, map[Hash]*record{}
	}
	for _, r := range records {
		g.chains[r.Chain] = append(g.chains[r.Chain], len(g.records))
		g.records = append(g.records, r)
		g.held[r.hash] = r
	}
}

func (g *log) head(chain Chain) Head {
	positions := g.chains[chain]
	if len(positions) == 0 {
		return Head{}
	}
	last := g.records[positions[len(positions)-1]]
	return Head{last.Sequence, last.hash}
}

// check gives those of the entries that g lacks, if each is genuine and follows from what comes before it.
func (g *log) check(entries []Entry) ([]*record, error) {
	var fresh log
	var open *record // the last entry, if it promised more
	find := func(h Hash) *record { return cmp.Or(g.held[h], fresh.held[h]) }
	absent := func(h Hash) bool { return find(h) == nil }
	for _, e := range entries {
		if e.Format > entryVersion {
			return nil, format.Check("ledger "+e.String(), e.Format, entryVersion)
		}
		hash := e.Hash()
		if !absent(hash) {
			continue
		}
		head := cmp.Or(fresh.head(e.Chain), g.head(e.Chain))
		fault := ""
		switch {
		case !e.signed(hash):
			fault = "does not match its signature, so it has been edited"
		case open != nil && open.Chain != e.Chain:
			return nil, unfinished(open)
		case e.Sequence > head.Sequence+1:
			fault = fmt.Sprintf("follows an entry that is missing: number %d", head.Sequence+1)
		case e.Sequence <= head.Sequence || e.Previous != head.Hash:
			fault = "forks its chain"
		case slices.ContainsFunc(e.Supersedes, absent):
			fault = "supersedes an entry that is missing"
		case slices.ContainsFunc(e.Seals, absent):
			fault = "seals an entry that is missing"
		}
		if fault != "" {
			return nil, pgerr.New(pgerr.DataCorrupted, "ledger %s %s", &e, fault)
		}
		r := newRecord(e)
		for _, h := range e.Seals {
			r.seals = append(r.seals, find(h))
		}
		fresh.add([]*record{r})
		if open = nil; e.More {
			open = r
		}
	}
	if open != nil {
		return nil, unfinished(open)
	}
	return fresh.records, nil
}

func unfinished(r *record) error {
	return pgerr.New(pgerr.DataCorrupted, "ledger %s was published with a next entry that is missing", &r.Entry)
}

// Missing gives the first of the entries that a ledger with those heads lacks, in the
// order for its Receive. Ask again with its new heads until there are none.
func (l *Ledger) Missing(theirs Heads) []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	from := len(l.log.records)
	for chain, positions := range l.log.chains {
		if held := max(theirs[chain].Sequence, 0); held < int64(len(positions)) {
			from = min(from, positions[held])
		}
	}
	var entries []Entry
	size := 0
	for _, r := range l.log.records[from:] {
		if r.Sequence <= theirs[r.Chain].Sequence {
			continue
		}
		entries = append(entries, r.Entry)
		if size += r.size(); size >= pageBytes && !r.More {
			break
		}
	}
	return entries
}

// Receive takes, durably, what another ledger's Missing gave. It skips entries
// that it holds, and takes none if any is forged or out of place.
func (l *Ledger) Receive(entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	records, err := l.log.check(entries)
	if err != nil {
		return err
	}
	return l.commit(records)
}
