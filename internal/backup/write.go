package backup

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/ledger"
	"tributary/operator"
	"tributary/operator/store"
	"tributary/operator/store/sqlite"
)

// Source is a running node.
type Source struct {
	Node             ledger.Node
	DataDir, TempDir string
	// Operator is nil on a node without that role.
	Operator *operator.Operator
	Now      func() time.Time
}

// tries is how often the stores are held before a node whose tables keep changing is given up.
const tries = 20

// moment holds the node's stores as they were at nearly one time.
type moment struct {
	databases []operator.Saved
	images    map[string]store.Image
}

func (m moment) close() {
	for _, image := range m.images {
		image.Close()
	}
}

// Write streams an archive of the node. The spool and the journals go before the stores, so a request that is
// delivered meanwhile is in one or in both, and its receipt keeps it from being stored twice.
func (s Source) Write(ctx context.Context, to io.Writer) error {
	now := s.Now().UTC()
	w := newWriter(to, now)
	err := addJSON(w, headMember, Contents{Format: version, Node: s.Node.Name, Cluster: s.Node.Cluster, Taken: now})
	if err == nil {
		err = s.writePlain(w)
	}
	if err == nil {
		err = s.writeStores(ctx, w)
	}
	return w.end(err)
}

func (s Source) writePlain(w *writer) error {
	for _, pattern := range plainFiles {
		folder, pattern := filepath.Split(pattern)
		files, err := os.ReadDir(filepath.Join(s.DataDir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, file := range files {
			if matches, _ := filepath.Match(pattern, file.Name()); !matches || !file.Type().IsRegular() {
				continue
			}
			name, add := folder+file.Name(), w.addFile
			if folder == JournalFolder+"/" {
				add = w.addShrinking
			}
			if err := add(name, filepath.Join(s.DataDir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

func (w *writer) addFile(name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return w.add(name, info.Size(), file)
}

// addShrinking copies a journal, which is cut back to its first line once its batch is stored.
func (w *writer) addShrinking(name, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for len(text) > 0 && text[len(text)-1] != '\n' {
		text = text[:len(text)-1]
	}
	return w.addBytes(name, text)
}

func (s Source) writeStores(ctx context.Context, w *writer) error {
	m, err := s.hold(ctx)
	if err != nil {
		return err
	}
	defer m.close()
	staging, err := os.MkdirTemp(s.TempDir, "backup")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }() // the next start empties TempDir
	if err := addJSON(w, databasesMember, m.databases); err != nil {
		return err
	}
	names := make([]string, 0, len(m.images))
	for _, saved := range m.databases {
		names = append(names, saved.File())
	}
	for _, name := range append(names, RejectedFile, LedgerFile) {
		image, staged := m.images[name], filepath.Join(staging, "image")
		if image == nil {
			continue
		}
		if err := image.Save(ctx, staged); err != nil {
			return err
		}
		image.Close()
		if err := errors.Join(w.addFile(name, staged), os.Remove(staged)); err != nil {
			return err
		}
	}
	return nil
}

// hold takes the ledger last, so that it defines all that the databases hold. It begins again if a table
// has come or gone meanwhile, as the ledger would then promise one that the databases lack.
func (s Source) hold(ctx context.Context) (moment, error) {
	for range tries {
		m, before := moment{images: map[string]store.Image{}}, s.holdings()
		err := s.fill(ctx, &m)
		steady := s.holdings() == before && !pgerr.Is(err, pgerr.UndefinedTable)
		if steady && err == nil {
			return m, nil
		}
		if m.close(); steady {
			return moment{}, err
		}
	}
	return moment{}, pgerr.New(pgerr.SerializationFailure, "tables kept being made or dropped as it began: try again")
}

func (s Source) holdings() string {
	if s.Operator == nil {
		return ""
	}
	return s.Operator.Holdings()
}

func (s Source) fill(ctx context.Context, m *moment) error {
	if s.Operator != nil {
		err := s.Operator.Images(ctx, func(saved operator.Saved, image store.Image) {
			if m.databases = append(m.databases, saved); image != nil {
				m.images[saved.File()] = image
			}
		})
		if err != nil {
			return err
		}
		// PostgreSQL's come first, as their images hold locks.
		slices.SortFunc(m.databases, func(a, b operator.Saved) int {
			return cmp.Or(cmp.Compare(a.Store, b.Store), cmp.Compare(a.Name, b.Name))
		})
	}
	for _, name := range []string{RejectedFile, LedgerFile} {
		file := sqlite.File{Path: filepath.Join(s.DataDir, name)}
		if exists, err := file.Exists(ctx, name); name == RejectedFile && !exists && err == nil {
			continue
		}
		image, err := file.Image(ctx)
		if err != nil {
			return err
		}
		m.images[name] = image
	}
	return nil
}
