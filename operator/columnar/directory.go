package columnar

import (
	"github.com/parquet-go/parquet-go"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

const (
	// blockRows is the most rows in a block, and mostKeys the most keys for which a directory is worth its memory.
	blockRows, mostKeys = 64, 4096
	// keptDirectories is how many a database keeps, each of up to about half a megabyte.
	keptDirectories = 128
)

// directory says where a copy has the rows of each value of the column that it is sorted by.
type directory struct {
	// groups and blocks are nil if there are too many values, or the file cannot be read.
	groups []parquet.RowGroup
	blocks map[types.Value][]block
}

// block is neighbouring rows with one key.
type block struct {
	group int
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
	return t.IsInteger() || t.Is(types.KindText, types.KindVarchar, types.KindUUID, types.KindBool)
}

// directoryOf takes a keyed copy whose file cannot be removed meanwhile.
func (c *Copies) directoryOf(held *Copy) *directory {
	d, kept := c.directories.Get(held.File)
	if !kept {
		if d = new(directory); d.read(held) != nil { // the engine or the store can still give its rows
			d = new(directory)
		}
		c.directories.Add(held.File, d)
	}
	return d
}

var errManyKeys = pgerr.New(pgerr.ProgramLimitExceeded, "a copy has too many keys for a directory")

func (d *directory) read(c *Copy) (err error) {
	defer pgerr.Recover(&err)
	file, err := openFile(c.path)
	if err != nil {
		return err
	}
	d.groups, d.blocks = file.RowGroups(), map[types.Value][]block{}
	key, next := c.position(c.Order[0]), -1
	if len(c.Order) > 1 && hasBounds(c.Columns[c.position(c.Order[1])].Type) {
		next = c.position(c.Order[1])
	}
	for at, group := range d.groups {
		var keys []types.Value
		var blocks []block
		whole := []extent{{0, group.NumRows()}}
		err := decode(group.ColumnChunks()[key], c.Columns[key].Type, whole, func(i int, v types.Value) {
			if last := len(keys) - 1; last < 0 || v != keys[last] || int64(i)-blocks[last].from == blockRows {
				keys, blocks = append(keys, v), append(blocks, block{group: at, extent: extent{from: int64(i)}})
			}
			blocks[len(blocks)-1].to = int64(i) + 1
		})
		if rest := blocks; err == nil && next >= 0 {
			err = decode(group.ColumnChunks()[next], c.Columns[next].Type, whole, func(i int, v types.Value) {
				if int64(i) == rest[0].to {
					rest = rest[1:]
				}
				rest[0].admit(v)
			})
		}
		if err != nil {
			return err
		}
		for i, v := range keys {
			d.blocks[v] = append(d.blocks[v], blocks[i])
		}
		if len(d.blocks) > mostKeys {
			return errManyKeys
		}
	}
	return nil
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
