// Package aggregate is the family of aggregates and window functions.
package aggregate

import "tributary/dialect/function"

// Entries lists the family.
func Entries() []*function.Function { return nil }
