package database_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/database"
)

// check compares a replica with the model at its vector, and its digests with any others of that vector.
func (s *simulation) check(r *replica) error {
	digests, err := r.db.Digests(s.Context())
	must(s, err)
	snapshot := r.snapshot()
	defer snapshot.Close()
	for _, def := range s.revisions[r.revision] {
		live := s.model.live(def.Generation, digests.Vector)
		var want []string
		for _, row := range visible(def, live) {
			want = append(want, fmt.Sprint(row.home, spell(def, r.parse(def, row.line(def))[0])))
		}
		slices.Sort(want)
		if got := s.shown(snapshot, def); !slices.Equal(got, want) {
			return fmt.Errorf("%s shows in %s\n%s\nand the model\n%s", r.name, def.Name, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		if count := digests.Of(def.Generation).Rows; count != int64(len(live)) {
			return fmt.Errorf("%s has %d live rows in %s, and the model %d", r.name, count, def.Name, len(live))
		}
	}
	state := fmt.Sprint(digests.Vector, r.revision)
	tables := slices.DeleteFunc(digests.Tables, func(d database.Digest) bool { return d.Rows == 0 })
	if met, ok := s.digests[state]; ok && !slices.Equal(met, tables) {
		return fmt.Errorf("%s has the digests %v where another had %v", r.name, tables, met)
	}
	s.digests[state] = tables
	return nil
}

// shown lists a table's rows with their partitions.
func (s *simulation) shown(snapshot *database.Snapshot, def *schema.Table) (lines []string) {
	for _, segment := range snapshot.Segments(def.Generation) {
		stream, _, err := snapshot.Run(segment, scanOf(def), datetime.UTC)
		must(s, err)
		found, err := rows.Collect(stream)
		must(s, err)
		for _, row := range found {
			lines = append(lines, fmt.Sprint(dayOf(segment), spell(def, row)))
		}
	}
	slices.Sort(lines)
	return lines
}

func spell(def *schema.Table, row rows.Row) []string {
	texts := slices.Repeat([]string{"NULL"}, len(def.Columns))
	for i, c := range def.Columns {
		if !row[i].IsNull() {
			texts[i] = types.Format(c.Type, row[i], inUTC)
		}
	}
	return texts
}

func dayOf(segment database.Segment) string {
	if !segment.Partition {
		return ""
	}
	return time.UnixMicro(segment.Key.Range.From).UTC().Format(time.DateOnly)
}
