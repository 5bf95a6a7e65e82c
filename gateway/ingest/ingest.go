// Package ingest is the one path of data that arrives other than by SQL. Every door turns
// what it is given into JSON records, and hands them to a Sink.
//
// A record is stored or refused by itself. When Store returns nil, each is durable: as a row
// that every reachable node can read, among the rejected rows, or in a publisher's spool.
package ingest

import (
	"bytes"
	"context"
	"io"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gateway/access"
)

// Sink takes records. It is safe for concurrent use.
type Sink interface {
	// Store has stored nothing if it fails, unless the error is 08007. With a receipt it is safe to repeat even then.
	Store(ctx context.Context, r Request) (Result, error)
}

// Request is records for one table. Its JSON form, without the body, lies in a publisher's spool.
type Request struct {
	// Door says how they came, such as "rest", "mqtt 1" or "file readings.json".
	Door     string      `json:"door"`
	User     access.User `json:"user"`
	Database string      `json:"database"`
	Table    string      `json:"table"`
	// Admitted is the table that the user was found to have the right to insert into, when the node took the request.
	Admitted tree.Generation `json:"admitted,omitempty"`
	// Cluster is where they go. If it is empty the sink chooses, and chooses the same for a repeated request.
	Cluster string `json:"cluster,omitempty"`
	// Types gives, by key, the types of columns that have to be made. The others are inferred.
	Types []types.Field `json:"types,omitempty"`
	// Arrived is the time of a record that has none, in microseconds since 1970. Zero means now.
	Arrived int64   `json:"arrived,omitempty"`
	Receipt Receipt `json:"receipt,omitzero"`
	// Acks is how many replicas must hold the rows. Zero means one. A request that needs more is never spooled.
	Acks int  `json:"-"`
	Body Body `json:"-"`
}

// Body opens a JSON object, an array of them or JSON lines, from the start each time.
type Body func() (io.ReadCloser, error)

// Bytes is a body that is in memory.
func Bytes(text []byte) Body {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
}

// Receipt commits with the rows, and makes a request safe to repeat: a cluster stores one only if its
// sequence is above the last that it has from that source for that table. The zero value is no receipt.
type Receipt struct {
	Source   string `json:"source"`
	Sequence int64  `json:"sequence"`
	// Note is kept with the source's last receipt, for the door's own use.
	Note []byte `json:"note,omitempty"`
	// Lasting keeps it for good, as suits a source that sends many requests. Any other is kept for a time.
	Lasting bool `json:"lasting,omitempty"`
}

// Result is what became of a request's records.
type Result struct {
	Stored, Spooled, Rejected int64
	// Refusals are the first of the rejected, in order.
	Refusals []Refusal
	// Repeated says that an earlier request had done this. Note is then that of the source's last
	// receipt and, if that has the same sequence, the rest is its result.
	Repeated bool
	Note     []byte
	// Doubted says that a replica which fell silent may have stored the request too. Replicas find that out by the source's
	// last receipt, so a Lasting source must send nothing more, as after any request that it repeated.
	Doubted bool
}

// Refusal is why a record was not stored.
type Refusal struct {
	// Position counts the request's records from 1.
	Position int64
	Err      *pgerr.Error
}
