package generate

import (
	"fmt"
	"testing"

	"tributary/testsql/client"
	"tributary/testsql/network"
)

// server is one side's copy of a world.
type server struct {
	conn     *client.Conn
	network  *network.Network
	database string
	settings string
}

// install makes the world in a new database.
func install(t *testing.T, w *world, n *network.Network) *server {
	database := n.NewDatabase(t)
	s := &server{conn: n.Connect(t, database), network: n, database: database}
	s.must(w.definition(database, n.Clusters))
	return s
}

// remove drops the database, as a long run makes hundreds.
func (s *server) remove(t *testing.T) {
	s.conn.Close()
	s.network.Connect(t, "postgres").Must("drop database " + s.database)
}

func (s *server) must(statements []string) {
	for _, sql := range statements {
		s.conn.Must(sql)
	}
}

// answer runs a statement. After a write it also reads the table, and then restores it.
func (s *server) answer(st statement) (a, contents client.Answer) {
	if s.settings != st.settings {
		s.settings = st.settings
		s.conn.Must(st.settings)
	}
	a = s.conn.Simple(st.sql.String())
	if t := st.target; t != nil {
		contents = s.conn.Must("select * from " + t.name)
		s.must(append([]string{"delete from " + t.name}, t.inserts(s.network.Clusters)...))
	}
	return a, contents
}

// trial is a world on both sides.
type trial struct{ ours, theirs *server }

type outcome struct {
	verdict   Verdict
	got, want client.Answer
}

func (x trial) try(st statement) outcome {
	got, ours := x.ours.answer(st)
	want, theirs := x.theirs.answer(st)
	o := outcome{judge(got, want, st.ordered), got, want}
	// PostgreSQL gives a CASE the modifier of its one possible branch, though only once it has planned it.
	if o.verdict == WrongColumns {
		want.Columns = x.theirs.conn.Describe(st.sql.String()).Columns
		o.verdict = judge(got, want, st.ordered)
	}
	if st.target != nil && o.verdict.Agrees() && got.Err == nil && !judge(ours, theirs, false).Agrees() {
		return outcome{WrongRows, ours, theirs}
	}
	return o
}

// like reports whether two outcomes look like the same trouble.
func (o outcome) like(other outcome) bool {
	sameError := func(a, b client.Answer) bool {
		return a.Err == nil && b.Err == nil || a.Err != nil && failsWith(b, a.Err.Code)
	}
	return o.verdict == other.verdict && sameError(o.got, other.got) && sameError(o.want, other.want)
}

// mostReductions bounds the statements that are tried in reducing one.
const mostReductions = 400

// explain describes an outcome by the simplest form of its statement that still has it.
func (x trial) explain(st statement, o outcome) string {
	tries := 0
	holds := func() bool {
		if tries++; tries > mostReductions {
			return false
		}
		simpler := x.try(st)
		if !simpler.like(o) {
			return false
		}
		o = simpler
		return true
	}
	for changed := true; changed; {
		changed = st.sql.reduce(holds)
	}
	return fmt.Sprintf("%s;\n%s;\n%s", st.settings, st.sql, contrast(o.got, o.want))
}
