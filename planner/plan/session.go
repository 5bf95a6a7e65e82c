package plan

import (
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// TransactionStep is what a transaction statement does.
type TransactionStep int

// The steps of a transaction. SetMode is SET TRANSACTION, and SetDefaultMode is SET SESSION CHARACTERISTICS.
const (
	Begin TransactionStep = iota
	StartTransaction
	Commit
	Rollback
	Savepoint
	Release
	RollbackTo
	SetMode
	SetDefaultMode
)

// Transaction begins, ends or marks a transaction.
type Transaction struct {
	Step      TransactionStep
	Savepoint string
	Chain     bool
	// Isolation is as SHOW prints it, or empty if not given. ReadOnly is nil if not given.
	Isolation string
	ReadOnly  *bool
}

// Set is SET or RESET. With no Values it restores the default, and with no Name it is RESET ALL.
type Set struct {
	Tag  string
	Name string
	// Values are the items of the list, unquoted. An interval for the time zone is given in hours.
	Values []string
	Local  bool
}

// Show is SHOW; its Name may be "all".
type Show struct{ Name string }

// Discard is DISCARD; What is ALL, PLANS, SEQUENCES or TEMP.
type Discard struct{ What string }

// Prepare is PREPARE. Text is the statement to prepare, which starts Offset bytes into the one that was sent.
type Prepare struct {
	Name   string
	Params []types.Type
	Text   string
	Offset int
}

// Execute is EXECUTE, with arguments of the prepared statement's types. They hold no subquery.
type Execute struct {
	Name string
	Args []*tree.Expr
}

// Deallocate is DEALLOCATE; with no Name it is DEALLOCATE ALL.
type Deallocate struct{ Name string }

// Declare is DECLARE CURSOR.
type Declare struct {
	Name                 string
	Query                *tree.Rel
	Columns              []types.Field
	Origins              []Origin
	Hold, Scroll, Binary bool
}

// FetchDirection says how FETCH and MOVE read their count.
type FetchDirection int

// The directions of a fetch.
const (
	Forward FetchDirection = iota
	Backward
	Absolute
	Relative
)

// FetchCursor is FETCH, or MOVE. A Count of math.MaxInt64 is ALL.
type FetchCursor struct {
	Name      string
	Direction FetchDirection
	Count     int64
	Move      bool
}

// CloseCursor is CLOSE; with no Name it is CLOSE ALL.
type CloseCursor struct{ Name string }

// Idle is a statement that has nothing to do here, such as ANALYZE or UNLISTEN.
type Idle struct{ Tag string }

func (*Transaction) statement() {}
func (*Set) statement()         {}
func (*Show) statement()        {}
func (*Discard) statement()     {}
func (*Prepare) statement()     {}
func (*Execute) statement()     {}
func (*Deallocate) statement()  {}
func (*Declare) statement()     {}
func (*FetchCursor) statement() {}
func (*CloseCursor) statement() {}
func (*Idle) statement()        {}
