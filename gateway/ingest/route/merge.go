package route

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/record"
	"tributary/gateway/ingest/rejected"
)

// merge makes one result of the parts', without their refusals.
func merge(parts []ingest.Request, outcomes []Outcome) (ingest.Result, error) {
	all := ingest.Result{Repeated: true}
	var took []string
	var failure error
	for i, o := range outcomes {
		if o.Err != nil {
			failure = o.Err
			continue
		}
		took = append(took, parts[i].Cluster)
		all.Stored, all.Spooled, all.Rejected = all.Stored+o.Stored, all.Spooled+o.Spooled, all.Rejected+o.Rejected
		all.Repeated, all.Note = all.Repeated && o.Repeated, o.Note
		all.Doubted = all.Doubted || o.Doubted
	}
	switch {
	case failure != nil && slices.ContainsFunc(outcomes, Outcome.MayBeStored):
		return ingest.Result{}, unfinished(failure).WithDetail("These clusters have taken their rows: %q.", took)
	case failure != nil:
		return ingest.Result{}, failure
	case !all.Repeated:
		all.Note = nil
	}
	return all, nil
}

func unfinished(cause error) *pgerr.Error {
	return pgerr.New(pgerr.TransactionResolutionUnknown, "a part of the request may have been stored: %s", pgerr.From(cause).Message).
		WithHint("If it had an Idempotency-Key, repeat it with the same to store only the rest.")
}

// refuse reads the body again. It keeps the broken records among the rejected rows, and gives
// the first refusals, of those and of each place's, with their positions in the whole request.
func (rt *Router) refuse(ctx context.Context, d *dealer, byPlace [][]ingest.Refusal) (first []ingest.Refusal, _ error) {
	r, counts := d.request, make([]int64, len(byPlace))
	note := func(position int64, err *pgerr.Error) {
		if len(first) < ingest.MaxRefusals {
			first = append(first, ingest.Refusal{Position: position, Err: err})
		}
	}
	from := rejected.Origin{Door: r.Door, User: r.User, Database: r.Database, Table: r.Table, Source: r.Receipt.Source, Sequence: r.Receipt.Sequence}
	err := rt.Rejected.Keep(ctx, from, func(add func(rejected.Row) error) error {
		return d.each(func(rec *record.Record, place int) error {
			if place == broken {
				note(rec.Position, rec.Err)
				return add(rejected.Row{Position: rec.Position, Err: rec.Err, Record: []byte(rec.Text)})
			}
			if counts[place]++; len(byPlace[place]) > 0 && byPlace[place][0].Position == counts[place] {
				note(rec.Position, byPlace[place][0].Err)
				byPlace[place] = byPlace[place][1:]
			}
			return nil
		})
	})
	if err != nil {
		return nil, unfinished(err)
	}
	return first, nil
}
