package source

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// content is bytes that can be read again. What is appended to the file after it is opened is no part of them.
type content struct {
	file *os.File
	size int64
}

func openContent(path string, stdin io.Reader) (*content, error) {
	if path == "-" {
		return spool(stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return &content{file, info.Size()}, nil
	}
	defer file.Close()
	return spool(file)
}

// spool copies a stream to a file that has no name, so that nothing is left however the process ends.
func spool(r io.Reader) (*content, error) {
	file, err := os.CreateTemp("", "tributary-load-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	size, err := io.Copy(file, r)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &content{file, size}, nil
}

func (c *content) reader() *io.SectionReader { return io.NewSectionReader(c.file, 0, c.size) }

func (c *content) startsWith(prefixes ...string) bool {
	start := make([]byte, 8)
	n, _ := c.file.ReadAt(start, 0)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(string(start[:n]), prefix) })
}

func (c *content) unzip() error {
	var plain *content
	zipped, err := gzip.NewReader(c.reader())
	if err == nil {
		plain, err = spool(zipped)
	}
	if err != nil {
		return fmt.Errorf("cannot unpack the gzip file: %w", err)
	}
	_ = c.file.Close()
	*c = *plain
	return nil
}

var errTooLong = fmt.Errorf("a record is longer than %d MB: is a quote left open?", maxRecord>>20)

// rationed fails once too much has been read since used was last cleared.
type rationed struct {
	io.Reader
	used int
}

func (r *rationed) Read(p []byte) (int, error) {
	if r.used > maxRecord {
		return 0, errTooLong
	}
	n, err := r.Reader.Read(p)
	r.used += n
	return n, err
}
