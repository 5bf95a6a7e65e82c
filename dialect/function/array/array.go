// Package array is the family of operators and functions on arrays.
package array

import "tributary/dialect/function"

// Entries lists the family.
func Entries() []*function.Function { return subscripts() }
