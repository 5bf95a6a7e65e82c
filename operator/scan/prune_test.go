package scan

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"tributary/dialect/datetime"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/database"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var (
	timeTypes   = []types.Type{types.Date, types.Timestamp, types.Timestamptz}
	castTypes   = append([]types.Type{{Kind: types.KindTimestamp, Sized: true}, {Kind: types.KindTimestamptz, Sized: true}}, timeTypes...)
	comparisons = []tree.Op{tree.OpEq, tree.OpNe, tree.OpLt, tree.OpLe, tree.OpGt, tree.OpGe}
	// Clocks change on these days in one of the zones.
	days  = []int64{datetime.DateOf(2026, 3, 8), datetime.DateOf(2026, 11, 1), datetime.DateOf(2011, 12, 30), datetime.DateOf(1969, 12, 31)}
	zones = []string{"UTC", "America/New_York", "Pacific/Apia", "Asia/Kathmandu", "-11"}
)

func scanOf(t types.Type) *tree.Rel {
	return &tree.Rel{Op: tree.Scan, Columns: []tree.Column{{ID: 1, Type: t}, {ID: 2, Type: t}}, Attrs: []tree.Attr{{ID: "ts"}, {ID: "other"}}}
}

// generator draws conditions whose constants lie about one day.
type generator struct {
	*rapid.T
	scan *tree.Rel
	day  int64
}

func (g generator) moment(t types.Type) int64 {
	if t.Kind == types.KindDate {
		return g.day + rapid.Int64Range(-2, 2).Draw(g.T, "days")
	}
	return g.day*datetime.Day + rapid.Int64Range(-30, 30).Draw(g.T, "hours")*datetime.Hour + rapid.Int64Range(-1, 1).Draw(g.T, "micros")
}

func (g generator) constant(t types.Type) *tree.Expr {
	if rapid.IntRange(0, 9).Draw(g.T, "null") == 9 {
		return tree.Null(t)
	}
	return tree.Const(t, types.NewInt(g.moment(t)))
}

func (g generator) operand() *tree.Expr {
	e := g.scan.Columns[rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(g.T, "column")].Ref()
	for range rapid.IntRange(0, 2).Draw(g.T, "casts") {
		e = tree.Cast(e, rapid.SampledFrom(castTypes).Draw(g.T, "cast"))
	}
	return e
}

func (g generator) condition(depth int) *tree.Expr {
	switch e := g.operand(); rapid.IntRange(0, 3+3*min(depth, 1)).Draw(g.T, "shape") {
	case 0:
		return tree.Test(rapid.SampledFrom(comparisons).Draw(g.T, "op"), e, g.constant(e.Type))
	case 1:
		return tree.Test(rapid.SampledFrom(comparisons).Draw(g.T, "op"), g.constant(e.Type), e)
	case 2:
		return tree.Test(tree.OpIn, e, g.constant(e.Type), g.constant(e.Type))
	case 3:
		return tree.IsNull(e)
	case 4:
		return tree.Not(g.condition(depth - 1))
	case 5:
		return tree.And(g.condition(depth-1), g.condition(depth-1))
	}
	return tree.Or(g.condition(depth-1), g.condition(depth-1))
}

func TestPrunedSegmentHoldsNoMatchingRow(t *testing.T) {
	pruned := 0
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom(timeTypes).Draw(t, "type")
		zone, err := datetime.LoadZone(rapid.SampledFrom(zones).Draw(t, "zone"))
		if err != nil {
			t.Fatal(err)
		}
		g := generator{t, scanOf(kind), rapid.SampledFrom(days).Draw(t, "day")}
		first, width, step := g.day-4, int64(1), int64(1)
		if kind.Kind != types.KindDate {
			first, width, step = first*datetime.Day, 4*datetime.Hour, datetime.Hour/4
		}
		for range 20 {
			condition, other := g.condition(2), g.constant(kind).Value
			holds, err := eval.Compile(condition, g.scan.Columns, &function.Env{Context: t.Context(), Zone: zone})
			if err != nil {
				t.Fatal(err)
			}
			for from := first; from < first+48*width; from += width {
				segment := database.Segment{Partition: true, Column: "ts", From: types.NewInt(from), To: types.NewInt(from + width)}
				if len(prune([]database.Segment{segment}, g.scan, []*tree.Expr{condition}, zone)) == 1 {
					continue
				}
				pruned++
				for at := from; at < from+width; at += step {
					for _, n := range []int64{at, at + step - 1} {
						if v, err := holds(rows.Row{types.NewInt(n), other}); err != nil || v.Bool() {
							t.Fatalf("pruned [%d, %d), in which %d gives %v, %v", from, from+width, n, v, err)
						}
					}
				}
			}
		}
	})
	if pruned == 0 {
		t.Error("nothing was pruned")
	}
}

func TestPruningKeepsOnlyWhatItMust(t *testing.T) {
	scan := scanOf(types.Timestamptz)
	ts := scan.Columns[0].Ref()
	segments := []database.Segment{{Name: "*"}}
	for day, name := range "abcde" {
		from := int64(day) * datetime.Day
		segments = append(segments, database.Segment{Name: string(name), Partition: true, Column: "ts", From: types.NewInt(from), To: types.NewInt(from + datetime.Day)})
	}
	at := func(day int64) *tree.Expr { return tree.Const(types.Timestamptz, types.NewInt(day*datetime.Day)) }
	onDay := tree.Test(tree.OpEq, tree.Cast(ts, types.Date), tree.Const(types.Date, types.NewInt(2)))
	for _, c := range []struct {
		zone, want string
		condition  *tree.Expr
	}{
		{"UTC", "*bc", tree.And(tree.Test(tree.OpGe, ts, at(1)), tree.Test(tree.OpGt, at(3), ts))},
		{"UTC", "*ae", tree.Test(tree.OpIn, ts, at(0), at(4))},
		{"UTC", "*de", tree.Not(tree.Test(tree.OpLt, ts, at(3)))},
		{"UTC", "*ae", tree.Or(tree.Test(tree.OpLt, ts, at(1)), tree.Test(tree.OpGe, ts, at(4)))},
		{"UTC", "*", tree.IsNull(ts)},
		{"UTC", "*abcde", tree.Test(tree.OpEq, scan.Columns[1].Ref(), at(0))},
		{"UTC", "*c", onDay},
		{"America/New_York", "*cd", onDay},
	} {
		zone, err := datetime.LoadZone(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		kept := ""
		for _, s := range prune(segments, scan, []*tree.Expr{c.condition}, zone) {
			kept += s.Name
		}
		if kept != c.want {
			t.Errorf("%s in %s kept %q, want %q", c.condition.Op, c.zone, kept, c.want)
		}
	}
}
