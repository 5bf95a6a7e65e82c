// Package runner runs scripts on networks, each in a database of its own. Only PostgreSQL's answers are ever
// written into a script, so no expectation can come from Tributary's own output.
package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tributary/testsql/client"
	"tributary/testsql/network"
	"tributary/testsql/script"
)

// Check runs a script, and fails the test for each record that gives something else than it should.
func Check(t testing.TB, n *network.Network, s *script.Script) {
	t.Helper()
	newSession(t, n).run(s, func(s *script.Script, r *script.Record, got []string) {
		if difference := differ(r, got); difference != "" {
			t.Errorf("%s\n%s", place(s, r), difference)
		}
	})
}

// Rewrite runs a script on PostgreSQL, and saves it with the answers as its expectations.
func Rewrite(t testing.TB, s *script.Script) {
	t.Helper()
	newSession(t, network.Reference.Start(t)).run(s, func(_ *script.Script, r *script.Record, got []string) { r.Want = got })
	if err := os.WriteFile(s.Path, []byte(s.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}

func place(s *script.Script, r *script.Record) string {
	return fmt.Sprintf("%s:%d\n%.200s", s.Path, r.Line, r.SQL)
}

// session is one script's database and connections.
type session struct {
	t        testing.TB
	network  *network.Network
	database string
	conns    map[string]*client.Conn
}

func newSession(t testing.TB, n *network.Network) *session {
	t.Helper()
	return &session{t: t, network: n, database: n.NewDatabase(t), conns: map[string]*client.Conn{}}
}

// run hands answered what each record gave, if it succeeded or failed as its kind says.
func (x *session) run(s *script.Script, answered func(*script.Script, *script.Record, []string)) {
	for _, r := range s.Records {
		if slices.ContainsFunc(r.Only, x.lacks) {
			continue
		}
		if r.Kind == script.Include {
			included, err := script.Read(filepath.Join(filepath.Dir(s.Path), r.Subject))
			if err != nil {
				x.t.Fatal(err)
			}
			x.run(included, answered)
			continue
		}
		switch a := x.ask(r); {
		case (a.Err != nil) == (r.Kind == script.Error):
			answered(s, r, describe(r, a))
		case a.Err == nil:
			x.t.Errorf("%s\nsucceeded with %s, want the error %s", place(s, r), a.Tag, strings.Join(r.Want, ", "))
		case r.Kind == script.Query:
			x.t.Errorf("%s\n%v %s", place(s, r), a.Err, a.Err.Detail)
		default:
			// What follows would fail for want of its effect.
			x.t.Fatalf("%s\n%v %s", place(s, r), a.Err, a.Err.Detail)
		}
	}
}

func (x *session) lacks(trait script.Trait) bool {
	switch {
	case len(x.network.Stores) == 0:
		return true
	case trait == script.Clusters:
		return len(x.network.Clusters) == 0
	}
	return trait == script.Pushdown && x.network.NoPushdown
}

func (x *session) ask(r *script.Record) client.Answer {
	conn := x.conns[r.Connection]
	if conn == nil {
		conn = x.network.Connect(x.t, x.database)
		x.conns[r.Connection] = conn
	}
	sql, input := script.Expand(r.SQL, x.database), make([]string, len(r.Input))
	for i, line := range r.Input {
		input[i] = script.Expand(line, x.database)
	}
	switch {
	case r.Kind == script.Spread:
		data, a := conn.CopyOut("copy (" + sql + ") to stdout")
		if a.Err != nil {
			return a
		}
		return x.network.Spread(x.t, x.database, r.Subject, data)
	case r.CopyIn:
		return conn.CopyIn(sql, strings.Join(append(input, ""), "\n"))
	case r.CopyOut:
		data, a := conn.CopyOut(sql)
		for line := range strings.Lines(data) {
			a.Rows = append(a.Rows, []string{client.Quote(strings.TrimSuffix(line, "\n"))})
		}
		return a
	case len(input) > 0 || x.network.Binary && !r.Simple:
		return conn.Extended(sql, input, x.network.Binary && !r.Simple)
	}
	return conn.Simple(sql)
}
