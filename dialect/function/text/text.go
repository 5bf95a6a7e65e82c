// Package text is the family of operators and functions on strings.
package text

import "tributary/dialect/function"

// Entries lists the family.
func Entries() []*function.Function { return nil }
