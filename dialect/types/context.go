package types

import "tributary/dialect/datetime"

// Context is what reading, writing and converting values depends on.
type Context struct {
	Zone *datetime.Zone
	// Now is the timestamptz that the literal 'now' stands for.
	Now int64
	// Names is nil where there is no catalog, as on an operator.
	Names Names
}

// Names translates between the catalog's objects and their OIDs, for regclass and its kin.
type Names interface {
	ObjectID(kind Kind, name string) (uint32, error)
	ObjectName(kind Kind, oid uint32) (name string, ok bool)
}

// zone lets the zero Context stand for UTC.
func (c Context) zone() *datetime.Zone {
	if c.Zone == nil {
		return datetime.UTC
	}
	return c.Zone
}
