package store

import "tributary/dialect/types"

// Guard is what a store holds other programs' writes to, in all the physical tables of one logical table.
// It never applies to our own, nor to rows that are already there.
type Guard struct {
	// ID is the logical table's, and is never used again.
	ID      int64
	Columns []GuardedColumn
}

// GuardedColumn is a column with its rules.
type GuardedColumn struct {
	Column
	NotNull bool
	// Fill is how it gets a value when an INSERT leaves it out. Constant is that of FillConstant.
	Fill     Fill
	Constant types.Value
}

// Fill is a kind of default that every store can compute.
type Fill int

// The kinds of default. FillSerial counts down from -1, as our own serial numbers count up from 1.
const (
	FillNull Fill = iota
	FillConstant
	FillClock
	FillSerial
)

// Part is one physical table under a Guard.
type Part struct {
	// ID is never used again.
	ID   int64
	Name string
	// Bounded, unless it is negative, is the position of a column whose values run from From up to but not including To.
	Bounded  int
	From, To types.Value
}

// Guardian is the part of a Writer that keeps up what acts on other programs' writes.
type Guardian interface {
	// Guard applies g to parts that have no guard. It must equal the guard that the table's other parts have.
	Guard(g Guard, parts []Part) error
	// Unguard takes g from all the table's parts, before their columns change. Renaming or dropping a part needs no call.
	Unguard(g Guard, parts []Part) error
	// DropGuard removes what is left of a guard once all its parts have been dropped.
	DropGuard(id int64) error
}
