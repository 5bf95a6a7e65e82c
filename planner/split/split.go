// Package split decides where each part of a query is computed. Query and Modify part
// it between the gateway and the clusters; Locally parts one operator's share between
// its engine and its store.
//
// Both begin with an Exchange over each scan, which is always right: the rows are pulled,
// and everything else happens above. Each rule then sinks work beneath an exchange, where
// it runs once on each fragment of the rows (a cluster, or a segment of a table), and
// says why that gives the same answer. Last, each exchange is cut out as a fetch or a read.
package split

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
	"tributary/planner/rewrite"
)

// Network says where tables are.
type Network interface {
	// Hosts lists the clusters that hold rows of a table. It fails if the table cannot be read whole.
	Hosts(t *tree.TableRef) ([]string, error)
}

// Context is what a statement is planned in.
type Context struct {
	Network Network
	Env     *function.Env
	Params  []types.Value
	// Pushdown lets operators do more than read columns.
	Pushdown bool
	// Rows estimates a table's size, and may stop counting at ManyRows. It is asked only
	// where tables meet. If it is nil, every table counts as large.
	Rows func(t *tree.TableRef) int64
}

// splitter is the state of one statement's planning.
type splitter struct {
	Context
	ids *tree.IDs
	// sites holds, by an exchange's Ref, where its input is computed.
	sites   []site
	fetches []*plan.Fetch
	// sizes holds the estimated rows of each fetch that has been cut.
	sizes map[int]int64
	// apart says that the query reads several databases, of which a fetch can read only one.
	apart bool
	err   error
}

type site struct {
	place    plan.Place
	clusters []string
}

// Query plans a query.
func Query(q *tree.Rel, c Context) (*plan.Plan, error) {
	s := &splitter{Context: c, ids: tree.IDsAfter(q), sizes: map[int]int64{}, apart: len(plan.DatabasesOf(q)) > 1}
	q, err := s.prepared(q)
	if err != nil {
		return nil, err
	}
	// One cluster's rows keep their order, so even a sorted query can go there whole.
	placed := s.whole(q)
	if placed == nil {
		placed = s.place(q)
	}
	final := s.cut(placed)
	return &plan.Plan{Fetches: s.fetches, Final: final}, s.err
}

// prepared is q normalised, with each scan's clusters decided.
func (s *splitter) prepared(q *tree.Rel) (*tree.Rel, error) {
	q, err := rewrite.Normalize(q, s.ids, s.Env, s.Params)
	if err != nil {
		return nil, err
	}
	return s.locate(q), s.err
}

func (s *splitter) exchange(r *tree.Rel, at site) *tree.Rel {
	s.sites = append(s.sites, at)
	return &tree.Rel{Op: tree.Exchange, Ref: len(s.sites) - 1, Inputs: []*tree.Rel{r}}
}

// clustersOf gives the clusters on which r is computed, or nil if it is computed at the gateway.
func (s *splitter) clustersOf(r *tree.Rel) []string {
	if r.Op != tree.Exchange {
		return nil
	}
	return s.sites[r.Ref].clusters
}

// open reports whether more work may be sunk into r.
func (s *splitter) open(r *tree.Rel) bool { return s.Pushdown && len(s.clustersOf(r)) > 0 }

// sink is r computed beneath the exchange that was its input.
func sink(r, exchange *tree.Rel) *tree.Rel { return exchange.Over(r.Over(exchange.In())) }

// cut turns the exchanges of a tree into fetches, and gives what is left.
func (s *splitter) cut(q *tree.Rel) *tree.Rel {
	return tidy(q).Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op != tree.Exchange {
			return r
		}
		return s.fetch(r.In(), s.sites[r.Ref])
	})
}

func tidy(q *tree.Rel) *tree.Rel { return rewrite.DropUnused(q).Rewrite(rewrite.MergeProjections) }

// fetch adds a step to the plan, and gives the input that reads its rows.
func (s *splitter) fetch(q *tree.Rel, at site) *tree.Rel {
	f := &plan.Fetch{Ref: len(s.fetches), Place: at.place, Query: q, Clusters: slices.Clone(at.clusters)}
	s.fetches = append(s.fetches, f)
	return &tree.Rel{Op: tree.Input, Ref: f.Ref, Columns: q.Output()}
}
