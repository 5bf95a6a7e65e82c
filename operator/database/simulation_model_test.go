package database_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/batch"
)

// modelRow is one form of a row. Its tag, which no other row has, rises with the time of its insert.
type modelRow struct {
	tag    int64
	origin batch.Origin
	// values are texts by column, in which "" is NULL. A column that is missing was added later.
	values map[tree.AttrID]string
	// home is the day of its partition, or "" for the base table.
	home string
}

// event is what one batch did to one table.
type event struct {
	origin         batch.Origin
	sequence       int64
	table          tree.Generation
	added, updated []modelRow
	removed        []int64
	// request names the source and the sequence of its receipt, if it has one.
	request string
}

// model is every batch that any replica has committed, in the order of time. It gives the contents for a vector
// from the rules alone, and knows nothing of logs, snapshots or the order in which a replica learned of the batches.
type model []event

// live lists a table's rows in the order of their identities.
func (m model) live(g tree.Generation, v batch.Vector) []modelRow {
	live, requests := map[int64]modelRow{}, map[string]event{}
	remove := func(gone []modelRow) {
		for _, row := range gone {
			delete(live, row.tag)
		}
	}
	for _, e := range m {
		if e.table != g || e.sequence > v[e.origin] {
			continue
		}
		for _, row := range e.added {
			row.origin = e.origin
			live[row.tag] = row
		}
		for _, row := range e.updated {
			if old, there := live[row.tag]; there {
				row.origin = old.origin
				live[row.tag] = row
			}
		}
		for _, tag := range e.removed {
			delete(live, tag)
		}
		switch rival, met := requests[e.request]; {
		case e.request == "":
		case met && cmp.Or(cmp.Compare(len(e.added), len(rival.added)), cmp.Compare(rival.origin, e.origin)) < 0:
			remove(e.added)
		default:
			remove(rival.added)
			requests[e.request] = e
		}
	}
	return slices.SortedFunc(maps.Values(live), func(a, b modelRow) int {
		return cmp.Or(cmp.Compare(a.origin, b.origin), cmp.Compare(a.tag, b.tag))
	})
}

// visible leaves out each row that has a key of a visible one before it.
func visible(def *schema.Table, live []modelRow) (shown []modelRow) {
	taken := map[string]bool{}
	for _, row := range live {
		keys := row.keys(def)
		if slices.ContainsFunc(keys, func(key string) bool { return taken[key] }) {
			continue
		}
		for _, key := range keys {
			taken[key] = true
		}
		shown = append(shown, row)
	}
	return shown
}

// keys spells those that hold no NULL.
func (r modelRow) keys(def *schema.Table) (keys []string) {
	for _, x := range def.Indexes {
		parts := []string{x.Name}
		for _, c := range x.Columns {
			parts = append(parts, r.values[c.ID])
		}
		if !slices.Contains(parts, "") {
			keys = append(keys, strings.Join(parts, "|"))
		}
	}
	return keys
}

// line is the row as fixture.parse reads it.
func (r modelRow) line(def *schema.Table) string {
	texts := make([]string, len(def.Columns))
	for i, c := range def.Columns {
		var written bool
		if texts[i], written = r.values[c.ID]; !written && !c.Missing.IsNull() {
			texts[i] = fmt.Sprint(c.Missing.Int())
		}
	}
	return strings.Join(texts, "|")
}
