package publisher

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/route"
)

// Notes gives the notes of the last receipts of r's source, from the spool and then from the hosts, in which
// order an entry that is being delivered is seen at least once. A host that is away is left out, so that it holds up no other
// cluster's rows, unless r only asks: a door that was told too low a sequence would use one again, and lose rows.
func (p *Publisher) Notes(ctx context.Context, r ingest.Request, hosts func() []string) (notes [][]byte, _ error) {
	var spooled, away []string
	p.mu.Lock()
	for name, c := range p.clusters {
		if e := c.latest(r); e != nil {
			notes, spooled = append(notes, e.Receipt.Note), append(spooled, name)
		} else if c.Away {
			away = append(away, name)
		}
	}
	p.mu.Unlock()
	asks := r.Receipt.Sequence == 0
	asked := slices.DeleteFunc(slices.Clone(hosts()), func(name string) bool {
		return slices.Contains(spooled, name) || !asks && slices.Contains(away, name)
	})
	for _, name := range asked {
		if slices.Contains(away, name) {
			return nil, pgerr.New(pgerr.CannotConnectNow, "cluster %q is unreachable, and may hold a receipt of %q", name, r.Receipt.Source)
		}
	}
	for i, answer := range route.Ask(ctx, p.config.Path, r, asked) {
		if unanswered(answer.Err) && ctx.Err() == nil {
			p.mu.Lock()
			p.cluster(asked[i]).failed(answer.Err)
			p.mu.Unlock()
		}
		if answer.Err != nil && (asks || !unanswered(answer.Err)) {
			return nil, answer.Err
		}
		notes = append(notes, answer.Note)
	}
	return notes, nil
}
