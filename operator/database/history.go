package database

import (
	"encoding/json"

	"tributary/dialect/tree"
	"tributary/operator/batch"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// Logged is what the log says that one batch did to one table.
type Logged struct {
	// Position counts the database's batches.
	Position       int64
	Origin         batch.Origin
	Sequence       int64
	Stamp          batch.Stamp
	Generation     tree.Generation
	Truncated      bool
	Removed, Added int64
	// Partitions are those that were dropped.
	Partitions []partition.Key
}

// History lists the effects of the batches that the log still holds.
func (s *Snapshot) History() (list []Logged, _ error) {
	origins, err := store.Collect(s.reader, originBook.Scan())
	if err != nil {
		return nil, err
	}
	bySlot := map[int64]batch.Origin{}
	for _, row := range origins {
		bySlot[identity(row)] = batch.Origin(row[0].Str())
	}
	records, err := store.Collect(s.reader, logBook.Scan())
	for _, row := range records {
		var outcomes []outcome
		if json.Unmarshal([]byte(row[3].Str()), &outcomes) != nil {
			return nil, damaged(logBook, identity(row))
		}
		for _, o := range outcomes {
			list = append(list, Logged{Position: identity(row), Origin: bySlot[row[0].Int()], Sequence: row[1].Int(), Stamp: batch.Stamp(row[2].Int()),
				Generation: o.Generation, Truncated: o.Truncated, Removed: o.Removed, Added: o.Added, Partitions: o.Partitions})
		}
	}
	return list, err
}
