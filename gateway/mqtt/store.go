package mqtt

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/mapping"
	"tributary/gateway/ingest/rejected"
)

func (c *client) newBatch() mapping.Batch {
	view := c.node.View()
	return mapping.Batch{Resolve: func(database, table string) (string, string) { return ingest.Resolve(view, database, table) }}
}

// store completes r with one table's records.
func (c *client) store(ctx context.Context, r ingest.Request, t *mapping.Table) (result ingest.Result, err error) {
	defer pgerr.Recover(&err)
	r.Database, r.Table, r.Types, r.Body = t.Database, t.Name, t.Types, ingest.Bytes(t.Records)
	if result, err = c.node.Sink.Store(ctx, r); err == nil && (!result.Repeated || !c.posted()) {
		c.stored.Add(result.Stored + result.Spooled)
		c.rejected.Add(result.Rejected)
	}
	c.tally().Note(result, err)
	return result, err
}

// tally is nil for a client whose messages are posted, as their door counts them.
func (c *client) tally() *ingest.Tally {
	if c.posted() {
		return nil
	}
	return c.node.Received
}

// keepUnmapped puts messages among the rejected rows, together as far as they were meant for one table.
func (c *client) keepUnmapped(ctx context.Context, r ingest.Request, messages []mapping.Unmapped) error {
	groups := map[rejected.Origin][]rejected.Row{}
	for _, m := range messages {
		origin, err := originOf(r, m.Database, m.Table), *m.Err
		err.Message = fmt.Sprintf("topic %.1024q: %s", m.Topic, err.Message)
		groups[origin] = append(groups[origin], rejected.Row{Position: m.Position, Err: &err, Record: m.Message})
	}
	for origin, list := range groups {
		if err := c.keep(ctx, origin, list); err != nil {
			return err
		}
	}
	return nil
}

// keepTable puts all of a table's records among the rejected rows.
func (c *client) keepTable(ctx context.Context, r ingest.Request, t *mapping.Table, why *pgerr.Error) error {
	var list []rejected.Row
	for records := json.NewDecoder(bytes.NewReader(t.Records)); records.More(); {
		var record json.RawMessage
		if err := records.Decode(&record); err != nil {
			return err
		}
		list = append(list, rejected.Row{Position: int64(len(list) + 1), Err: why, Record: record})
	}
	return c.keep(ctx, originOf(r, t.Database, t.Name), list)
}

func (c *client) keep(ctx context.Context, origin rejected.Origin, list []rejected.Row) error {
	err := c.node.Rejected.Keep(ctx, origin, func(add func(rejected.Row) error) error {
		for _, row := range list {
			if err := add(row); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		c.rejected.Add(int64(len(list)))
		c.tally().Note(ingest.Result{Rejected: int64(len(list))}, nil)
	}
	return err
}

func originOf(r ingest.Request, database, table string) rejected.Origin {
	return rejected.Origin{Door: r.Door, User: r.User, Database: database, Table: table, Source: r.Receipt.Source, Sequence: r.Receipt.Sequence}
}
