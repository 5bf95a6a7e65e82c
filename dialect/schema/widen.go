package schema

import (
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Widens reports whether to is another type that has a value for each of from's, which is the only
// way in which a stored column changes its type. No date or time widens, so a partition's range keeps its meaning.
func Widens(from, to types.Type) bool {
	switch {
	case from.IsInteger():
		return to.IsInteger() && to.Length() > from.Length() || to.Is(types.KindFloat8) || to.Equal(types.Numeric)
	case from.Is(types.KindVarchar):
		return to.Is(types.KindText) || to.Is(types.KindVarchar) && from.Sized && (!to.Sized || to.Size > from.Size)
	case from.Is(types.KindNumeric):
		return to.Is(types.KindNumeric) && from.Sized && to.Sized && to.Scale == from.Scale && to.Size > from.Size
	}
	return from.Is(types.KindFloat4) && to.Is(types.KindFloat8)
}

// Widened is c with a type to which its own widens.
func (c Column) Widened(to types.Type) Column {
	if !c.Missing.IsNull() {
		c.Missing, _ = types.Caster(c.Type, to, false)(c.Missing, types.Context{}) // no widening fails
	}
	if c.Type = to; c.Default != nil {
		c.Default = tree.Cast(c.Default, to)
	}
	return c
}
