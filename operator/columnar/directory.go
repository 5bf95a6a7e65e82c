package columnar

import (
	"maps"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"

	"tributary/dialect/duckdb"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

const (
	// blockRows is the most rows in a block, and mostKeys the most keys that a row group may have for its blocks to be worth their memory.
	blockRows, mostKeys = 64, 256
	// keptDirectories is how many a database keeps, each of about half a megabyte.
	keptDirectories = 256
)

// directory says where a copy has the rows of each value of its key, the column that it is sorted by.
type directory []*rowGroup

// rowGroup is the least of a file that can be decoded.
type rowGroup struct {
	columns []parquet.ColumnChunk
	// least and most bound its keys, unless they are NULL.
	least, most types.Value
	// blocks reads the group's keys the first time. It gives nil if they are too many or cannot be read.
	blocks func() map[types.Value][]block
}

// block is neighbouring rows of a row group that have one key.
type block struct {
	extent
	// bounds, if bounded, are those of the second column of the order.
	bounds  Bounds
	bounded bool
}

// keyed reports whether a copy is sorted by a column whose values are equal only if they are identical.
func (n *note) keyed() bool {
	if len(n.Order) == 0 {
		return false
	}
	t := n.Columns[n.position(n.Order[0])].Type
	return t.IsInteger() || t.Is(types.KindText, types.KindVarchar, types.KindUUID)
}

// directoryOf takes a keyed copy whose file cannot be removed meanwhile. It gives nil if that cannot be read, which leaves it to the engine.
func (c *Copies) directoryOf(held *Copy) directory {
	d, kept := c.directories.Get(held.File)
	if kept {
		return d
	}
	file, err := openFile(held.path)
	if err != nil {
		return nil
	}
	key := held.position(held.Order[0])
	keys := decoder{Physical: duckdb.PhysicalOf(held.Columns[key].Type)}
	for _, stored := range file.RowGroups() {
		g := &rowGroup{columns: stored.ColumnChunks()}
		if least, most, known := g.columns[key].(*parquet.FileColumnChunk).Bounds(); known {
			g.least, g.most = keys.value(&least), keys.value(&most)
		}
		g.blocks = sync.OnceValue(func() map[types.Value][]block {
			blocks, _ := readBlocks(&held.note, stored)
			return blocks
		})
		d = append(d, g)
	}
	c.directories.Add(held.File, d)
	return d
}

// ForgetDirectories frees them all. Each is read again when it is next needed.
func (c *Copies) ForgetDirectories() { c.directories.Purge() }

// mostListed is the most keys that a note lists.
const mostListed = 2048

// keys lists them all, or gives nil if they are too many.
func (d directory) keys() []types.Value {
	all := map[types.Value][]block{}
	for _, g := range d {
		if maps.Copy(all, g.blocks()); g.blocks() == nil || len(all) > mostListed {
			return nil
		}
	}
	return slices.Collect(maps.Keys(all))
}

func readBlocks(n *note, group parquet.RowGroup) (byKey map[types.Value][]block, err error) {
	defer pgerr.Recover(&err)
	var keys []types.Value
	var blocks []block
	whole, key := []extent{{0, group.NumRows()}}, n.position(n.Order[0])
	err = decode(group.ColumnChunks()[key], n.Columns[key].Type, whole, func(i int, v types.Value) {
		if last := len(keys) - 1; last < 0 || v != keys[last] || int64(i)-blocks[last].from == blockRows {
			keys, blocks = append(keys, v), append(blocks, block{extent: extent{from: int64(i)}})
		}
		blocks[len(blocks)-1].to = int64(i) + 1
	})
	if err != nil || len(blocks) > mostKeys+int(group.NumRows())/blockRows {
		return nil, err
	}
	if next, rest := n.position(n.Order[min(1, len(n.Order)-1)]), blocks; len(n.Order) > 1 && hasBounds(n.Columns[next].Type) {
		err = decode(group.ColumnChunks()[next], n.Columns[next].Type, whole, func(i int, v types.Value) {
			if int64(i) == rest[0].to {
				rest = rest[1:]
			}
			rest[0].admit(v)
		})
		if err != nil {
			return nil, err
		}
	}
	byKey = map[types.Value][]block{}
	for i, v := range keys {
		byKey[v] = append(byKey[v], blocks[i])
	}
	return byKey, nil
}

func (b *block) admit(v types.Value) {
	switch n := v.Int(); {
	case v.IsNull():
		b.bounds.HasNull = true
	case b.bounded:
		b.bounds.Min, b.bounds.Max = min(b.bounds.Min, n), max(b.bounds.Max, n)
	default:
		b.bounds.Min, b.bounds.Max, b.bounded = n, n, true
	}
}
