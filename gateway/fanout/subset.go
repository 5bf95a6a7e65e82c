package fanout

import (
	"context"
	"slices"
	"sync"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

// Subset plans a read without the clusters that do not answer, within patience if that is positive. They are
// left out before anything runs, and so of the whole statement; one that falls silent later fails it. The warning
// names them, and is nil if there are none. A cluster that the transaction has written to is never left out.
func (s *Statement) Subset(patience time.Duration, split func() (*plan.Plan, error)) (p *plan.Plan, warning *pgerr.Error, err error) {
	tried := s.Transaction.Clusters()
	for {
		if p, err = split(); err != nil {
			return nil, nil, err
		}
		untried := slices.DeleteFunc(p.Clusters(), func(cluster string) bool { return slices.Contains(tried, cluster) })
		silent := s.silent(untried, patience)
		if err := s.Env.Context.Err(); err != nil {
			return nil, nil, err
		}
		if len(silent) == 0 {
			break
		}
		tried, s.leftOut = append(tried, untried...), append(s.leftOut, silent...)
	}
	if len(s.leftOut) > 0 {
		warning = pgerr.New(pgerr.Warning, "the answer leaves out unreachable %s", listed(s.leftOut))
	}
	return p, warning, nil
}

// silent asks each cluster for one empty row, and lists those that cannot be reached.
func (s *Statement) silent(clusters []string, patience time.Duration) (silent []string) {
	env := *s.Env
	if patience > 0 {
		var cancel context.CancelFunc
		env.Context, cancel = context.WithTimeout(env.Context, patience)
		defer cancel()
	}
	failures := make([]error, len(clusters))
	var asking sync.WaitGroup
	for i, cluster := range clusters {
		asking.Go(func() {
			failures[i] = guarded(func() error {
				alone := &Statement{Transaction: s.Transaction.network.Begin(nil), Env: &env, View: s.View, Within: s.Within}
				reader, err := alone.Query(&plan.Plan{
					Fetches: []*plan.Fetch{{Query: tree.OneRow(), Clusters: []string{cluster}}}, Final: &tree.Rel{Op: tree.Input},
				})
				if err == nil {
					_, err = rows.Collect(reader)
				}
				return err
			})()
		})
	}
	asking.Wait()
	for i, err := range failures {
		if err != nil && slices.Contains(absences, pgerr.From(err).Code) {
			silent = append(silent, clusters[i])
		}
	}
	return silent
}

// absences are the errors of an operator that is away, stopping or too slow. The statement itself meets any other.
var absences = []pgerr.Code{pgerr.CannotConnectNow, pgerr.AdminShutdown, pgerr.QueryCanceled}
