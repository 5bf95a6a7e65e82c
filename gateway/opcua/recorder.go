package opcua

import (
	"context"
	"fmt"
	"time"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/gateway/ingest"
	"tributary/gateway/replicas"
	"tributary/gateway/session"
	"tributary/ledger/uns"
)

// lookupPatience is how long a cluster may take to say what it holds. One that is cut off must not hold up new readings.
const lookupPatience = 5 * time.Second

// recorder is the goroutine that stores a client's readings.
type recorder struct {
	*client
	node     Config
	series   ingest.Series
	sequence int64

	// newest has each tag's newest row, as the table of that generation had it when the client started.
	generation tree.Generation
	newest     map[uns.Path]reading
	// last has each tag's last reading since.
	last map[uns.Path]reading
}

// run returns when the queue is closed and empty. Once ctx has ended it only counts what is left.
func (r *recorder) run(ctx context.Context, q *queue) {
	lost := 0
	for batch := q.take(); len(batch) > 0; batch = q.take() {
		if ctx.Err() != nil || !r.record(ctx, batch) {
			lost += len(batch)
		}
	}
	if lost > 0 {
		r.log.Error("the OPC UA client has stopped with readings that it could not store", "readings", lost)
	}
}

// record tries until the batch is stored or ctx ends, and reports which.
func (r *recorder) record(ctx context.Context, batch []reading) bool {
	var records []byte
	if !r.persist(ctx, func() (err error) { records, err = r.news(ctx, batch); return err }) {
		return false
	}
	if len(records) == 0 {
		return true
	}
	r.sequence++
	series, alone := r.series.Admit(replicas.Anywhere(r.node.Gateway.View()))
	request := ingest.Request{Door: fmt.Sprint("opcua ", r.Number), User: r.Owner, Database: r.Database, Table: r.Table, Body: ingest.Bytes(records),
		Receipt: ingest.Receipt{Source: "opcua\t" + series, Sequence: r.sequence, Lasting: !alone}}
	return r.persist(ctx, func() error {
		if _, err := r.table(ctx, r.node.Gateway); err != nil {
			return err
		}
		result, err := r.node.Sink.Store(ctx, request)
		if r.series.Note(result, err); err == nil {
			r.note(func(p *progress) {
				p.stored, p.rejected = p.stored+result.Stored+result.Spooled, p.rejected+result.Rejected
			})
		}
		return err
	})
}

func (r *recorder) persist(ctx context.Context, try func() error) bool {
	for tries := (retrying{}); ; {
		err := func() (err error) {
			defer pgerr.Recover(&err)
			return try()
		}()
		if r.note(func(p *progress) { p.waiting = err != nil }); err == nil || !tries.after(ctx, r.client, err) {
			return err == nil
		}
	}
}

// news gives the records of the readings that are not stored already. It notes nothing if it fails.
func (r *recorder) news(ctx context.Context, batch []reading) (records []byte, err error) {
	table, err := r.table(ctx, r.node.Gateway)
	if err != nil {
		return nil, err
	}
	if table.Generation != r.generation {
		newest := map[uns.Path]reading{}
		err := r.query(ctx, "DISTINCT ON (tag)", `ORDER BY tag, "timestamp" DESC`, func(found reading) { newest[found.tag] = found })
		if err != nil {
			return nil, err
		}
		r.generation, r.newest, r.last = table.Generation, newest, map[uns.Path]reading{}
	}
	stored := map[int]bool{}
	for i, candidate := range batch {
		if _, known := r.last[candidate.tag]; candidate.initial && !known {
			if stored[i], err = r.inTable(ctx, candidate); err != nil {
				return nil, err
			}
		}
	}
	var repeated int64
	for i, candidate := range batch {
		if last, known := r.last[candidate.tag]; candidate.initial && (known && candidate.repeats(last) || !known && stored[i]) {
			repeated++
		} else {
			records = candidate.appendRecord(records)
		}
		r.last[candidate.tag] = candidate
	}
	r.note(func(p *progress) { p.repeated += repeated })
	return records, nil
}

// inTable reports whether an earlier run stored a reading. That is not its tag's newest row if the source's clock has gone back.
func (r *recorder) inTable(ctx context.Context, candidate reading) (found bool, err error) {
	newest, ok := r.newest[candidate.tag]
	if found = ok && candidate.repeats(newest); found || !ok || candidate.at > newest.at {
		return found, nil
	}
	err = r.query(ctx, "", fmt.Sprintf(`WHERE %s AND "timestamp" = '%s'`, selecting(candidate.tag), candidate.time()),
		func(earlier reading) { found = found || candidate.repeats(earlier) })
	return found, err
}

func (r *recorder) query(ctx context.Context, distinct, rest string, visit func(reading)) error {
	answer, err := r.node.Gateway.Ask(ctx, session.Single{User: r.Owner, Database: r.Database, ReadOnly: true,
		Settings: map[string]string{"tributary.subset": "on"}, Patience: lookupPatience,
		Text: fmt.Sprintf(`SELECT %s tag, "timestamp", value, text_value, status FROM public.%s %s`, distinct, identifier.Quote(r.Table), rest)})
	if err != nil {
		return err
	}
	return rows.Each(answer.Rows, func(chunk []rows.Row) error {
		for _, row := range chunk {
			visit(reading{tag: uns.Path(row[0].Str()), at: row[1].Int(), content: content{row[2], row[3], row[4].Str()}})
		}
		return nil
	})
}
