package catalog

import "tributary/dialect/schema"

// Stored gives the table in which a relation's data lies, and its index if it is one. Other kinds of relation have no table.
func (s *Snapshot) Stored(id uint32) (table *schema.Table, index *schema.Index, exists bool) {
	switch r := s.objects().relationByOID[oid(id)]; {
	case r == nil:
		return nil, nil, false
	case r.index != nil:
		return r.owner.table, r.index, true
	default:
		return r.table, nil, true
	}
}

// DatabaseName finds the database that has that name or that OID.
func (s *Snapshot) DatabaseName(called string, id uint32) (string, bool) {
	for _, d := range s.objects().databases {
		if d.name == name(called) || d.oid == oid(id) {
			return string(d.name), true
		}
	}
	return "", false
}
