package operator

import (
	"tributary/dialect/function"
	"tributary/operator/database"
	"tributary/operator/remote"
	"tributary/operator/scan"
)

// measure gives the bytes that something takes here.
func (s *statement) measure(m *remote.Measure) (total int64, err error) {
	if m.Table == nil {
		return s.measureDatabase()
	}
	t, err := s.Table(m.Table)
	if t == nil {
		return 0, err
	}
	for _, segment := range t.Segments {
		n, err := measureSegment(t, segment, m)
		if err != nil {
			return 0, s.handle.explain(err)
		}
		total += n
	}
	return total, nil
}

func measureSegment(t *scan.Table, segment database.Segment, m *remote.Measure) (_ int64, err error) {
	var rows, copies, indexes int64
	if m.Parts&function.StoredRows != 0 {
		rows, err = t.Snapshot.RowBytes(segment)
	}
	if err == nil && m.Parts&function.StoredCopies != 0 && t.Copies != nil {
		copies, err = t.Copies.BytesOf(t.Snapshot, segment)
	}
	if err == nil && m.Parts&function.StoredIndexes != 0 {
		indexes, err = t.Snapshot.IndexBytes(segment, m.Index)
	}
	return rows + copies + indexes, err
}

func (s *statement) measureDatabase() (int64, error) {
	h, err := s.operator.databases.find(s.ctx, s.Database)
	if h == nil || err != nil {
		return 0, err
	}
	snapshot, release, err := h.snapshot(s.ctx)
	if err != nil {
		return 0, err
	}
	defer release()
	total, err := snapshot.Bytes()
	if h.copies != nil {
		total += h.copies.Bytes()
	}
	return total, h.explain(err)
}
