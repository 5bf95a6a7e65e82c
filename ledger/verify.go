package ledger

import (
	"fmt"
	"maps"
	"slices"

	"tributary/dialect/pgerr"
)

// Summary says how much Verify found to be sound.
type Summary struct{ Chains, Entries int }

// Verify reads the file again and checks every chain in it. It names the first entry that is edited, missing or forked.
func (l *Ledger) Verify() (Summary, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	stored, err := l.file.verified()
	if err == nil {
		err = stored.reaches(l.View().heads)
	}
	if err != nil {
		return Summary{}, pgerr.From(err).WithHint("The running node's copy is sound. Once another node has joined it, stop it and %s.", l.remedy())
	}
	return Summary{len(stored.chains), len(stored.records)}, nil
}

func (l *Ledger) damaged(cause error) error {
	return fmt.Errorf("the ledger cannot be used: %w; restore it from a backup, or %s", cause, l.remedy())
}

// remedy says how to replace a damaged file. The peers' addresses go with it.
func (l *Ledger) remedy() string {
	return "move " + l.config.Path + "* away, then start the node with --join to fetch a copy from another"
}

// reaches checks that no chain ends before its head, which the links alone cannot show.
func (g *log) reaches(heads Heads) error {
	for _, chain := range slices.Sorted(maps.Keys(heads)) {
		head := heads[chain]
		switch last := g.head(chain).Sequence; {
		case last < head.Sequence:
			return pgerr.New(pgerr.DataCorrupted, "ledger entry %d of chain %.12s is missing from the file: the chain had %d entries", last+1, chain, head.Sequence)
		case g.held[head.Hash] == nil:
			return pgerr.New(pgerr.DataCorrupted, "ledger entry %d of chain %.12s forks its chain: it is not the one that was stored", head.Sequence, chain)
		}
	}
	return nil
}
