package computed

import (
	"context"
	"slices"
	"sync"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/internal/spool"
	"tributary/ledger"
)

// The bounds of what system_query keeps. The oldest results make room.
const (
	mostResults = 100
	mostBytes   = 1 << 30
)

// Results is the tables of the database system_query. They lie in temporary files, and do not outlast the process.
type Results struct {
	registry *Registry
	dir      string
	most     int
	bytes    int64

	mu sync.Mutex
	// kept has the oldest first.
	kept []*result
}

type result struct {
	table *Table
	rows  *spool.Spool
	owner access.User
	// holders counts the readers, and Results itself while it lists the result.
	holders int
}

// NewResults keeps results in dir, and lists them in a registry.
func NewResults(registry *Registry, dir string) *Results {
	return &Results{registry: registry, dir: dir, most: mostResults, bytes: mostBytes}
}

// Keep reads and closes source, and makes its rows the table of that name, in place of any other. If it fails, nothing has changed.
// Only the asker and administrators may read it, or replace it.
func (r *Results) Keep(by Asker, name string, columns []types.Field, source rows.Reader) error {
	defer source.Close()
	if err := checkResult(name, columns); err != nil {
		return err
	}
	made := &result{rows: spool.OnDisk(r.dir), owner: by.User, holders: 1}
	made.table = &Table{Database: ledger.ResultDatabase, Name: name, Columns: slices.Clone(columns), Public: true,
		Rows: func(_ context.Context, q Request) (rows.Reader, error) { return r.open(q.Asker, made) }}
	err := rows.Each(source, func(chunk []rows.Row) error {
		if err := made.rows.Append(chunk); err != nil || made.rows.FileSize() <= r.bytes {
			return err
		}
		return pgerr.New(pgerr.ProgramLimitExceeded, "the result is too large to keep: %s holds %d bytes", ledger.ResultDatabase, r.bytes)
	})
	if err == nil {
		err = r.list(by, made)
	}
	if err != nil {
		made.rows.Close()
	}
	return err
}

func checkResult(name string, columns []types.Field) error {
	if name == "" || len(name) > identifier.MaxBytes {
		return pgerr.New(pgerr.InvalidName, "the name of a kept result must have from 1 to %d bytes", identifier.MaxBytes)
	}
	for i, c := range columns {
		if slices.ContainsFunc(columns[:i], func(earlier types.Field) bool { return earlier.Name == c.Name }) {
			return pgerr.New(pgerr.DuplicateColumn, "column %q specified more than once", c.Name).WithHint("Name the result's columns with AS.")
		}
	}
	return nil
}

// list adds a result, and forgets the one that it replaces and those that there is no room for.
func (r *Results) list(by Asker, made *result) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, old := range r.kept {
		if old.table.Name == made.table.Name && !by.Sees(old.owner) {
			return old.refusal()
		}
	}
	r.registry.Add(made.table)
	staying, bytes := []*result{made}, made.rows.FileSize()
	for _, old := range slices.Backward(r.kept) {
		if old.table.Name != made.table.Name {
			if bytes += old.rows.FileSize(); bytes <= r.bytes && len(staying) < r.most {
				staying = append(staying, old)
				continue
			}
			r.registry.replace(old.table)
		}
		old.release()
	}
	slices.Reverse(staying)
	r.kept = staying
	return nil
}

func (r *Results) open(by Asker, kept *result) (rows.Reader, error) {
	if !by.Sees(kept.owner) {
		return nil, kept.refusal()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if kept.holders == 0 {
		return nil, pgerr.New(pgerr.SerializationFailure, "the result %q was replaced or forgotten as the statement began", kept.table.Name)
	}
	reader, err := kept.rows.Open()
	if err != nil {
		return nil, err
	}
	kept.holders++
	return rows.Func(reader.Next, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		kept.release()
	}), nil
}

func (k *result) refusal() error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for table %s", k.table.Name).WithDetail("It is a result that another user has kept.")
}

func (k *result) release() {
	if k.holders--; k.holders == 0 {
		k.rows.Close()
	}
}

// Close forgets every result.
func (r *Results) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, old := range r.kept {
		r.registry.replace(old.table)
		old.release()
	}
	r.kept = nil
}
