// Package remote is how a gateway calls an operator: the messages, the client, and
// the operator's end of the exchange.
//
// A conversation is one stream that carries requests one after another. The
// operator answers each with any number of chunks and then exactly one outcome, so
// a request that fails or is stopped leaves the conversation, and the transaction in
// it, alive. The start of a statement travels with its first request: a statement of
// one fetch costs one round trip. Losing the stream rolls back and stops all work.
// A stream that has only read is kept for another conversation.
package remote

import (
	"encoding/json"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/internal/compact"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/batch"
	"tributary/planner/plan"
)

const converse peer.Stream[frame, frame] = "Operator/Converse"

// Statement is what all the requests of one statement share. They also share one snapshot of the operator's data.
type Statement struct {
	Database string `json:"database"`
	// Zone is a name that datetime.LoadZone reads.
	Zone string `json:"zone"`
	// Now and Start are function.Env's Now and StatementStart.
	Now   int64 `json:"now"`
	Start int64 `json:"start"`
	// InTransaction keeps writes for Commit. Otherwise each commits before it answers.
	InTransaction bool `json:"in_transaction,omitempty"`
	// Needs lists batches that the statement must see. A replica that lacks one waits briefly, and then answers Behind.
	Needs []Position `json:"needs,omitempty"`
	// Acks is how many replicas, this one included, must hold a commit before it is acknowledged. Zero means one.
	Acks int `json:"acks,omitempty"`
}

// Query is a fetch as an operator receives it.
type Query struct {
	Tree  *tree.Rel   `json:"tree"`
	Write *plan.Write `json:"write,omitempty"`
	// Inputs are sent in this order. The last can be used as it arrives, so put a COPY's rows there.
	Inputs []Input `json:"inputs,omitempty"`
	// Analyze asks for a report.
	Analyze bool `json:"analyze,omitempty"`
	// Last ends the statement with the answer.
	Last bool `json:"last,omitempty"`
}

// Input is rows that a query carries, and reads as the input Ref.
type Input struct {
	Ref int `json:"ref"`
	// Open is called at most once, and read by the goroutine that calls Conversation.Query.
	Open rows.Source `json:"-"`
}

// Truncation empties tables.
type Truncation struct {
	Tables []*schema.Table `json:"tables"`
	// Restart makes their serial columns count from the start again.
	Restart bool `json:"restart,omitempty"`
}

// Commit ends a transaction.
type Commit struct {
	// Dropped lists the tables that the transaction dropped, and whose writes are therefore not wanted.
	Dropped []tree.Generation `json:"dropped,omitempty"`
	// Acks is as a Statement's.
	Acks int `json:"acks,omitempty"`
}

// Savepoint is a state of a transaction's writes on one operator. The zero Savepoint is that of no writes.
type Savepoint int

// Request is one thing asked. Exactly one of the fields from Query on is set.
type Request struct {
	// Caller is the peer address of a ledger with that Digest, from which the operator first pulls what it lacks.
	Caller string        `json:"caller"`
	Digest ledger.Digest `json:"digest"`
	// Statement is set in a statement's first request.
	Statement *Statement `json:"statement,omitempty"`

	Query         *Query           `json:"query,omitempty"`
	Truncate      *Truncation      `json:"truncate,omitempty"`
	RollbackTo    *Savepoint       `json:"rollback_to,omitempty"`
	Commit        *Commit          `json:"commit,omitempty"`
	Level         []*tree.TableRef `json:"level,omitempty"`
	Measure       *Measure         `json:"measure,omitempty"`
	Ingest        *Ingest          `json:"ingest,omitempty"`
	LastReceipt   *Source          `json:"last_receipt,omitempty"`
	CreatesTables bool             `json:"creates_tables,omitempty"`
}

// inputs lists the rows that follow the request.
func (r *Request) inputs() []Input {
	switch {
	case r.Query != nil:
		return r.Query.Inputs
	case r.Ingest != nil:
		return []Input{{Open: r.Ingest.Rows}, {Open: r.Ingest.Refused}}
	}
	return nil
}

// Outcome is the end of the answer to a request that succeeded.
type Outcome struct {
	// Affected is how many rows a write inserted, updated or deleted.
	Affected int64 `json:"affected,omitempty"`
	// Drawn is the last number that a write drew for each serial column.
	Drawn map[tree.AttrID]int64 `json:"drawn,omitempty"`
	// Committed is the batch that the request made, if it made one. It also comes with an error that follows the commit.
	Committed Position `json:"committed,omitzero"`
	// Bytes answers a Measure.
	Bytes int64 `json:"bytes,omitempty"`
	// Receipt answers LastReceipt, and an Ingest that is Repeated.
	Receipt  batch.Receipt `json:"receipt,omitzero"`
	Repeated bool          `json:"repeated,omitempty"`
	// CreatesTables answers the request of that name.
	CreatesTables bool `json:"creates_tables,omitempty"`
	// Report is set if the query asked for it.
	Report *plan.Report `json:"report,omitempty"`
}

// done ends every answer.
type done struct {
	Outcome
	Savepoint Savepoint    `json:"savepoint,omitempty"`
	Error     *pgerr.Error `json:"error,omitempty"`
	// Abandoned says that the error is only that of an input that the caller gave up.
	Abandoned bool `json:"abandoned,omitempty"`
}

// frame is one message: a kind and then its body.
type frame []byte

// The kinds of frame.
const (
	requestFrame = 'R' // a Request in compact form
	chunkFrame   = 'C' // packed rows of the current input, or of the answer
	endFrame     = 'E' // the current input is complete
	abandonFrame = 'A' // the current input failed after the rows that were sent
	enoughFrame  = 'N' // no more rows of the current request are wanted
	cancelFrame  = 'X' // the current request and its statement are cancelled
	finishFrame  = 'F' // the statement is over; this has no answer
	doneFrame    = 'D' // a done as JSON
)

func (f frame) MarshalBinary() ([]byte, error) { return f, nil }

func (f *frame) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		return malformed("it is empty")
	}
	*f = data
	return nil
}

func (f frame) kind() byte   { return f[0] }
func (f frame) body() []byte { return f[1:] }

var requests = compact.For[Request]()

func (r *Request) frame() (frame, error) {
	const usualBytes = 2 << 10
	return requests.Append(append(make(frame, 0, usualBytes), requestFrame), r)
}

func (d *done) frame() (frame, error) {
	body, err := json.Marshal(d)
	return append(frame{doneFrame}, body...), err
}

func malformed(format string, args ...any) error {
	return pgerr.New(pgerr.ProtocolViolation, "malformed message between gateway and operator: "+format, args...)
}

// chunkBytes is the size above which a chunk of several rows is sent in parts.
const chunkBytes = 4 << 20

// packer sends chunks as frames.
type packer struct {
	send func(frame) error
	// last is the size of the last frame, which is a good guess at the next.
	last  int
	bytes int64
}

func (p *packer) pack(chunk []rows.Row) error {
	f := frame(rows.AppendPacked(append(make([]byte, 0, p.last+p.last/8), chunkFrame), chunk))
	p.last = min(len(f), chunkBytes)
	if half := len(chunk) / 2; len(f) > chunkBytes && half > 0 {
		if err := p.pack(chunk[:half]); err != nil {
			return err
		}
		return p.pack(chunk[half:])
	}
	p.bytes += int64(len(f))
	return p.send(f)
}
