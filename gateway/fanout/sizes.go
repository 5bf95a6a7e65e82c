package fanout

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"

	"tributary/dialect/builtin"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/split"
)

const (
	// longestCount is how long a table may take to count before it is taken to be large.
	longestCount = time.Second
	// A count is kept this many times as long as it took, which bounds the share of time spent counting.
	keptFor = 200
)

// sizes remembers how many rows tables have. A stale or wrong size costs only speed.
type sizes struct {
	mu    sync.Mutex
	known map[counted]size
}

// counted is a table on the clusters that a statement reaches.
type counted struct {
	table    tree.Generation
	clusters string
}

type size struct {
	rows  int64
	until time.Time
}

// Rows estimates a table's size across the clusters that the statement reaches.
func (s *Statement) Rows(t *tree.TableRef) int64 {
	cache, began := &s.Transaction.network.sizes, time.Now()
	hosts, _ := s.Hosts(t) // planning meets the same error
	key := counted{t.Generation, strings.Join(hosts, "\x00")}
	cache.mu.Lock()
	known := cache.known[key]
	cache.mu.Unlock()
	if began.Before(known.until) {
		return known.rows
	}
	known.rows = s.count(t)
	known.until = time.Now().Add(keptFor * time.Since(began))
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.known == nil {
		cache.known = map[counted]size{}
	}
	maps.DeleteFunc(cache.known, func(_ counted, old size) bool { return began.After(old.until) })
	cache.known[key] = known
	return known.rows
}

// count runs outside the statement's transaction, so that giving up on it ends nothing else.
func (s *Statement) count(t *tree.TableRef) int64 {
	env := *s.Env
	var cancel context.CancelFunc
	env.Context, cancel = context.WithTimeout(env.Context, longestCount)
	defer cancel()
	alone := &Statement{Transaction: s.Transaction.network.Begin(nil), Env: &env, View: s.View, Within: s.Within, leftOut: s.leftOut}
	call := tree.GroupCall{Column: tree.Column{ID: 1, Type: types.Int8}, Func: builtin.Fitting("count", nil).Signature()}
	query := (&tree.Rel{Op: tree.Scan, Table: t}).Grouped(nil, []tree.GroupCall{call})
	p, err := split.Query(query, split.Context{Network: alone, Env: &env, Pushdown: true})
	if err != nil {
		return split.ManyRows
	}
	reader, err := alone.Query(p)
	if err != nil {
		return split.ManyRows
	}
	all, err := rows.Collect(reader)
	if err != nil {
		return split.ManyRows
	}
	return all[0][0].Int()
}
