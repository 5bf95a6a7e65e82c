package columnar

import (
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// format is the version of a note and of its file. A copy of another is thrown away and made again.
const format = 1

// note describes a copy. Its JSON form lies with the range.
type note struct {
	Format   int    `json:"format"`
	File     string `json:"file"`
	Checksum uint64 `json:"checksum"`
	Rows     int64  `json:"rows"`
	// Order lists the columns that its rows are sorted by. Without any they are as they came.
	Order []tree.AttrID `json:"order,omitempty"`
	// Keys lists the values of the first of those, if they are few and equal only where they are identical.
	Keys    []types.Value `json:"keys,omitempty"`
	Columns []Column      `json:"columns"`
}

// Column is one column of a copy.
type Column struct {
	ID   tree.AttrID `json:"id"`
	Type types.Type  `json:"type"`
	// Signs, unless it is 0, is the position in the file of the column that says which zeros are negative.
	Signs int `json:"signs,omitempty"`
	// Bounds are kept for integers, dates and timestamps, unless all the values are NULL.
	Bounds *Bounds `json:"bounds,omitempty"`
}

// Bounds are a column's least and greatest values.
type Bounds struct {
	Min     int64 `json:"min"`
	Max     int64 `json:"max"`
	HasNull bool  `json:"has_null,omitempty"`
}

// Copy is a file that holds a range's rows.
type Copy struct {
	store.Range
	note
	path string
	// known is when this process first met it.
	known time.Time

	mu sync.Mutex
	// checked is the file as it was at checkedAt, when its checksum was last found right; or nil.
	checked   os.FileInfo
	checkedAt time.Time
	// lost is set for good once the file is found damaged or is removed.
	lost    bool
	readers int
}

// position gives that of a column, or -1 if it was added after the copy was made.
func (n *note) position(id tree.AttrID) int {
	return slices.IndexFunc(n.Columns, func(c Column) bool { return c.ID == id })
}

// BoundsOf gives a column's bounds, or nil.
func (c *Copy) BoundsOf(id tree.AttrID) *Bounds {
	if at := c.position(id); at >= 0 {
		return c.Columns[at].Bounds
	}
	return nil
}

// Hold keeps the file until Release is called, and reports false instead if it cannot be trusted.
func (c *Copy) Hold() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.sound() {
		return false
	}
	c.readers++
	return true
}

// Release undoes a Hold.
func (c *Copy) Release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readers--
}

// Sound reports whether the file can still be trusted.
func (c *Copy) Sound() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sound()
}

func (c *Copy) sound() bool {
	if c.lost {
		return false
	}
	now, err := os.Stat(c.path)
	switch {
	case err != nil:
		c.lost = true
	case c.checked != nil:
		c.lost = !os.SameFile(now, c.checked) || now.Size() != c.checked.Size() || !now.ModTime().Equal(c.checked.ModTime())
	default:
		sum, err := checksum(c.path)
		c.lost, c.checked, c.checkedAt = err != nil || sum != c.Checksum, now, time.Now()
	}
	return !c.lost
}

// recheckAfter bounds how long damage goes unnoticed that the file system does not know of.
const recheckAfter = time.Hour

// soundOnDisk is Sound, but reads the file again if that was last done long ago.
func (c *Copy) soundOnDisk() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sound() && time.Since(c.checkedAt) > recheckAfter {
		c.checked = nil
	}
	return c.sound()
}

// abandon reports whether the file may be removed, and if so keeps all readers from it.
func (c *Copy) abandon() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lost = c.lost || c.readers == 0
	return c.readers == 0
}

func checksum(path string) (uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return hash.Sum64(), err
}
