// Package waittest lets a test wait for a condition, and never for longer than a limit.
package waittest

import (
	"errors"
	"testing"
	"time"
)

// Until ends the test unless holds comes to be true.
func Until(t testing.TB, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	Succeeds(t, limit, what, func() error {
		if !holds() {
			return errNever
		}
		return nil
	})
}

var errNever = errors.New("it never happened")

// Succeeds repeats an attempt until it gives no error, and ends the test with the last one if it never does.
func Succeeds(t testing.TB, limit time.Duration, what string, attempt func() error) {
	t.Helper()
	const longestPause = 10 * time.Millisecond
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := attempt()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s: gave up waiting after %v: %v", what, limit, err)
		}
		time.Sleep(pause)
	}
}
