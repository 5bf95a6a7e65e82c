package bind

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

// candidate is a signature laid against the arguments of a call.
type candidate struct {
	entry *function.Function
	// declared has one type for each argument, and slots says which parameter each one fills.
	declared []types.Type
	slots    []int
}

// choose follows PostgreSQL's "Type Conversion" chapter. It leaves one candidate if the call can be resolved.
func choose(candidates []candidate, given []types.Type, isOperator bool) []candidate {
	if exact := keep(candidates, func(c candidate) bool { return matchesExactly(c, given, isOperator) }); len(exact) > 0 {
		return exact[:1]
	}
	candidates = keep(candidates, func(c candidate) bool { return accepts(c.declared, given) })
	candidates = best(candidates, given, types.Type.SameKind)
	candidates = best(candidates, given, func(declared, actual types.Type) bool {
		return declared.SameKind(actual) || declared.Preferred() && declared.Category() == actual.Category()
	})
	if len(candidates) > 1 {
		candidates = byUnknownCategories(candidates, given)
	}
	if len(candidates) > 1 {
		candidates = byKnownType(candidates, given)
	}
	// A variadic signature yields to a plain one that takes the same types.
	if plain := keep(candidates, func(c candidate) bool { return !c.entry.Variadic }); len(plain) == 1 &&
		!slices.ContainsFunc(candidates, func(c candidate) bool { return !slices.EqualFunc(c.declared, plain[0].declared, types.Type.SameKind) }) {
		return plain
	}
	return candidates
}

func keep(candidates []candidate, test func(candidate) bool) []candidate {
	var kept []candidate
	for _, c := range candidates {
		if test(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// matchesExactly takes an untyped operand of a binary operator to have the other's type.
func matchesExactly(c candidate, given []types.Type, isOperator bool) bool {
	for i, t := range given {
		if isOperator && len(given) == 2 && t.Is(types.KindUnknown) {
			t = given[1-i]
		}
		if !c.declared[i].SameKind(t) {
			return false
		}
	}
	return true
}

func accepts(declared, given []types.Type) bool {
	for i, d := range declared {
		if d.Kind != types.KindAny && !function.Polymorphic(d) && !coercible(given[i], d, types.Implicit) {
			return false
		}
	}
	_, ok := resolvePolymorphs(declared, given)
	return ok
}

// polymorphs is what a call makes of anyelement and of anycompatible.
type polymorphs struct{ element, compatible types.Type }

func resolvePolymorphs(declared, given []types.Type) (p polymorphs, ok bool) {
	p.element = types.Unknown
	var compatibles []types.Type
	wantsArray := false
	for i, d := range declared {
		t := given[i].Bare()
		if !function.Polymorphic(d) {
			continue
		}
		if wantsArray = wantsArray || d.Array; t.Is(types.KindUnknown) {
			continue
		}
		if d.Array || d.Kind == types.KindAnyNonArray {
			t = t.AsArray()
		}
		if d.Array && !t.Array || d.Kind == types.KindAnyNonArray && t.Array {
			return p, false
		}
		t.Array = t.Array && !d.Array
		switch {
		case d.Kind == types.KindAnyCompatible:
			compatibles = append(compatibles, t)
		case p.element.Is(types.KindUnknown):
			p.element = t
		case !p.element.SameKind(t):
			return p, false
		}
	}
	var clash int
	p.compatible, clash = commonType(compatibles)
	inconvertible := slices.ContainsFunc(compatibles, func(t types.Type) bool { return !coercible(t, p.compatible, types.Implicit) })
	return p, clash < 0 && !inconvertible && (!wantsArray || !p.element.Array && !p.compatible.Array)
}

// actual is the type that a polymorphic declaration stands for.
func (p polymorphs) actual(declared types.Type) types.Type {
	t := p.element
	if declared.Kind == types.KindAnyCompatible {
		t = p.compatible
	}
	t.Array = t.Array || declared.Array
	return t
}

// best keeps the candidates for which good holds of the most typed arguments.
func best(candidates []candidate, given []types.Type, good func(declared, actual types.Type) bool) []candidate {
	score := func(c candidate) (n int) {
		for i, t := range given {
			if !t.Is(types.KindUnknown) && good(c.declared[i], t) {
				n++
			}
		}
		return n
	}
	most := 0
	for _, c := range candidates {
		most = max(most, score(c))
	}
	return keep(candidates, func(c candidate) bool { return score(c) == most })
}

func categoryOf(declared types.Type) byte {
	if function.Polymorphic(declared) || declared.Kind == types.KindAny {
		return 'P'
	}
	return declared.Category()
}

// byUnknownCategories takes each untyped argument to be a string if any candidate
// allows that, or else of the one category that all want, and of its preferred type.
func byUnknownCategories(candidates []candidate, given []types.Type) []candidate {
	kept := candidates
	for i, t := range given {
		if !t.Is(types.KindUnknown) {
			continue
		}
		category := categoryOf(candidates[0].declared[i])
		if slices.ContainsFunc(candidates, func(c candidate) bool { return categoryOf(c.declared[i]) == stringCategory }) {
			category = stringCategory
		} else if slices.ContainsFunc(candidates, func(c candidate) bool { return categoryOf(c.declared[i]) != category }) {
			return candidates
		}
		fits := func(c candidate) bool { return categoryOf(c.declared[i]) == category }
		preferred := slices.ContainsFunc(candidates, func(c candidate) bool { return fits(c) && c.declared[i].Preferred() })
		kept = keep(kept, func(c candidate) bool { return fits(c) && (!preferred || c.declared[i].Preferred()) })
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// byKnownType takes the untyped arguments to have the one type that all the others have.
func byKnownType(candidates []candidate, given []types.Type) []candidate {
	known := slices.DeleteFunc(slices.Clone(given), func(t types.Type) bool { return t.Is(types.KindUnknown) })
	if len(known) == 0 || len(known) == len(given) || len(slices.CompactFunc(known, types.Type.SameKind)) > 1 {
		return candidates
	}
	assumed := slices.Repeat(known[:1], len(given))
	if kept := keep(candidates, func(c candidate) bool { return accepts(c.declared, assumed) }); len(kept) == 1 {
		return kept
	}
	return candidates
}
