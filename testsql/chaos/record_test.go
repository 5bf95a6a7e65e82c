package chaos

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tributary/testsql/chaos/history"
)

// record is the history as the clients write it.
type record struct {
	clock, sessions atomic.Int64

	mu sync.Mutex
	history.History
	// targets has the acknowledged inserts of each cluster that may be updated and deleted.
	targets map[string][]history.Effect
	// failures are by SQLSTATE.
	failures map[string]failure
}

type failure struct {
	count int
	last  error
}

func newRecord() *record {
	return &record{targets: map[string][]history.Effect{}, failures: map[string]failure{}}
}

func (r *record) now() int64 { return r.clock.Add(1) }

// begin gives a write its ID and its start.
func (r *record) begin(w history.Write) *history.Write {
	r.mu.Lock()
	defer r.mu.Unlock()
	w.ID, w.Start = len(r.Writes), r.now()
	r.Writes = append(r.Writes, w)
	return &w
}

func (r *record) finish(w *history.Write, offerRows bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	w.End = r.now()
	r.Writes[w.ID] = *w
	for _, e := range w.Effects {
		if offerRows && w.Outcome == history.Acknowledged && e.Action == history.Insert {
			r.targets[w.Cluster] = append(r.targets[w.Cluster], e)
		}
	}
}

// recentTargets are few, so that clients often choose the same.
func (r *record) recentTargets(cluster string) []history.Effect {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := r.targets[cluster]
	return slices.Clone(all[max(0, len(all)-30):])
}

func (r *record) writeCount() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.Writes)
}

func (r *record) read(read history.Read) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Reads = append(r.Reads, read)
}

func (r *record) failed(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := sqlState(err)
	r.failures[state] = failure{r.failures[state].count + 1, err}
}

// summarize logs the counts, and fails the test for an error that no fault or collision explains.
func (r *record) summarize(t *testing.T) {
	outcomes := map[history.Outcome]int{}
	for _, w := range r.Writes {
		outcomes[w.Outcome]++
	}
	t.Logf("writes: %v; answers: %d", outcomes, len(r.Reads))
	explained := []string{noReply, "08", "57P0", "40001", "23505"}
	for _, state := range slices.Sorted(maps.Keys(r.failures)) {
		report := t.Errorf
		if slices.ContainsFunc(explained, func(prefix string) bool { return strings.HasPrefix(state, prefix) }) {
			report = t.Logf
		}
		report("%d times %s, such as: %.300v", r.failures[state].count, state, r.failures[state].last)
	}
}
