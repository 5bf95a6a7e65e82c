package schema

import "tributary/dialect/pgerr"

// Changeable refuses a change to the rows or the definition of a registered table.
func (t *Table) Changeable() error {
	if !t.Registered {
		return nil
	}
	return pgerr.New(pgerr.FeatureNotSupported, "cannot change registered table %q", t.Name).
		WithDetail("It belongs to another program, and Tributary only reads it.").WithHint("Make the change in the store itself.")
}
