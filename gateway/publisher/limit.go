package publisher

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"tributary/dialect/pgerr"
)

// block is what a file is taken to grow by, so that the limit also bounds how many there are.
const block = 4 << 10

func inBlocks(size int64) int64 { return (size + block - 1) / block * block }

// sizeOf is zero for a file that has just gone.
func sizeOf(file fs.DirEntry) int64 {
	info, err := file.Info()
	if err != nil {
		return 0
	}
	return inBlocks(info.Size())
}

// metered writes an entry's file, taking room in the spool as it goes.
type metered struct {
	folder      *folder
	entry       *entry
	file        *os.File
	written     int64
	beyondLimit bool
}

func (m *metered) Write(data []byte) (int, error) {
	m.written += int64(len(data))
	more := inBlocks(m.written) - m.entry.size
	if !m.folder.take(more, m.beyondLimit) {
		return 0, pgerr.New(pgerr.DiskFull, "the request must wait for cluster %q, and the publisher's spool of %s has no room for it",
			m.entry.Cluster, humanize.IBytes(uint64(m.folder.limit))).
			WithHint("Send it again when the cluster is back, or raise --spool-limit.")
	}
	m.entry.size += more
	n, err := m.file.Write(data)
	return n, diskError(err)
}

func (f *folder) take(bytes int64, beyondLimit bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	fits := func() bool { return bytes == 0 || beyondLimit || f.used+f.aside+bytes <= f.limit }
	if !fits() && f.aside > 0 {
		f.measureAside()
	}
	if !fits() {
		return false
	}
	f.used += bytes
	return true
}

// measureAside counts the undelivered files anew, as it is for people to remove them. The caller holds the lock.
func (f *folder) measureAside() (count int) {
	files, _ := os.ReadDir(filepath.Join(f.dir, asideFolder))
	f.aside = 0
	for _, file := range files {
		f.aside += sizeOf(file)
	}
	return len(files)
}
