package operator_test

import (
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/internal/waittest"
	"tributary/operator/remote"
	"tributary/planner/plan"
)

// readAlone counts the rows of a query that is the whole of a conversation.
func (s *site) readAlone(sql string) (int, error) {
	c := s.connect()
	defer c.Close()
	statement, err := c.bind(sql)
	must(s.t, err)
	c.begin()
	result, err := c.Query(s.t.Context(), remote.Query{Tree: statement.(*plan.Select).Query, Last: true})
	if err != nil {
		return 0, err
	}
	all, err := rows.Collect(result)
	return len(all), err
}

func TestAKeptStreamCarriesNothingOver(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		writer := s.connect()
		writer.run("create table t (n int)")
		for want := 1; want <= 3; want++ {
			writer.run("insert into t values (0)")
			if got, err := s.readAlone("select n from t"); err != nil || got != want {
				t.Fatalf("read %d rows, not %d: %v", got, want, err)
			}
			_, err := s.readAlone("select 1 / n from t")
			wantCode(t, err, pgerr.DivisionByZero)
		}
		writer.run("begin", "insert into t values (0)")
		if got, err := s.readAlone("select n from t"); err != nil || got != 3 {
			t.Fatalf("beside a transaction, read %d rows: %v", got, err)
		}
		s.stop()
		s.start()
		waittest.Until(s.t, patience, "a read is answered", func() bool {
			got, err := s.readAlone("select n from t")
			return err == nil && got == 3
		})
	})
}
