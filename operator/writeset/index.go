package writeset

import (
	"cmp"
	"hash/maphash"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

// index is a chained hash table from keys' hashes to the numbers of added rows. It
// lists at least the live rows before upTo, and may list others, so a hit must be verified.
type index struct {
	key   layout
	space []byte
	upTo  int64
	// A link is a node's number plus one. heads has one for each bucket.
	heads, nodes buffer
}

// The words of a node.
const (
	nodeHash = iota
	nodeRow
	nodeNext
	nodeWords
)

const firstBuckets = 256

var seed = maphash.MakeSeed()

// appendKey appends bytes that are equal for equal values of a key's columns. It reports false if one is NULL, which equals nothing.
func appendKey(dst []byte, key []schema.Column, values rows.Row) ([]byte, bool) {
	for i, c := range key {
		if values[i].IsNull() {
			return dst, false
		}
		dst = types.AppendKey(dst, c.Type.Bare(), values[i])
	}
	return dst, true
}

func hashOf(key []byte) int64 { return int64(maphash.Bytes(seed, key)) }

func (x *index) bucket(hash int64) int64 { return hash & (x.heads.words() - 1) }

func (x *index) add(hash, row int64) {
	node := x.nodes.words() / nodeWords
	if node >= x.heads.words() {
		x.heads.close()
		x.heads.resize(max(firstBuckets, 4*node) * wordSize)
		for earlier := range node {
			x.link(earlier, x.nodes.word(earlier*nodeWords+nodeHash))
		}
	}
	x.nodes.setWord(node*nodeWords+nodeHash, hash)
	x.nodes.setWord(node*nodeWords+nodeRow, row)
	x.link(node, hash)
}

func (x *index) link(node, hash int64) {
	x.nodes.setWord(node*nodeWords+nodeNext, x.heads.word(x.bucket(hash)))
	x.heads.setWord(x.bucket(hash), node+1)
}

// find lists in order the live rows under a hash, unless there are more than limit. It unlinks
// the dead and repeated ones that it meets, so that a row that is updated again and again stays cheap to find.
func (x *index) find(hash int64, live func(row int64) bool, limit int) (found []int64, complete bool) {
	if x.heads.size == 0 {
		return nil, true
	}
	holder, at := &x.heads, x.bucket(hash)
	for link := holder.word(at); link != 0; link = holder.word(at) {
		node := (link - 1) * nodeWords
		if x.nodes.word(node+nodeHash) == hash {
			row := x.nodes.word(node + nodeRow)
			if !live(row) || len(found) > 0 && found[len(found)-1] == row {
				holder.setWord(at, x.nodes.word(node+nodeNext))
				continue
			}
			if found = append(found, row); len(found) > limit {
				return nil, false
			}
		}
		holder, at = &x.nodes, node+nodeNext
	}
	slices.Sort(found)
	return slices.Compact(found), true
}

func (x *index) err() error { return cmp.Or(x.heads.err, x.nodes.err) }

func (x *index) close() {
	x.heads.close()
	x.nodes.close()
}
