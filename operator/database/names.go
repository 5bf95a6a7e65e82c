package database

import (
	"slices"
	"strings"

	"tributary/dialect/identifier"
	"tributary/dialect/schema"
	"tributary/operator/store"
)

var reservedColumns = []string{store.RowColumn, "ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

// freeName is the first of wanted, wanted_2, wanted_3, …, cut to limit bytes, that is current or is not taken.
func freeName(wanted, current string, limit int, taken func(string) (bool, error)) (string, error) {
	for n := 1; ; n++ {
		name := schema.Numbered(wanted, n, limit)
		if name == current {
			return name, nil
		}
		if refused, err := taken(name); err != nil || !refused {
			return name, err
		}
		if strings.HasPrefix(strings.ToLower(wanted+"_"), "sqlite_") { // SQLite's own, whatever follows
			wanted = "_" + wanted
		}
	}
}

// columnName names a column, which now has the name current or none, among those in use.
func columnName(wanted, current string, inUse []string) string {
	name, _ := freeName(wanted, current, identifier.MaxBytes, func(name string) (bool, error) {
		same := func(other string) bool { return other != current && strings.EqualFold(other, name) }
		return slices.ContainsFunc(inUse, same) || slices.ContainsFunc(reservedColumns, same), nil
	})
	return name
}

// objectName names a table or an index.
func (tx *transaction) objectName(wanted, current string) (string, error) {
	if strings.HasPrefix(strings.ToLower(wanted), store.OwnPrefix) { // a guard may need that name later
		wanted = "_" + wanted
	}
	return freeName(wanted, current, tx.traits.MaxName, tx.Taken)
}

// renameSegment gives a segment the name nearest to its label. The second step is for a name
// that differs from the present one only by case.
func (tx *transaction) renameSegment(t *table, s *segment) error {
	for range 2 {
		name, err := tx.objectName(t.label(s), s.Name)
		if err != nil || name == s.Name {
			return err
		}
		if err := tx.RenameTable(s.Name, name); err != nil {
			return err
		}
		s.Name = name
		tx.reshape(t)
	}
	return nil
}

// reclaimNames gives tables their own names once others have given them up.
func (tx *transaction) reclaimNames() error {
	for _, t := range tx.catalog.inOrder() {
		if t.Definition.Registered {
			continue
		}
		current := t.segments[0].Name
		name, err := tx.objectName(t.Definition.Name, current)
		if err == nil && name != current {
			err = tx.alter(t, t.Definition)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
