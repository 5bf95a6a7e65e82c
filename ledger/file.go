package ledger

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"tributary/dialect/pgerr"
	"tributary/internal/format"
)

// formatVersion is the file's user_version.
const formatVersion = 1

// file keeps entries in the order in which they were taken, and each chain's head, which shows if its end is lost.
type file struct{ db *sql.DB }

func openFile(path string) (*file, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: "_pragma=busy_timeout(5000)&_pragma=synchronous(FULL)"}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	f := &file{db}
	if err := f.prepare(path); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *file) prepare(path string) error {
	var version int
	if err := f.db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if version != 0 {
		return format.Check(path, version, formatVersion)
	}
	_, err := f.db.Exec(fmt.Sprintf(`
		PRAGMA journal_mode = WAL;
		BEGIN;
		CREATE TABLE entries (position INTEGER PRIMARY KEY, entry TEXT NOT NULL) STRICT;
		CREATE TABLE heads (chain TEXT PRIMARY KEY, sequence INTEGER NOT NULL, hash TEXT NOT NULL) STRICT, WITHOUT ROWID;
		PRAGMA user_version = %d;
		COMMIT`, formatVersion))
	return err
}

// CheckFormat fails only if a later release wrote a ledger's file, or an entry in it.
func CheckFormat(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil
	}
	f, err := openFile(path)
	if err != nil {
		return format.OnlyNewer(err)
	}
	defer func() { _ = f.close() }()
	var newest int
	_ = f.db.QueryRow(`SELECT max(entry ->> 'format') FROM entries WHERE json_valid(entry)`).Scan(&newest) // Open reports damage
	return format.Check("an entry in "+path, newest, entryVersion)
}

// isDamage reports whether SQLite found the file to be no database, or a broken one.
func isDamage(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && (e.Code() == sqlite3.SQLITE_NOTADB || e.Code() == sqlite3.SQLITE_CORRUPT)
}

func (f *file) close() error { return f.db.Close() }

func (f *file) append(records []*record) error {
	tx, err := f.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // SQLite may have done so already
	for i, r := range records {
		if _, err := tx.Exec(`INSERT INTO entries (entry) VALUES (?)`, asJSON(r.Entry)); err != nil {
			return err
		}
		if i+1 < len(records) && records[i+1].Chain == r.Chain {
			continue
		}
		if _, err := tx.Exec(`REPLACE INTO heads VALUES (?, ?, ?)`, r.Chain, r.Sequence, r.hash); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// verified reads every entry, and checks it as one from another node is checked.
func (f *file) verified() (*log, error) {
	entries, err := f.entries()
	if err != nil {
		return nil, err
	}
	stored := new(log)
	records, err := stored.check(entries)
	if err != nil {
		return nil, err
	}
	stored.add(records)
	heads, err := f.heads()
	if err != nil {
		return nil, err
	}
	return stored, stored.reaches(heads)
}

func (f *file) heads() (Heads, error) {
	rows, err := f.db.Query(`SELECT chain, sequence, hash FROM heads`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	heads := Heads{}
	for rows.Next() {
		var chain Chain
		var head Head
		if err := rows.Scan(&chain, &head.Sequence, &head.Hash); err != nil {
			return nil, err
		}
		heads[chain] = head
	}
	return heads, rows.Err()
}

func (f *file) entries() ([]Entry, error) {
	rows, err := f.db.Query(`SELECT position, entry FROM entries ORDER BY position`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var entries []Entry
	for rows.Next() {
		var position int64
		var text []byte
		if err := rows.Scan(&position, &text); err != nil {
			return nil, err
		}
		var e Entry
		if err := json.Unmarshal(text, &e); err != nil {
			return nil, pgerr.New(pgerr.DataCorrupted, "the ledger entry at position %d cannot be read: %v", position, err)
		}
		entries = append(entries, e)
	}
	return entries, rows.Err()
}
