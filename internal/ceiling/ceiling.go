// Package ceiling names the limits that Tributary sets on what clients send and keep. docs/limits.md lists them.
// Those that are PostgreSQL's own, such as the columns of a table, lie with the rules that they belong to.
package ceiling

import "time"

// Statements.
const (
	// StatementBytes bounds the text of one query, which may hold several statements.
	StatementBytes = 16 << 20
	// StatementTokens bounds its words, values and signs, which take far more memory than its bytes.
	StatementTokens = 1_000_000
	// StatementDepth bounds how deeply a statement may nest. Each operator of a chain such as
	// 1+1+1 is a level, as is each join and set operation; lists, AND and OR are flat.
	StatementDepth = 1000
	// NamespaceScans bounds the scans into which uns() expands in one statement.
	NamespaceScans = 10_000
)

// The wire protocol.
const (
	// MessageBytes bounds one message, such as the arguments of a statement.
	MessageBytes = 64 << 20
	// CopyRowBytes bounds one row of COPY data.
	CopyRowBytes = 64 << 20
	// PreparedStatements and Cursors bound those with names that one connection keeps.
	PreparedStatements, Cursors = 10_000, 1000
)

// HTTP and arriving data. Bodies count once they are decompressed.
const (
	HeaderBytes      = 1 << 20
	CommandBodyBytes = 1 << 20
	DataBodyBytes    = 16 << 30
	// TopicBodyBytes bounds a payload that is posted to a topic, which is mapped in memory.
	TopicBodyBytes = 16 << 20
	RecordBytes    = 8 << 20
	// InferredColumns bounds the columns that a table may come to have from the keys of its records.
	InferredColumns = 1000
	// NewPartitions bounds the partitions that one write may make in a table.
	NewPartitions = 1000
)

// Connections, on each port.
const (
	// ReservedConnections are the administrator's, beyond the most that others may have.
	ReservedConnections = 5
	// Strangers is how many connections may wait without a login or a request, if --max-connections is less.
	Strangers = 1000
)

// Patience.
const (
	// Greeting is how long a new connection has to log in, or to send the headers of a request.
	Greeting = 30 * time.Second
	// Stall is how long a client may pause in sending a body, or in reading the answer to a large message.
	Stall = 30 * time.Second
	// Unread is how long it may pause in reading any other answer.
	Unread = 10 * time.Minute
	// Turn is how long a large request waits for the memory, or a read for the snapshot, that others hold.
	Turn = 30 * time.Second
	// DrainSilence is how long a node that is stopping waits for an open transaction that does nothing.
	DrainSilence = 2 * time.Second
)

// The defaults of the limits that flags set.
const (
	DefaultMemory      = 2 << 30
	DefaultConnections = 1000
	DefaultIdle        = 8 * time.Hour
)

// LeastMemory is the lowest memory limit under which a node can work.
const LeastMemory = 256 << 20
