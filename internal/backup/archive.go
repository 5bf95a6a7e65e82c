// Package backup copies a running node into one archive, and makes a node's folder from that.
//
// An archive is a tar file in gzip. Its first member gives the format, and its last the SHA-256 of
// every other, as sha256sum prints them. A node that fails midway ends with its error in place of that.
package backup

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"tributary/internal/format"
	"tributary/operator"
)

// version rises with that of anything in an archive.
const version = 1

// The members that are not files of a node.
const (
	headMember      = "backup.json"
	databasesMember = "backup-databases.json"
	sumsMember      = "SHA256SUMS"
	failureMember   = "FAILED"
)

// maxListBytes bounds a member that is read into memory.
const maxListBytes = 16 << 20

// Contents describes an archive. Its JSON form is the first member.
type Contents struct {
	Format  int       `json:"format"`
	Node    string    `json:"node"`
	Cluster string    `json:"cluster,omitempty"`
	Taken   time.Time `json:"taken"`
	// Databases has a member of its own.
	Databases []operator.Saved `json:"-"`
}

type writer struct {
	zipped *gzip.Writer
	tar    *tar.Writer
	time   time.Time
	sums   bytes.Buffer
}

func newWriter(to io.Writer, now time.Time) *writer {
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // the level is valid
	return &writer{zipped: zipped, tar: tar.NewWriter(zipped), time: now}
}

func (w *writer) add(name string, size int64, from io.Reader) error {
	if err := w.tar.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: w.time}); err != nil {
		return err
	}
	sum := sha256.New()
	_, err := io.CopyN(io.MultiWriter(w.tar, sum), from, size)
	fmt.Fprintf(&w.sums, "%x  %s\n", sum.Sum(nil), name)
	return err
}

func (w *writer) addBytes(name string, text []byte) error {
	return w.add(name, int64(len(text)), bytes.NewReader(text))
}

func addJSON[T any](w *writer, name string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.addBytes(name, text)
}

// end writes the last member, and gives the failure, if there was one.
func (w *writer) end(failure error) error {
	if failure != nil {
		// It is the failure that matters, and a reader that misses it finds the archive cut short.
		_, _ = w.addBytes(failureMember, []byte(failure.Error())), w.zipped.Flush()
		return failure
	}
	return errors.Join(w.addBytes(sumsMember, bytes.Clone(w.sums.Bytes())), w.tar.Close(), w.zipped.Close())
}

func damaged(why string, args ...any) error {
	return fmt.Errorf("the backup is damaged, cut short or no backup: "+why, args...)
}

// read passes each of the node's files to take. They can be trusted only once it has returned no error.
func read(from io.Reader, take func(name string, content io.Reader) error) (c Contents, _ error) {
	zipped, err := gzip.NewReader(from)
	if err != nil {
		return c, damaged("%v", err)
	}
	members, sums, seen := tar.NewReader(zipped), sha256.New(), map[string]bool{}
	for {
		m, err := members.Next()
		if err != nil {
			return c, damaged("%v", err)
		}
		sum := sha256.New()
		content := io.TeeReader(members, sum)
		switch {
		case (m.Name == headMember) != (len(seen) == 0), seen[m.Name]:
			err = damaged("%q is out of place", m.Name)
		case m.Typeflag != tar.TypeReg || !fs.ValidPath(m.Name):
			err = damaged("%q is not a plain file within the node's folder", m.Name)
		case m.Name == headMember:
			if err = decode(content, &c); err == nil && c.Format < 1 {
				err = damaged("%s gives no format", headMember)
			}
			err = cmp.Or(format.Check("the backup", c.Format, version), err)
		case m.Name == databasesMember:
			err = decode(content, &c.Databases)
		case m.Name == failureMember:
			text, _ := io.ReadAll(io.LimitReader(content, maxListBytes))
			err = fmt.Errorf("node %q could not finish the backup: %s", c.Node, text)
		case m.Name == sumsMember:
			// Reading to the end checks gzip's own sum.
			if _, err := io.Copy(io.Discard, io.MultiReader(content, zipped)); err != nil || !bytes.Equal(sum.Sum(nil), sums.Sum(nil)) {
				return c, damaged("its checksums do not match")
			}
			return c, complete(c, seen)
		case !belongs(m.Name, c.Databases):
			err = damaged("%q is none of a node's files", m.Name)
		default:
			err = take(m.Name, content)
		}
		if err != nil {
			return c, err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return c, damaged("%v", err)
		}
		seen[m.Name] = true
		_, _ = fmt.Fprintf(sums, "%x  %s\n", sum.Sum(nil), m.Name)
	}
}

func decode[T any](from io.Reader, into *T) error {
	if err := json.NewDecoder(io.LimitReader(from, maxListBytes)).Decode(into); err != nil {
		return damaged("%v", err)
	}
	return nil
}

// verify reads a whole archive, and keeps none of its files.
func verify(from io.Reader) (Contents, error) {
	return read(from, func(string, io.Reader) error { return nil })
}
