package schema

import "tributary/dialect/tree"

// Unit is the span of time that a partition rule counts in.
type Unit string

// The units of a partition rule.
const (
	Hour  Unit = "hour"
	Day   Unit = "day"
	Week  Unit = "week"
	Month Unit = "month"
	Year  Unit = "year"
)

// EveryTable is the Table of a rule for a whole database.
const EveryTable = "*"

// PartitionRule splits a table by time. It goes by names, as the table need not exist yet.
type PartitionRule struct {
	Database string `json:"dbms"`
	Table    string `json:"table"`
	Column   string `json:"column"`
	Count    int    `json:"count"`
	Unit     Unit   `json:"unit"`
}

// Partitioning is a rule as it applies to one table.
type Partitioning struct {
	Column tree.AttrID `json:"column"`
	Count  int         `json:"count"`
	Unit   Unit        `json:"unit"`
}

// For applies the rule to t. It gives nil if t is registered, has no such column of a time
// type, or has a key without it: a key must hold across the whole table.
func (r PartitionRule) For(t *Table) *Partitioning {
	at := t.Named(r.Column)
	if at < 0 || t.Registered || !t.Columns[at].Type.IsCalendar() {
		return nil
	}
	for _, key := range t.Keys() {
		if !key.Has(t.Columns[at].ID) {
			return nil
		}
	}
	return &Partitioning{Column: t.Columns[at].ID, Count: r.Count, Unit: r.Unit}
}
