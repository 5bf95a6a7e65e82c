package scan

import (
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/columnar"
	"tributary/planner/plan"
)

// mostLeaders bounds the keys that a contest remembers.
const mostLeaders = 1 << 14

// contest follows a read of each key's first row by time, to pass over the partitions in which every
// key has already been beaten. The copies of a partition say which keys it has.
type contest struct {
	// key and time are positions in the read's rows.
	key, time  int
	scan       *tree.Rel
	descending bool
	// leaders holds each key's best time so far.
	leaders map[types.Value]int64
}

// contestOf gives nil for any other read.
func contestOf(read *plan.Read, t *Table) *contest {
	q := read.Query
	if t == nil || t.Copies == nil || q.Op != tree.First || len(q.Keys) != 1 || !slices.EqualFunc(tree.Refs(q.Output()), tree.Refs(read.Scan.Columns), (*tree.Expr).Equal) {
		return nil
	}
	order := slices.DeleteFunc(slices.Clone(q.Order), func(k tree.SortKey) bool { return k.Expr.Equal(q.Keys[0]) })
	if len(order) == 0 || !columnar.Serve(t.Snapshot.Definition(read.Scan.Table.Generation), read.Scan) {
		return nil
	}
	columns := tree.Refs(read.Scan.Columns)
	c := &contest{key: slices.IndexFunc(columns, q.Keys[0].Equal), time: slices.IndexFunc(columns, order[0].Expr.Equal),
		scan: read.Scan, descending: order[0].Descending}
	if c.key < 0 || c.time < 0 {
		return nil
	}
	return c
}

// follow notes the rows of one segment.
func (c *contest) follow(reader rows.Reader) rows.Reader {
	return rows.Map(reader, func(chunk []rows.Row) ([]rows.Row, error) {
		for _, row := range chunk {
			time := row[c.time].Int()
			if best, known := c.leaders[row[c.key]]; !row[c.time].IsNull() && (known && (time > best) == c.descending || !known && len(c.leaders) < mostLeaders) {
				c.leaders[row[c.key]] = time
			}
		}
		return chunk, nil
	})
}

// beaten reports whether no row of a partition can be the first of its key.
func (c *contest) beaten(t *Table, p portion) (bool, error) {
	if len(c.leaders) == 0 || p.Column != c.scan.Attrs[c.time].ID {
		return false, nil
	}
	open := func(key types.Value) bool {
		best, known := c.leaders[key]
		return !known || c.descending && best < p.To.Int() || !c.descending && best >= p.From.Int()
	}
	copies, err := t.Copies.Of(t.Snapshot, p.Segment)
	if err != nil || slices.ContainsFunc(copies, func(held *columnar.Copy) bool {
		return held.Keys == nil || held.Order[0] != c.scan.Attrs[c.key].ID || slices.ContainsFunc(held.Keys, open)
	}) {
		return false, err
	}
	for _, gap := range columnar.Gaps(copies) {
		if _, count, err := t.Snapshot.Survey(p.Segment, gap, 1); count > 0 || err != nil {
			return false, err
		}
	}
	return true, nil
}

// sources reads the portions with run, the likeliest first, and tells passed of each that it need not read.
// Each call follows its own copy of c, as one reading must not rely on rows that went to another.
func (c contest) sources(t *Table, portions []portion, run func(portion) (rows.Reader, error), passed func()) (sources []rows.Source) {
	c.leaders = map[types.Value]int64{}
	for _, p := range portions {
		sources = append(sources, func() (rows.Reader, error) {
			switch beaten, err := c.beaten(t, p); {
			case err != nil:
				return nil, err
			case beaten:
				passed()
				return rows.Of(), nil
			}
			reader, err := run(p)
			if err != nil {
				return nil, err
			}
			return c.follow(reader), nil
		})
	}
	if c.descending {
		slices.Reverse(sources)
	}
	return sources
}
