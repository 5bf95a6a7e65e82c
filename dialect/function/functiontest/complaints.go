package functiontest

import (
	"fmt"
	"strings"
	"testing"
)

// maxComplaints bounds the failures that are shown for one entry.
const maxComplaints = 8

// Complaints fails a test, and ends it once it has shown enough to go on.
type Complaints struct {
	T     testing.TB
	count int
}

// Add reports one failure.
func (c *Complaints) Add(format string, args ...any) {
	c.T.Helper()
	c.T.Errorf(format, args...)
	if c.count++; c.count == maxComplaints {
		c.T.FailNow()
	}
}

// Recorder keeps failures instead of failing, to show that a check notices a fault.
type Recorder struct {
	testing.TB
	log strings.Builder
}

// Errorf records a failure.
func (r *Recorder) Errorf(format string, args ...any) { fmt.Fprintf(&r.log, format+"\n", args...) }

// Fatalf records a failure, and returns.
func (r *Recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...) }

// FailNow lets the check go on.
func (r *Recorder) FailNow() {}

// Expect fails the real test unless a failure had this text or, for "", there was none.
func (r *Recorder) Expect(text string) {
	r.Helper()
	if got := r.log.String(); !strings.Contains(got, text) || text == "" && got != "" {
		r.TB.Errorf("the report should have %q, and is:\n%s", text, got)
	}
}
