package catalog

// RelationOID is the OID of a relation in pg_class, or 0 if there is none.
func (s *Snapshot) RelationOID(schema, relation string) uint32 {
	if r := s.objects().relationByName[qualifiedName{name(schema), name(relation)}]; r != nil {
		return uint32(r.oid)
	}
	return 0
}
