package split

import (
	"cmp"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/tree"
	"tributary/planner/plan"
	"tributary/planner/rewrite"
)

// locate puts an exchange over each scan, to the clusters that may have rows that it wants.
func (s *splitter) locate(r *tree.Rel) *tree.Rel {
	switch {
	case r.Op == tree.Scan:
		return s.located(r, tree.Bool(true))
	case r.Op == tree.Filter && r.In().Op == tree.Scan:
		return s.located(r.In(), r.Where).Filtered(r.Where.MapSubqueries(s.locate))
	case r.Op == tree.Union:
		return rewrite.WithoutEmptyArms(r.MapInputs(s.locate))
	}
	return r.MapChildren(s.locate)
}

func (s *splitter) located(scan *tree.Rel, where *tree.Expr) *tree.Rel {
	if scan.Table.Schema != "" {
		return s.exchange(scan, site{place: plan.InCatalog})
	}
	hosts, err := s.Network.Hosts(scan.Table)
	s.err = cmp.Or(s.err, err)
	hosts = slices.Sorted(slices.Values(hosts))
	if at := slices.IndexFunc(scan.Attrs, func(a tree.Attr) bool { return a.ID == tree.AttrCluster }); at >= 0 {
		hosts = slices.DeleteFunc(hosts, func(cluster string) bool {
			there := where.Substitute(map[tree.ColumnID]*tree.Expr{scan.Columns[at].ID: tree.Text(cluster)})
			return rewrite.IsEmpty((&rewrite.Folder{Env: s.Env}).Rel(scan.Filtered(there)))
		})
	}
	if len(hosts) == 0 {
		return tree.Empty(scan.Columns)
	}
	return s.exchange(scan, site{plan.AtClusters, hosts})
}

// whole sends r to the one cluster that has all that it reads, or gives nil.
func (s *splitter) whole(r *tree.Rel) *tree.Rel {
	var at *site
	elsewhere := r.Any(func(r *tree.Rel) bool {
		if r.Op != tree.Exchange {
			return r.Op == tree.Input
		}
		at = cmp.Or(at, &s.sites[r.Ref])
		return len(s.clustersOf(r)) != 1 || !slices.Equal(s.clustersOf(r), at.clusters)
	})
	if !s.Pushdown || s.apart || elsewhere || at == nil || !selfContained(r) || !r.AllExprsBelow(builtin.Portable) {
		return nil
	}
	return s.exchange(withoutExchanges(r), *at)
}

func withoutExchanges(r *tree.Rel) *tree.Rel {
	return r.Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op == tree.Exchange {
			return r.In()
		}
		return r
	})
}

// isSorted reports whether r's rows come in an order that something above may rely on.
func isSorted(r *tree.Rel) bool {
	switch r.Op {
	case tree.Project, tree.Filter, tree.Expand, tree.Limit:
		return isSorted(r.In())
	case tree.With:
		return isSorted(r.Inputs[1])
	}
	return r.Op == tree.Sort
}
