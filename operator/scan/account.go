package scan

import (
	"sync"

	"tributary/dialect/rows"
	"tributary/planner/plan"
)

// Account gathers what queries did. The engine's goroutines add to it.
type Account struct {
	// Detailed asks also for what costs time to find out.
	Detailed bool

	mu        sync.Mutex
	reads     []*plan.ReadReport
	engineSQL string
}

// Fill puts the account in a report.
func (a *Account) Fill(report *plan.Report) {
	a.mu.Lock()
	defer a.mu.Unlock()
	report.EngineSQL = a.engineSQL
	for _, read := range a.reads {
		report.Reads = append(report.Reads, *read)
	}
}

// Reset forgets an attempt that came to nothing.
func (a *Account) Reset() { a.note(func() { a.reads, a.engineSQL = nil, "" }) }

func (a *Account) note(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

// watch accounts for the reading of one segment.
func (a *Account) watch(report *plan.ReadReport, segment, sql string, reader rows.Reader) rows.Reader {
	a.note(func() {
		if report.SQL == "" {
			report.SQL = sql
		}
		report.Read(segment)
	})
	return rows.Map(reader, func(chunk []rows.Row) ([]rows.Row, error) {
		a.note(func() { report.Rows += int64(len(chunk)) })
		return chunk, nil
	})
}
