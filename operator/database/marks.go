package database

import (
	"os"

	"tributary/dialect/pgerr"
)

// So many pages of marks stay in memory, which covers 134 million rows.
const markPageBytes, markPagesHeld = 4096, 4096

// marks is a set of identities, as a bit for each. Pages beyond those held lie in a temporary file without a name.
// After a failure, which err keeps, its answers mean nothing.
type marks struct {
	dir  string
	most int
	// held and places are by the number of the page. A place is an offset in the file.
	held   map[int64]*[markPageBytes]byte
	places map[int64]int64
	file   *os.File
	err    error
}

func newMarks(dir string) *marks {
	return &marks{dir: dir, most: markPagesHeld, held: map[int64]*[markPageBytes]byte{}, places: map[int64]int64{}}
}

func (m *marks) add(id int64) { m.page(id)[id/8%markPageBytes] |= 1 << (id % 8) }

func (m *marks) has(id int64) bool {
	number := id / (8 * markPageBytes)
	if m.held[number] == nil {
		if _, written := m.places[number]; !written {
			return false
		}
	}
	return m.page(id)[id/8%markPageBytes]&(1<<(id%8)) != 0
}

func (m *marks) page(id int64) *[markPageBytes]byte {
	number := id / (8 * markPageBytes)
	if page := m.held[number]; page != nil {
		return page
	}
	for victim, page := range m.held {
		if len(m.held) < m.most {
			break
		}
		m.fail(m.write(victim, page))
		delete(m.held, victim)
	}
	page := new([markPageBytes]byte)
	if place, written := m.places[number]; written {
		_, err := m.file.ReadAt(page[:], place)
		m.fail(err)
	}
	m.held[number] = page
	return page
}

func (m *marks) write(number int64, page *[markPageBytes]byte) (err error) {
	if m.file == nil {
		if m.file, err = os.CreateTemp(m.dir, "marks"); err != nil {
			return err
		}
		if err := os.Remove(m.file.Name()); err != nil {
			return err
		}
	}
	if _, written := m.places[number]; !written {
		m.places[number] = int64(len(m.places)) * markPageBytes
	}
	_, err = m.file.WriteAt(page[:], m.places[number])
	return err
}

func (m *marks) fail(err error) {
	if err != nil && m.err == nil {
		m.err = pgerr.New(pgerr.IOError, "could not use a temporary file: %v", err)
	}
}

func (m *marks) close() {
	if m.file != nil {
		_ = m.file.Close() // it has no name, and nothing in it is needed
	}
}
