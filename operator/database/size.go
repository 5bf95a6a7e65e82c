package database

import "tributary/dialect/schema"

// RowBytes is the space that a segment's rows take in the store.
func (s *Snapshot) RowBytes(segment Segment) (int64, error) { return s.reader.Size(segment.physical) }

// IndexBytes is the space that a segment's indexes take: all of them, or only that which serves for a declared one.
func (s *Snapshot) IndexBytes(segment Segment, only *schema.Index) (total int64, err error) {
	for _, x := range segment.Indexes {
		if only != nil && !sameShape(x, *only) {
			continue
		}
		n, err := s.reader.Size(x.Name)
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

// Bytes is the space that the whole store takes.
func (s *Snapshot) Bytes() (int64, error) { return s.reader.TotalSize() }
