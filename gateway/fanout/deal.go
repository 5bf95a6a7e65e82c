package fanout

import (
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/internal/engine"
	"tributary/internal/spool"
	"tributary/planner/plan"
)

// WriteDealt runs an insert of which each row goes to one of the write's clusters: that at the position which place
// gives. The rows are computed first, so that a cluster which gets none is neither asked nor part of the transaction.
func (s *Statement) WriteDealt(p *plan.Plan, o WriteOptions, place func(rows.Row) int) (written Written, err error) {
	err = s.writing(targetOf(p.Fetches[len(p.Fetches)-1]), o.Copied, func(r *run) (err error) {
		written, err = r.writeDealt(p, o.Alone, place)
		return err
	})
	return written, err
}

func (r *run) writeDealt(p *plan.Plan, alone bool, place func(rows.Row) int) (Written, error) {
	earlier, write := p.Fetches[:len(p.Fetches)-1], *p.Fetches[len(p.Fetches)-1]
	err := r.connect(earlier)
	if err == nil {
		err = r.spool(earlier)
	}
	if err == nil {
		err = r.deal(&write, place)
	}
	if err != nil {
		return Written{}, err
	}
	if len(write.Clusters) > 1 && write.Write.Returning != nil {
		return Written{}, pgerr.Unsupported("RETURNING from an insert whose rows go to several clusters").
			WithDetail("The table is distributed by a key, and the rows would come back in another order.").
			WithHint("Insert the rows of one key at a time, or SET tributary.cluster.")
	}
	r.finishPinned()
	r.hangUp()
	clear(r.lines)
	written, err := r.write(&plan.Plan{Fetches: []*plan.Fetch{&write}, Final: p.Final}, alone)
	if err != nil && len(write.Clusters) > 1 {
		// It counts only one cluster's rows.
		e := *pgerr.From(err)
		e.Row, err = 0, &e
	}
	return written, err
}

// dealt is the rows of an insert, by cluster.
type dealt struct {
	inputs map[string]engine.Input
	// last took the last row, and so draws the statement's last numbers.
	last string
}

// deal divides the input of an insert, and leaves it the clusters that get rows, or else the first.
func (r *run) deal(write *plan.Fetch, place func(rows.Row) int) error {
	reader, err := r.compute(write.Query)
	if err != nil {
		return err
	}
	spools, last := make([]*spool.Spool, len(write.Clusters)), 0
	for i := range spools {
		spools[i] = r.network.NewSpool()
		r.releases = append(r.releases, spools[i].Close)
	}
	err = rows.Each(reader, func(chunk []rows.Row) error {
		hands := make([][]rows.Row, len(spools))
		for _, row := range chunk {
			last = place(row)
			hands[last] = append(hands[last], row)
		}
		for i, hand := range hands {
			if len(hand) == 0 {
				continue
			}
			if err := spools[i].Append(hand); err != nil {
				return err
			}
		}
		return r.env.Context.Err()
	})
	d := &dealt{inputs: map[string]engine.Input{}, last: write.Clusters[last]}
	for i, cluster := range write.Clusters {
		d.inputs[cluster] = engine.Input{Open: spools[i].Open, Rows: spools[i].Len()}
	}
	write.Clusters = slices.DeleteFunc(slices.Clone(write.Clusters), func(cluster string) bool { return d.inputs[cluster].Rows == 0 && cluster != d.last })
	r.dealt = d
	return err
}
