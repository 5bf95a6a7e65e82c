// Package temporal is the family of operators and functions on dates, times and intervals.
package temporal

import "tributary/dialect/function"

// Entries lists the family.
func Entries() []*function.Function { return nil }
