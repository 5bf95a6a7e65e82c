package ingest

import (
	"context"
	"errors"
	"io"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/fanout"
	"tributary/gateway/ingest/infer"
	"tributary/gateway/ingest/record"
	"tributary/operator/batch"
)

// write stores the records in one commit. If the table may still grow, one that needs it to ends the write with errOutgrown.
func (j *job) write(ctx context.Context, mayGrow bool) (Result, error) {
	for {
		before := len(j.failed)
		result, err := j.writeOnce(ctx, mayGrow)
		if len(j.failed) == before {
			return result, err
		}
		if cause := j.failed[before].Err; pgerr.Is(cause, pgerr.TransactionResolutionUnknown) {
			// The next replica must still have the receipt when it meets that one, however late.
			j.doubt, j.Receipt.Lasting = cause, true
		}
	}
}

// writeOnce asks one replica.
func (j *job) writeOnce(ctx context.Context, mayGrow bool) (Result, error) {
	body, err := j.Body()
	if err != nil {
		return Result{}, err
	}
	defer body.Close()
	table := j.table
	if table == nil { // No record is fit to make it, and each is told why.
		table = j.newTable()
	}
	c := &conversion{
		ctx: ctx, records: record.NewReader(body), converter: infer.NewConverter(table, j.Types, j.Arrived, j.env),
		width: len(table.Columns) + 1, mayGrow: mayGrow, refused: j.Gateway.Network.NewRefusals(),
	}
	defer c.refused.Close()
	// Most faults show in the first chunk, before any operator is called.
	first, err := c.next()
	if err != nil && !errors.Is(err, io.EOF) {
		return Result{}, err
	}
	if len(first) == 0 && (j.table == nil || j.Receipt.Source == "") {
		return j.conclude(ctx, fanout.Ingested{Refusals: c.refused})
	}
	before := len(j.failed)
	done, err := j.Gateway.Network.Ingest(ctx, fanout.Ingestion{
		Table: table, Cluster: j.cluster, Refused: c.refused, Receipt: batch.Receipt(j.Receipt), Acks: j.Acks, Failed: &j.failed,
		Rows: func() (rows.Reader, error) {
			return rows.Concat(
				func() (rows.Reader, error) { return rows.Of(first...), nil },
				func() (rows.Reader, error) { return rows.Func(c.next, nil), nil }), nil
		},
	})
	switch {
	case err == nil:
		defer done.Refusals.Close()
		return j.conclude(ctx, done)
	case c.failure != nil:
		j.failed = j.failed[:before] // No replica is to blame.
		return Result{}, c.failure
	case j.Gateway.View().Dropped(table.Generation) && !pgerr.Is(err, pgerr.TransactionResolutionUnknown):
		return Result{}, pgerr.New(pgerr.SerializationFailure, "table %q was dropped while rows arrived", j.Table)
	}
	return Result{}, err
}

// A chunk starts small, for the many requests that are, and is bounded in values and in bytes.
const (
	firstChunk  = 4
	chunkValues = 16 << 10
	chunkBytes  = 1 << 20
)

// conversion turns a body into chunks of rows, each of which ends with its record's position.
type conversion struct {
	ctx       context.Context
	records   *record.Reader
	converter *infer.Converter
	width     int
	mayGrow   bool
	refused   *fanout.Refusals
	// room is rows that are yet to be filled, and made counts all that there have been.
	room []rows.Row
	made int
	// failure is what broke the body off, which matters more than what the operator made of that.
	failure error
}

// next gives at least one row, or an error.
func (c *conversion) next() ([]rows.Row, error) {
	limit := max(1, min(rows.ChunkSize, chunkValues/c.width))
	chunk := make([]rows.Row, 0, min(limit, max(firstChunk, c.made)))
	for size := 0; len(chunk) < limit && size < chunkBytes; {
		r, err := c.records.Next()
		if errors.Is(err, io.EOF) {
			if len(chunk) == 0 {
				return nil, err
			}
			break
		}
		var row rows.Row
		if err == nil {
			row, err = c.convert(r)
		}
		if c.failure = err; err != nil {
			return nil, err
		}
		if row != nil {
			chunk = append(chunk, row)
		}
		if len(chunk) > 0 {
			size += len(r.Text)
		}
	}
	return chunk, nil
}

// convert gives no row for a record that it refuses.
func (c *conversion) convert(r *record.Record) (rows.Row, error) {
	if r.Position%rows.ChunkSize == 0 && c.ctx.Err() != nil {
		return nil, context.Cause(c.ctx)
	}
	if len(c.room) == 0 {
		c.room = rows.NewChunk(max(1, min(max(firstChunk, c.made), chunkValues/c.width)), c.width)
		c.made += len(c.room)
	}
	row := c.room[0]
	switch refusal, outgrown := c.converter.Convert(r, row); {
	case outgrown && c.mayGrow:
		return nil, errOutgrown
	case refusal != nil:
		return nil, c.refused.Add(r.Position, refusal)
	}
	c.room, row[c.width-1] = c.room[1:], types.NewInt(r.Position)
	return row, nil
}
