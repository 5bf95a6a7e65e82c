package publisher

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/record"
	"tributary/internal/format"
)

// An entry's file is a line with the format, a checksum of all after that line and the
// count of records; a line with the request; and the body as it came.
const (
	version    = 1
	formatWord = "tributary spool %d"
	firstLine  = formatWord + " %08x %019d\n"
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = pgerr.New(pgerr.DataCorrupted, "a file in the spool is damaged")
)

// entry is a request in the spool.
type entry struct {
	ingest.Request
	path string
	// number orders the entries.
	number  int64
	records int64
	// size is what it counts towards the limit.
	size int64
	sum  uint32
	// summed and bodyAt are where in the file the checksum's bytes and the body begin.
	summed, bodyAt int64
}

// numbered gives the entry its place. That is also the sequence of a receipt which has none.
func (e *entry) numbered(number int64) {
	if e.number = number; e.Receipt.Sequence == 0 {
		e.Receipt.Sequence = number
	}
}

// repeated is the result of a request whose receipt is not above e's.
func (e *entry) repeated(receipt ingest.Receipt) ingest.Result {
	result := ingest.Result{Repeated: true, Note: e.Receipt.Note}
	if receipt.Sequence == e.Receipt.Sequence {
		result.Spooled = e.records
	}
	return result
}

// write fills the file through out, and syncs it. It fails for a body that no cluster could read.
func (e *entry) write(file *os.File, out io.Writer, from ingest.Body) error {
	request, err := json.Marshal(e.Request)
	if err != nil {
		return err
	}
	body, err := from()
	if err != nil {
		return err
	}
	defer body.Close()
	first := func() []byte { return fmt.Appendf(nil, firstLine, version, e.sum, e.records) }
	e.summed = int64(len(first()))
	e.bodyAt = e.summed + int64(len(request)) + 1
	if _, err := out.Write(first()); err != nil {
		return err
	}
	sum := crc32.New(castagnoli)
	out = io.MultiWriter(out, sum)
	if _, err := out.Write(append(request, '\n')); err != nil {
		return err
	}
	err = record.Each(io.TeeReader(body, out), func(*record.Record) error {
		e.records++
		return nil
	})
	if err != nil {
		return err
	}
	e.sum = sum.Sum32()
	if _, err := file.WriteAt(first(), 0); err != nil {
		return diskError(err)
	}
	return diskError(file.Sync())
}

// readHead reads the two lines before the body.
func (e *entry) readHead() error {
	file, err := os.Open(e.path)
	if err != nil {
		return diskError(err)
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	first, _ := lines.ReadString('\n')
	request, err := lines.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return diskError(err)
	}
	found := 0
	_, malformed := fmt.Sscanf(first, firstLine, &found, &e.sum, &e.records)
	if err := format.Check(e.path, found, version); err != nil {
		return err
	}
	if err != nil || malformed != nil || json.Unmarshal(request, &e.Request) != nil {
		return errDamaged
	}
	e.summed, e.bodyAt = int64(len(first)), int64(len(first)+len(request))
	return nil
}

// CheckFormat fails only if a later release wrote an entry's file.
func CheckFormat(path string) error { return format.OnlyNewer((&entry{path: path}).readHead()) }

func (e *entry) verify() error {
	file, err := e.openAt(e.summed)
	if errors.Is(err, fs.ErrNotExist) {
		return pgerr.New(pgerr.DataCorrupted, "%s has been removed from the spool", e.path)
	} else if err != nil {
		return diskError(err)
	}
	defer file.Close()
	sum := crc32.New(castagnoli)
	if _, err := io.Copy(sum, file); err != nil {
		return diskError(err)
	}
	if sum.Sum32() != e.sum {
		return errDamaged
	}
	return nil
}

func (e *entry) body() (io.ReadCloser, error) {
	file, err := e.openAt(e.bodyAt)
	return file, diskError(err)
}

func (e *entry) openAt(offset int64) (io.ReadCloser, error) {
	file, err := os.Open(e.path)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
