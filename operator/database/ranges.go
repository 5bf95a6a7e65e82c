package database

import (
	"context"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/store"
)

// Watches reports whether the store can list ranges. Nothing else in this file may be called if it cannot.
func (db *Database) Watches() bool { return db.traits.Watches }

// Tables lists the definitions that the stored tables follow in the snapshot, oldest first.
func (s *Snapshot) Tables() []*schema.Table { return s.catalog.definitions() }

// Definition is the one that a table follows in the snapshot, or nil.
func (s *Snapshot) Definition(g tree.Generation) *schema.Table {
	if t := s.catalog.tables[g]; t != nil {
		return t.Definition
	}
	return nil
}

// Ranges lists the ranges of one of the snapshot's segments, by their start.
func (s *Snapshot) Ranges(segment Segment) ([]store.Range, error) {
	return s.reader.(store.RangeReader).Ranges(segment.physical)
}

// Note gives the text that a range was listed with.
func (s *Snapshot) Note(r store.Range) (string, error) {
	return s.reader.(store.RangeReader).Note(r.ID)
}

// Survey counts a segment's first rows within a span, up to limit, and gives the span that just holds those.
func (s *Snapshot) Survey(segment Segment, within store.Span, limit int64) (found store.Span, count int64, err error) {
	return s.reader.(store.RangeReader).Survey(segment.physical, within, limit)
}

// Relist unlists ranges of a segment and, if all of them were still listed, lists a span in their
// place. It gives a range without an ID if one was not, or if the segment has gone.
func (db *Database) Relist(ctx context.Context, g tree.Generation, segment Segment, replaced []store.Range, span store.Span, note string) (store.Range, error) {
	var id int64
	err := db.shared(ctx, func(tx *transaction) error {
		id = 0
		whole, err := tx.unlist(replaced)
		if t := tx.catalog.tables[g]; err == nil && whole && t != nil && t.segment(segment.ID) != nil {
			id, err = tx.Writer.(store.RangeWriter).List(t.segment(segment.ID).Name, span, note)
		}
		return err
	})
	return store.Range{ID: id, Span: span}, err
}

// Unlist removes ranges.
func (db *Database) Unlist(ctx context.Context, ranges []store.Range) error {
	return db.shared(ctx, func(tx *transaction) error {
		_, err := tx.unlist(ranges)
		return err
	})
}

func (tx *transaction) unlist(ranges []store.Range) (whole bool, _ error) {
	whole = true
	for _, r := range ranges {
		listed, err := tx.Writer.(store.RangeWriter).Unlist(r.ID)
		if err != nil {
			return false, err
		}
		whole = whole && listed
	}
	return whole, nil
}
