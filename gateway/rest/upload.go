package rest

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"tributary/dialect/pgerr"
)

const (
	// uploadInMemory is how much of a body is kept in memory. A longer one goes to a file.
	uploadInMemory = 4 << 20
	maxUpload      = 16 << 30
)

// upload is a body of data, decompressed, that can be read again. It must be closed.
type upload struct {
	memory bytes.Buffer
	// file has no name, so that a crash leaves nothing behind.
	file *os.File
	size int64
	// hash is its MD5, in hexadecimal.
	hash string
}

// receive takes a request's whole body, so that a slow client never holds up an operator.
func (s *Service) receive(w http.ResponseWriter, r *http.Request) (*upload, error) {
	control := http.NewResponseController(w)
	body, err := decompressed(patientReader{r, control}, r.Header.Get("Content-Encoding"))
	if err != nil {
		return nil, err
	}
	u, sum := &upload{}, md5.New()
	u.memory.Grow(int(max(0, min(r.ContentLength, uploadInMemory))) + bytes.MinRead)
	body = io.TeeReader(faultsOfClient{body}, sum)
	if u.size, err = u.memory.ReadFrom(io.LimitReader(body, uploadInMemory)); err == nil && u.size == uploadInMemory {
		err = u.overflow(s.TempDir, body)
	}
	if err != nil {
		u.Close()
		return nil, err
	}
	if r.Context().Err() == nil {
		_ = control.SetReadDeadline(time.Time{})
	}
	u.hash = hex.EncodeToString(sum.Sum(nil))
	return u, nil
}

func (u *upload) overflow(dir string, rest io.Reader) (err error) {
	if u.file, err = os.CreateTemp(dir, "upload"); err == nil {
		err = os.Remove(u.file.Name())
	}
	if err == nil {
		u.size, err = io.Copy(u.file, io.LimitReader(io.MultiReader(&u.memory, rest), maxUpload+1))
		u.memory = bytes.Buffer{}
	}
	if _, ours := errors.AsType[*os.PathError](err); ours {
		return pgerr.New(pgerr.DiskFull, "cannot keep the body: %v", err)
	}
	if u.size > maxUpload {
		return statusError{http.StatusRequestEntityTooLarge, pgerr.New(pgerr.ProgramLimitExceeded, "the body is over %d GiB", maxUpload>>30)}
	}
	return err
}

// Open is an ingest.Body.
func (u *upload) Open() (io.ReadCloser, error) {
	if u.file != nil {
		return io.NopCloser(io.NewSectionReader(u.file, 0, u.size)), nil
	}
	return io.NopCloser(bytes.NewReader(u.memory.Bytes())), nil
}

func (u *upload) Close() {
	if u.file != nil {
		_ = u.file.Close()
	}
}

// decompressed also knows gzip that no header announces, as no JSON begins like it.
func decompressed(body io.Reader, encoding string) (io.Reader, error) {
	buffered := bufio.NewReaderSize(body, 512)
	switch strings.ToLower(strings.TrimSpace(encoding)) {
	case "", "identity":
		start, err := buffered.Peek(2)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, unreadable(err)
		}
		if string(start) != "\x1f\x8b" {
			return buffered, nil
		}
	case "gzip", "x-gzip":
	default:
		return nil, statusError{http.StatusUnsupportedMediaType, pgerr.Unsupported("Content-Encoding %q", encoding).WithHint("Use gzip, or none.")}
	}
	unzipped, err := gzip.NewReader(bufio.NewReaderSize(buffered, 32<<10))
	if err != nil {
		return nil, badRequest("cannot read the body as gzip: %v", err)
	}
	return unzipped, nil
}

// patientReader waits for a body of any length, as long as it keeps coming.
type patientReader struct {
	request *http.Request
	control *http.ResponseController
}

func (p patientReader) Read(into []byte) (int, error) {
	_ = p.control.SetReadDeadline(time.Now().Add(bodyTimeout))
	if err := context.Cause(p.request.Context()); err != nil {
		return 0, pgerr.From(err)
	}
	return p.request.Body.Read(into)
}

// faultsOfClient tells a body that cannot be read from a file that cannot be written.
type faultsOfClient struct{ io.Reader }

func (f faultsOfClient) Read(into []byte) (int, error) {
	n, err := f.Reader.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreadable(err)
	}
	return n, err
}

func unreadable(err error) error {
	if e, ok := errors.AsType[*pgerr.Error](err); ok {
		return e
	}
	return badRequest("cannot read the body: %v", err)
}
