package schema

import (
	"slices"
	"strconv"

	"tributary/dialect/tree"
)

// NewColumnID is the ID for a column that is about to be added to t. It follows
// from the name and t's past alone, so two sites that add the same column at once agree.
func (t *Table) NewColumnID(name string) tree.AttrID {
	for n := 1; ; n++ {
		id := tree.AttrID(strconv.Itoa(n) + ":" + name)
		if t.Position(id) < 0 && !slices.Contains(t.Dropped, id) {
			return id
		}
	}
}
