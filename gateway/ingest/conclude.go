package ingest

import (
	"bytes"
	"context"
	"errors"

	"tributary/dialect/pgerr"
	"tributary/gateway/fanout"
	"tributary/gateway/ingest/record"
	"tributary/gateway/ingest/rejected"
)

// MaxRefusals is how many of its refusals a Result lists.
const MaxRefusals = 100

// errEnough ends a walk that has what it came for.
var errEnough = errors.New("enough")

// conclude keeps the refused records, and gives the result.
func (j *job) conclude(ctx context.Context, done fanout.Ingested) (Result, error) {
	result := Result{Stored: done.Stored, Rejected: done.Refusals.Len(), Repeated: done.Repeated, Note: done.Note}
	if result.Rejected == 0 {
		return result, nil
	}
	err := done.Refusals.Each(func(position int64, err *pgerr.Error) error {
		if result.Refusals = append(result.Refusals, Refusal{position, err}); len(result.Refusals) == MaxRefusals {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	// The first request may have died before it kept them. One with another note has another body.
	if err == nil && (!done.Repeated || bytes.Equal(done.Note, j.Receipt.Note)) {
		err = j.keep(context.WithoutCancel(ctx), done.Refusals)
	}
	if err != nil && (done.Stored > 0 || j.Receipt.Source != "") {
		return Result{}, pgerr.New(pgerr.TransactionResolutionUnknown, "%d rows were stored, but the %d that were refused could not be kept: %s",
			result.Stored, result.Rejected, pgerr.From(err).Message)
	}
	return result, err
}

// keep reads the body once more, so that no refused record has had to wait in memory.
func (j *job) keep(ctx context.Context, refusals *fanout.Refusals) error {
	body, err := j.Body()
	if err != nil {
		return err
	}
	defer body.Close()
	records := record.NewReader(body)
	from := rejected.Origin{Door: j.Door, User: j.User, Database: j.Database, Table: j.Table, Source: j.Receipt.Source, Sequence: j.Receipt.Sequence}
	return j.Rejected.Keep(ctx, from, func(add func(rejected.Row) error) error {
		return refusals.Each(func(position int64, reason *pgerr.Error) error {
			for {
				r, err := records.Next()
				if err != nil {
					return err
				}
				if r.Position == position {
					return add(rejected.Row{Position: position, Err: reason, Record: []byte(r.Text)})
				}
			}
		})
	})
}
