package are

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
)

// lastChar is the greatest code that a pattern may name.
const lastChar = 0x7ffffffe

type charRange struct{ low, high rune }

type charSet struct {
	ascii  [2]uint64
	ranges []charRange
}

func newCharSet(ranges []charRange) *charSet {
	s := &charSet{ranges: merged(ranges)}
	for _, each := range s.ranges {
		for r := max(each.low, 0); r <= min(each.high, unicode.MaxASCII); r++ {
			s.ascii[r>>6] |= 1 << (r & 63)
		}
	}
	return s
}

func (s *charSet) has(r rune) bool {
	if uint32(r) < utf8.RuneSelf {
		return s.ascii[r>>6]&(1<<(r&63)) != 0
	}
	return s.search(r)
}

func (s *charSet) search(r rune) bool {
	i, _ := slices.BinarySearchFunc(s.ranges, r, func(each charRange, r rune) int { return cmp.Compare(each.high, r) })
	return i < len(s.ranges) && s.ranges[i].low <= r
}

// merged gives ranges in order, with none touching the next.
func merged(ranges []charRange) (out []charRange) {
	for _, each := range slices.SortedFunc(slices.Values(ranges), func(a, b charRange) int { return cmp.Compare(a.low, b.low) }) {
		if last := len(out) - 1; last >= 0 && each.low <= out[last].high+1 {
			out[last].high = max(out[last].high, each.high)
		} else {
			out = append(out, each)
		}
	}
	return out
}

func complement(ranges []charRange) (out []charRange) {
	var from rune
	for _, each := range append(merged(ranges), charRange{lastChar + 1, lastChar}) {
		if from < each.low {
			out = append(out, charRange{from, each.low - 1})
		}
		from = each.high + 1
	}
	return out
}

func without(ranges, others []charRange) []charRange {
	return complement(append(complement(ranges), others...))
}

func rangesOf(tables ...*unicode.RangeTable) (out []charRange) {
	add := func(low, high, stride rune) {
		for ; stride > 1 && low < high; low += stride {
			out = append(out, charRange{low, low})
		}
		out = append(out, charRange{low, high})
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return out
}

type classKey struct {
	name  string
	ascii bool
}

// class gives the characters of a name such as alpha, or nil.
func class(name string, ascii bool) *charSet { return classes()[classKey{name, ascii}] }

// classes are as the GNU C library has them, in which the digits of other scripts are letters.
var classes = sync.OnceValue(func() map[classKey]*charSet {
	digit := []charRange{{'0', '9'}}
	alnum := rangesOf(unicode.L, unicode.Nl, unicode.Nd, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
	space := without(rangesOf(unicode.White_Space), []charRange{{0x85, 0xa0}, {0x2007, 0x2007}, {0x202f, 0x202f}})
	printable := rangesOf(unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Zs, unicode.Cf, unicode.Co)
	graph := without(printable, space)
	titleDigraphs := []charRange{{'ǅ', 'ǅ'}, {'ǈ', 'ǈ'}, {'ǋ', 'ǋ'}, {'ǲ', 'ǲ'}}
	all := map[classKey]*charSet{}
	for name, ranges := range map[string][]charRange{
		"alnum": alnum, "alpha": without(alnum, digit), "digit": digit, "word": slices.Concat(alnum, []charRange{{'_', '_'}}),
		"lower": append(rangesOf(unicode.Ll, unicode.Other_Lowercase), titleDigraphs...),
		"upper": rangesOf(unicode.Lu, unicode.Lt, unicode.Other_Uppercase),
		"space": space, "print": printable, "graph": graph, "punct": without(graph, alnum),
		"ascii": {{0, unicode.MaxASCII}}, "blank": {{'\t', '\t'}, {' ', ' '}}, "xdigit": {{'0', '9'}, {'A', 'F'}, {'a', 'f'}},
	} {
		all[classKey{name, false}] = newCharSet(ranges)
		all[classKey{name, true}] = newCharSet(without(ranges, []charRange{{utf8.RuneSelf, lastChar}}))
	}
	control := newCharSet(rangesOf(unicode.Cc))
	all[classKey{"cntrl", false}], all[classKey{"cntrl", true}] = control, control
	return all
})
