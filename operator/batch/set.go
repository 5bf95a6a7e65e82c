package batch

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
)

// blockBits is the logarithm of how many identities one block of a Set covers.
const blockBits = 9

type block [1 << blockBits / 64]uint64

// Set holds identities of rows, in under two bits each where they are dense. The zero one is empty.
type Set struct {
	blocks map[int64]*block
	count  int64
}

func bitOf(id int64) (word int, mask uint64) { return int(id>>6) & (len(block{}) - 1), 1 << (id & 63) }

// Len counts the identities.
func (s *Set) Len() int64 { return s.count }

// Has reports whether id is in the set.
func (s *Set) Has(id int64) bool {
	b := s.blocks[id>>blockBits]
	word, mask := bitOf(id)
	return b != nil && b[word]&mask != 0
}

// Add puts id in the set.
func (s *Set) Add(id int64) {
	b := s.blocks[id>>blockBits]
	if b == nil {
		if b = new(block); s.blocks == nil {
			s.blocks = map[int64]*block{}
		}
		s.blocks[id>>blockBits] = b
	}
	if word, mask := bitOf(id); b[word]&mask == 0 {
		b[word] |= mask
		s.count++
	}
}

// Remove takes id out of the set.
func (s *Set) Remove(id int64) {
	if s.Has(id) {
		word, mask := bitOf(id)
		s.blocks[id>>blockBits][word] &^= mask
		s.count--
	}
}

// All gives the identities in rising order. One that it has given may be removed meanwhile.
func (s *Set) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, at := range slices.Sorted(maps.Keys(s.blocks)) {
			for i, word := range s.blocks[at] {
				for ; word != 0; word &= word - 1 {
					if !yield(at<<blockBits + int64(i*64+bits.TrailingZeros64(word))) {
						return
					}
				}
			}
		}
	}
}

// Chunks gives the identities in rising order, at most size at a time.
func (s *Set) Chunks(size int) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		var chunk []int64
		for id := range s.All() {
			if chunk = append(chunk, id); len(chunk) == size {
				if !yield(chunk) {
					return
				}
				chunk = nil
			}
		}
		if chunk != nil {
			yield(chunk)
		}
	}
}

// Within reports whether other has every identity of s.
func (s *Set) Within(other *Set) bool {
	for id := range s.All() {
		if !other.Has(id) {
			return false
		}
	}
	return true
}
