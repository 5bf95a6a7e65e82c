// Package explain prints a plan for people: each fetch with where it runs, then the final
// query, and after ANALYZE what each operator did. The text is also the planner's golden file.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/dialect/tree"
	"tributary/planner/plan"
)

const indent = "  "

type printer struct {
	lines []string
	// names holds how each column that has been met is shown.
	names map[tree.ColumnID]string
	// subqueries counts those met, and pending are those not yet printed.
	subqueries int
	pending    []*tree.Rel
}

// Lines prints a plan. Analysis is nil if it was not run.
func Lines(p *plan.Plan, analysis *plan.Analysis) []string {
	out := &printer{names: map[tree.ColumnID]string{}}
	for _, f := range p.Fetches {
		out.line(0, "%s", heading(f))
		out.tree(1, f.Query)
		if f.Write != nil && f.Write.Returning != nil {
			out.line(1, "Returning")
			out.tree(2, f.Write.Returning)
		}
		if analysis != nil {
			out.reports(analysis.Fetches[f.Ref])
		}
	}
	if p.Final.Op != tree.Input {
		out.line(0, "Final query at the gateway")
		out.tree(1, p.Final)
	}
	if analysis != nil {
		out.line(0, "Result: %s in %s", counted(analysis.Rows, "row"), milliseconds(analysis.Elapsed))
	}
	return out.lines
}

func (p *printer) line(depth int, format string, args ...any) {
	p.lines = append(p.lines, strings.Repeat(indent, depth)+fmt.Sprintf(format, args...))
}

func heading(f *plan.Fetch) string {
	where := "cluster " + strings.Join(f.Clusters, ", ")
	switch {
	case f.Place == plan.AtGateway:
		return inputName(f.Ref) + " at the gateway"
	case f.Place == plan.InCatalog:
		return inputName(f.Ref) + " from the catalog"
	case len(f.Clusters) > 1:
		where = "clusters " + strings.Join(f.Clusters, ", ")
	case f.Write != nil && f.Write.Kind == plan.Insert:
		where = "the connection's cluster"
	case len(f.Clusters) == 0:
		where = "no cluster"
	}
	if f.Write != nil {
		return fmt.Sprintf("%s %s on %s", writeVerbs[f.Write.Kind], f.Write.Table.Name, where)
	}
	return inputName(f.Ref) + " from " + where
}

var writeVerbs = map[plan.WriteKind]string{plan.Insert: "Insert into", plan.Update: "Update", plan.Delete: "Delete from"}

func inputName(ref int) string {
	switch ref {
	case plan.Copied:
		return "Copied rows"
	case plan.Written:
		return "Written rows"
	}
	return fmt.Sprintf("Fetch %d", ref+1)
}

func (p *printer) reports(reports []plan.Report) {
	byCluster := func(a, b plan.Report) int { return cmp.Compare(a.Cluster, b.Cluster) }
	for _, r := range slices.SortedFunc(slices.Values(reports), byCluster) {
		p.line(1, "Cluster %s, node %s: sent %s, %s in %s", r.Cluster, r.Node, counted(r.Rows, "row"), counted(r.Bytes, "byte"), milliseconds(r.Elapsed))
		for _, read := range r.Reads {
			p.line(2, "Read %s: %s from %s; %s pruned", read.Table, counted(read.Rows, "row"), read.Store, counted(int64(read.Pruned), "partition"))
			if len(read.Segments) > 0 {
				p.line(3, "Partitions: %s", strings.Join(read.Segments, ", "))
			}
			if read.Copies+read.SkippedCopies > 0 {
				p.line(3, "Columnar copies: %s of %s; %d skipped", counted(int64(read.Copies), "file"), counted(read.CopiedRows, "row"), read.SkippedCopies)
			}
			if read.SQL != "" {
				p.line(3, "SQL: %s", read.SQL)
			}
		}
		if r.EngineSQL != "" {
			p.line(2, "Engine SQL: %s", shortened(r.EngineSQL))
		}
	}
}

// shortened keeps generated SQL from filling a terminal.
func shortened(sql string) string {
	const longest = 400
	if len(sql) <= longest {
		return sql
	}
	return strings.ToValidUTF8(sql[:longest], "") + " …"
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
