package session

// Origin gives the row of pg_attribute that describes a result's column, or zeros if the column is computed.
// Drivers read there whether it may be null, and which table an updatable result writes to.
func (s *Session) Origin(shape Shape, column int) (relation uint32, number int16) {
	if column >= len(shape.Origins) || shape.Origins[column].Number == 0 {
		return 0, 0
	}
	origin := shape.Origins[column]
	if relation = s.catalog().RelationOID(origin.Schema, origin.Relation); relation == 0 {
		return 0, 0
	}
	return relation, origin.Number
}
