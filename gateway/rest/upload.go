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
	"sync/atomic"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
)

// A body waits in a file if it is longer than uploadInMemory, or than smallUpload while those of others fill uploadsInMemory.
const smallUpload, uploadInMemory, uploadsInMemory = 32 << 10, 4 << 20, 32 << 20

// uploading is the bytes of memory that the process's longer bodies have been granted.
var uploading atomic.Int64

// upload is a body of data, decompressed, that can be read again. It must be closed.
type upload struct {
	memory bytes.Buffer
	// file has no name, so that a crash leaves nothing behind.
	file    *os.File
	size    int64
	granted int64
	// hash is its MD5, in hexadecimal.
	hash string
}

// receive takes a request's whole body, so that a slow client never holds up an operator.
func (s *Service) receive(w http.ResponseWriter, r *http.Request, most int64) (*upload, error) {
	control := http.NewResponseController(w)
	body, err := decompressed(patientReader{r, control}, r.Header.Get("Content-Encoding"))
	if err != nil {
		return nil, err
	}
	u, sum := &upload{}, md5.New()
	kept := u.grant(r.ContentLength)
	u.memory.Grow(int(max(0, min(r.ContentLength, kept))) + bytes.MinRead)
	body = io.TeeReader(faultsOfClient{body}, sum)
	if u.size, err = u.memory.ReadFrom(io.LimitReader(body, kept)); err == nil && u.size == kept {
		err = u.overflow(s.TempDir, body, most)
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

// grant says how much of a body may stay in memory. Its length is only a hint, as it may be compressed or unknown.
func (u *upload) grant(length int64) int64 {
	wanted := int64(uploadInMemory)
	if length >= 0 {
		wanted = min(wanted, 16*min(length, wanted))
	}
	if wanted <= smallUpload {
		return smallUpload
	}
	if uploading.Add(wanted) > uploadsInMemory {
		uploading.Add(-wanted)
		return smallUpload
	}
	u.granted = wanted
	return wanted
}

func (u *upload) overflow(dir string, rest io.Reader, most int64) (err error) {
	if u.file, err = os.CreateTemp(dir, "upload"); err == nil {
		err = os.Remove(u.file.Name())
	}
	if err == nil {
		u.size, err = io.Copy(u.file, io.LimitReader(io.MultiReader(&u.memory, rest), most+1))
		u.memory = bytes.Buffer{}
	}
	if _, ours := errors.AsType[*os.PathError](err); ours {
		return pgerr.New(pgerr.DiskFull, "cannot keep the body: %v", err)
	}
	if u.size > most {
		return statusError{http.StatusRequestEntityTooLarge, pgerr.New(pgerr.ProgramLimitExceeded, "the body is over %d bytes", most).WithHint("Send it in parts.")}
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
	uploading.Add(-u.granted)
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
	_ = p.control.SetReadDeadline(time.Now().Add(ceiling.Stall))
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
