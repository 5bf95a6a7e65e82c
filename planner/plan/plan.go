package plan

import (
	"slices"

	"tributary/dialect/tree"
)

// Plan is a list of fetches and one final query, which reads the rows of each fetch
// as the input with its Ref. A final query that is only an input streams it through.
type Plan struct {
	// Fetches lists each after those that it reads.
	Fetches []*Fetch
	Final   *tree.Rel
}

// Clusters lists by name those that the plan asks.
func (p *Plan) Clusters() []string {
	var all []string
	for _, f := range p.Fetches {
		all = append(all, f.Clusters...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// DatabasesOf lists by name the databases whose stored tables q scans.
func DatabasesOf(q *tree.Rel) []string {
	var all []string
	q.Walk(func(r *tree.Rel) {
		if r.Op == tree.Scan && r.Table.Schema == "" && !slices.Contains(all, r.Table.Database) {
			all = append(all, r.Table.Database)
		}
	})
	slices.Sort(all)
	return all
}

// Place says who computes a fetch.
type Place int

// The places of a fetch.
const (
	// AtClusters sends Query to one operator of each of Clusters, and gives the rows of them all, in no order unless there is one.
	AtClusters Place = iota
	// AtGateway computes Query, which reads only earlier fetches, so that later ones can carry its rows.
	AtGateway
	// InCatalog reads a system catalog: Query is a Scan of it.
	InCatalog
)

// Fetch is one step of a plan.
type Fetch struct {
	Ref   int
	Place Place
	// Query may read earlier fetches as inputs, whose rows are then sent with it.
	Query    *tree.Rel
	Clusters []string
	// Write makes the fetch a write, which is the plan's last, and whose rows are those of
	// RETURNING. An insert has no Clusters: where it goes is the session's choice.
	Write *Write
}

// Carries lists the inputs that f reads, each once.
func (f *Fetch) Carries() []int {
	refs := InputsOf(f.Query)
	if f.Write != nil && f.Write.Returning != nil {
		refs = append(refs, InputsOf(f.Write.Returning)...)
	}
	slices.Sort(refs)
	return slices.DeleteFunc(slices.Compact(refs), func(ref int) bool { return ref == Written })
}

// InputsOf lists the Ref of each input in q, as often as it stands there.
func InputsOf(q *tree.Rel) []int {
	var refs []int
	q.Walk(func(r *tree.Rel) {
		if r.Op == tree.Input {
			refs = append(refs, r.Ref)
		}
	})
	return refs
}

// Local is an operator's plan for one fetch: what it asks of its store, and the
// query that its engine computes over that and over the inputs that the fetch carried.
type Local struct {
	Reads []*Read
	Final *tree.Rel
}

// Read is run on each segment of a table. Its input gives the rows of them all, in no order.
type Read struct {
	Ref int
	// Query is a chain of Scan, Filter, Project, Aggregate, Sort and Limit, each at most once and in that order;
	// or of Scan, Filter and a First that an index answers.
	Query *tree.Rel
	// Scan is the foot of Query.
	Scan *tree.Rel
	// Conditions hold of every row that matters, whether or not the store tests them: a segment
	// in which they cannot hold need not be read. They read only the columns of Scan.
	Conditions []*tree.Expr
}
