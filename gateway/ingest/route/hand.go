package route

import (
	"bytes"
	"io"
	"os"
	"strings"

	"tributary/dialect/pgerr"
)

// handMemory is how much of a hand is kept in memory.
const handMemory = 1 << 20

// hand is the records dealt to one cluster, as the elements of a JSON array. Beyond
// handMemory they go to a file that has no name, so that a crash leaves nothing behind.
type hand struct {
	dir     string
	records int64
	file    *os.File
	filed   int64
	tail    []byte
}

func (h *hand) add(text string) error {
	if h.records++; h.records > 1 {
		h.tail = append(h.tail, ",\n"...)
	}
	if h.tail = append(h.tail, text...); len(h.tail) < handMemory {
		return nil
	}
	if err := h.flush(); err != nil {
		return pgerr.New(pgerr.IOError, "could not write a temporary file: %v", err)
	}
	return nil
}

func (h *hand) flush() (err error) {
	if h.file == nil {
		if h.file, err = os.CreateTemp(h.dir, "part-"); err != nil {
			return err
		}
		if err := os.Remove(h.file.Name()); err != nil {
			return err
		}
	}
	_, err = h.file.Write(h.tail)
	h.filed, h.tail = h.filed+int64(len(h.tail)), h.tail[:0]
	return err
}

func (h *hand) open() (io.ReadCloser, error) {
	return io.NopCloser(io.MultiReader(strings.NewReader("["), io.NewSectionReader(h.file, 0, h.filed), bytes.NewReader(h.tail), strings.NewReader("]"))), nil
}

func (h *hand) close() {
	if h.file != nil {
		_ = h.file.Close()
	}
}
