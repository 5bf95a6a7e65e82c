// Package builtin is the function table: every family's entries, by name and by signature.
package builtin

import (
	"slices"
	"sync"

	"tributary/dialect/function"
	"tributary/dialect/function/aggregate"
	"tributary/dialect/function/arithmetic"
	"tributary/dialect/function/array"
	"tributary/dialect/function/format"
	"tributary/dialect/function/json"
	"tributary/dialect/function/regex"
	"tributary/dialect/function/system"
	"tributary/dialect/function/temporal"
	"tributary/dialect/function/text"
)

type index struct {
	all         []*function.Function
	byName      map[string][]*function.Function
	bySignature map[string]*function.Function
}

var table = sync.OnceValue(func() *index {
	t := &index{byName: map[string][]*function.Function{}, bySignature: map[string]*function.Function{}}
	t.all = slices.Concat(
		aggregate.Entries(),
		arithmetic.Entries(),
		array.Entries(),
		format.Entries(),
		json.Entries(),
		regex.Entries(),
		system.Entries(),
		temporal.Entries(),
		text.Entries(),
	)
	for _, f := range t.all {
		t.byName[f.Name] = append(t.byName[f.Name], f)
		t.bySignature[f.Signature()] = f
		if spread := f.Spread(); spread != nil {
			t.bySignature[spread.Signature()] = spread
		}
	}
	return t
})

// All lists every entry.
func All() []*function.Function { return table().all }

// Named lists the overloads of a function or an operator.
func Named(name string) []*function.Function { return table().byName[name] }

// Lookup finds the entry that a tree names, or gives nil.
func Lookup(signature string) *function.Function { return table().bySignature[signature] }
