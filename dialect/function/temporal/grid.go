package temporal

import (
	"fmt"
	"math"

	"tributary/dialect/datetime"
)

// grid divides time into buckets of one width, one of which starts at the origin.
// Its unit is the microsecond, or the month if the width is in months.
type grid struct{ width, origin int64 }

// monday is 2000-01-03, where weeks and time_bucket's buckets start.
const monday = datetime.Timestamp2000 + 2*datetime.Day

// behind is how far n is past the start of its bucket.
func (g grid) behind(n int64) int64 {
	return datetime.FloorMod(datetime.FloorMod(n, g.width)-datetime.FloorMod(g.origin, g.width), g.width)
}

// floor is the start of a finite timestamp's bucket.
func (g grid) floor(n int64) (int64, error) {
	start := datetime.Sum{Total: n}
	if start.Add(g.behind(n), -1); start.Overflow {
		return 0, datetime.ErrTimestampRange
	}
	return datetime.CheckTimestamp(start.Total)
}

// floorDate is the first day of a date's bucket of months, which count from the year 0.
func (g grid) floorDate(date int64) int64 {
	month := monthOf(date)
	month -= g.behind(month)
	return datetime.DateOf(datetime.FloorDiv(month, 12), datetime.FloorMod(month, 12)+1, 1)
}

func monthOf(date int64) int64 {
	year, month, _ := datetime.Civil(date)
	return year*12 + month - 1
}

// form is floor in DuckDB, for x up to last. Times after 1970 take the first branch, which divides once.
func (g grid) form(x string, last int64) string {
	if g.width > math.MaxInt64/4 {
		return ""
	}
	phase := datetime.FloorMod(g.origin, g.width)
	first := datetime.MinTimestamp + datetime.FloorMod(phase-datetime.MinTimestamp, g.width)
	return stampCase(x,
		stampBranch(x, phase, last, plus(fmt.Sprintf("%s // %d * %[2]d", plus(x, -phase), g.width), phase)),
		stampBranch(x, first, phase-1, plus(fmt.Sprintf("%s // %d * %[2]d", plus(x, 1-phase), g.width), phase-g.width)))
}

// monthForm is floorDate in DuckDB, for timestamps on a clock that is offset from
// UTC. It exists for the months, quarters and years of the calendar.
func (g grid) monthForm(x string, offset int64) string {
	unit := map[int64]string{1: "month", 3: "quarter", 12: "year"}[g.width]
	if unit == "" || g.origin%g.width != 0 {
		return ""
	}
	// The first of these buckets to start within the range.
	first := datetime.AddMonths(g.floorDate(datetime.MinDate), g.width)*datetime.Day - offset
	start := fmt.Sprintf("epoch_us(date_trunc('%s', make_timestamp(%s)))", unit, plus(x, offset))
	return stampCase(x, stampBranch(x, first, datetime.MaxTimestamp, plus(start, -offset)))
}
