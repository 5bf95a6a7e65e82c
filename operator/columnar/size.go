package columnar

import (
	"os"
	"path/filepath"

	"tributary/operator/database"
)

// BytesOf is the space that a segment's copies take.
func (c *Copies) BytesOf(s *database.Snapshot, segment database.Segment) (total int64, err error) {
	copies, _, err := c.listed(s, segment)
	for _, each := range copies {
		total += fileSize(each.path)
	}
	return total, err
}

// Bytes is the space that all the database's copies take.
func (c *Copies) Bytes() (total int64) {
	files, _ := os.ReadDir(c.Folder) // there is none before the first copy
	for _, file := range files {
		total += fileSize(filepath.Join(c.Folder, file.Name()))
	}
	return total
}

// fileSize is 0 for a file that has just been removed.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
