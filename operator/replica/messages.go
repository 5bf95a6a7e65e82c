package replica

import (
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/batch"
	"tributary/operator/database"
)

const (
	watchMethod  peer.Stream[request, notice]          = "Replica/Watch"
	fetchMethod  peer.Stream[request, frame]           = "Replica/Fetch"
	digestMethod peer.Unary[request, database.Digests] = "Replica/Digests"
)

// request opens every call.
type request struct {
	// Caller is the peer address of a ledger with that Digest.
	Caller string        `json:"caller"`
	Digest ledger.Digest `json:"digest"`
	// Node and Cluster are whom the caller means, as another node may have taken the address.
	Node     string `json:"node"`
	Cluster  string `json:"cluster"`
	Database string `json:"database"`
	Life     int    `json:"life"`
	// A fetch asks for the batches beyond Have, or for a Snapshot of what is beyond Seen.
	Have     batch.Vector  `json:"have,omitempty"`
	Snapshot bool          `json:"snapshot,omitempty"`
	Seen     database.Seen `json:"seen,omitempty"`
}

func (m *mirror) requestOf(node ledger.Node) *request {
	return &request{Caller: m.Node.Address(), Digest: m.Ledger.View().Digest(), Node: node.Name, Cluster: m.Node.Cluster, Database: m.name, Life: m.life}
}

// notice is a replica's state in one database. Level and Lost are as in a record.
type notice struct {
	Vector    batch.Vector      `json:"vector,omitempty"`
	Level     bool              `json:"level,omitempty"`
	Returning bool              `json:"returning,omitempty"`
	Behind    bool              `json:"behind,omitempty"`
	Lost      []tree.Generation `json:"lost,omitempty"`
}

// frame is one message of a transfer: a kind and then its body.
type frame []byte

// A transfer is a ledgerFrame and any number of partFrames, or else one trimmedFrame.
const (
	ledgerFrame  = 'L' // the digest of a ledger that defines all that follows
	partFrame    = 'P' // a part of the log, or of a snapshot
	trimmedFrame = 'T' // the log cannot serve the caller
)

func (f frame) MarshalBinary() ([]byte, error) { return f, nil }

func (f *frame) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		return errMalformed
	}
	*f = data
	return nil
}

var errMalformed = pgerr.New(pgerr.ProtocolViolation, "malformed message between replicas")
