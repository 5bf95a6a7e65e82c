// Package arithmetic is the family of operators and functions on numbers.
package arithmetic

import "tributary/dialect/function"

// Entries lists the family.
func Entries() []*function.Function { return nil }
