package mqtt

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/mapping"
)

// Topic is the sink for what is posted to a topic of a client whose broker is rest. Its requests need no database or table.
// The position of a refusal is that of its message. Each table is a commit of its own, so some may be stored though it fails.
func (cs *Clients) Topic(name string) (ingest.Sink, error) {
	for _, c := range cs.list() {
		if !c.posted() {
			continue
		}
		if mappings := c.matching(c.mappings(), name); len(mappings) > 0 && !strings.ContainsAny(name, "+#") {
			return postedTopic{c, name, mappings}, nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, "no message client takes the topic %q", name).
		WithHint("Start one with run msg client where broker = rest and topic = (name = … and dbms = … and table = …).")
}

type postedTopic struct {
	*client
	name     string
	mappings []*mapping.Mapping
}

func (t postedTopic) Store(ctx context.Context, r ingest.Request) (all ingest.Result, _ error) {
	payload, err := readPosted(r.Body)
	if err != nil {
		return all, err
	}
	r.Door, r.Arrived = t.door(), cmp.Or(r.Arrived, time.Now().UnixMicro())
	batch := t.newBatch()
	batch.Add(mapping.Payload{Topic: t.name, Text: payload, Arrived: r.Arrived}, t.mappings...)
	if err := t.admit(r.User, &batch); err != nil {
		return all, err
	}
	release, err := t.claim(r.User, &batch)
	if err != nil {
		return all, err
	}
	defer release()
	t.messages.Add(1)
	all.Repeated, all.Note = len(batch.Tables) > 0, r.Receipt.Note
	for i, table := range batch.Tables {
		result, err := t.store(ctx, r, table)
		if err != nil && i > 0 {
			e := *pgerr.From(err)
			return all, e.WithDetail("The rows for %d other tables are stored. With an Idempotency-Key the request is safe to repeat.", i)
		}
		// Another note means that the key has been used for another body.
		if err != nil || result.Repeated && !bytes.Equal(result.Note, r.Receipt.Note) {
			return result, err
		}
		all.Stored, all.Spooled, all.Rejected = all.Stored+result.Stored, all.Spooled+result.Spooled, all.Rejected+result.Rejected
		all.Repeated = all.Repeated && result.Repeated
		for _, refusal := range result.Refusals {
			// A repeated key may have gone through another mapping.
			if refusal.Position <= int64(len(table.Messages)) {
				refusal.Position = table.Messages[refusal.Position-1]
			}
			all.Refusals = append(all.Refusals, refusal)
		}
	}
	all.Rejected += int64(len(batch.Unmapped))
	for _, m := range batch.Unmapped {
		all.Refusals = append(all.Refusals, ingest.Refusal{Position: m.Position, Err: m.Err})
	}
	slices.SortStableFunc(all.Refusals, func(a, b ingest.Refusal) int { return cmp.Compare(a.Position, b.Position) })
	all.Refusals = all.Refusals[:min(len(all.Refusals), ingest.MaxRefusals)]
	// The rows are stored, so a node that cannot be made yet fails nothing.
	if err := t.tie(ctx, r.User, &batch); err != nil {
		t.log.Error("a topic's rows are stored, and its node is not yet in the namespace", "topic", t.name, "error", err)
	}
	return all, t.keepUnmapped(ctx, r, batch.Unmapped)
}

// admit refuses the whole of a payload unless the user who posts it may store all its parts.
// A rejected row pushes an older one out, so a user who has shown no right to any table may leave none.
func (t postedTopic) admit(user access.User, batch *mapping.Batch) error {
	view, admitted := t.node.View(), len(batch.Tables) > 0
	for _, table := range batch.Tables {
		if err := ingest.Admit(view, user, table.Database, table.Name); err != nil {
			return err
		}
	}
	for _, m := range batch.Unmapped {
		if m.Database != "" && m.Table != "" {
			database, table := ingest.Resolve(view, m.Database, m.Table)
			if err := ingest.Admit(view, user, database, table); err != nil {
				return err
			}
			admitted = true
		}
	}
	if !admitted && len(batch.Unmapped) > 0 && !access.IsAdmin(view, user) {
		return batch.Unmapped[0].Err
	}
	return nil
}

// readPosted relies on the door to have bounded the body.
func readPosted(open ingest.Body) ([]byte, error) {
	body, err := open()
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}
