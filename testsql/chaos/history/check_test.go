package history

import (
	"slices"
	"testing"
)

func group(table string, id, rows, version, key int) Group {
	return Group{Batch: Batch{table, id}, Node: "a", Rows: rows, DistinctRows: rows, LeastVersion: version, MostVersion: version, Key: key}
}

// sound is a history that keeps every promise. Write n runs from 10n to 10n+5.
func sound() History {
	insert := func(table string, id, rows, key int) Effect { return Effect{Insert, Batch{table, id}, rows, key} }
	writes := []Write{
		0:  {Session: 1, Outcome: Acknowledged, Effects: []Effect{insert("t", 0, 3, 0)}, Copies: 2, MostHolders: 2},
		1:  {Session: 1, Outcome: Acknowledged, Effects: []Effect{insert("t", 1, 2, 0)}},
		2:  {Session: 1, Outcome: Acknowledged, Effects: []Effect{{Update, Batch{"t", 0}, 3, 0}}},
		3:  {Session: 2, Outcome: Acknowledged, Effects: []Effect{{Update, Batch{"t", 0}, 3, 0}}},
		4:  {Session: 2, Outcome: Acknowledged, Effects: []Effect{{Delete, Batch{"t", 1}, 2, 0}}},
		5:  {Session: 3, Outcome: Refused, Effects: []Effect{insert("t", 5, 2, 0)}},
		6:  {Session: 4, Outcome: Unknown, Effects: []Effect{insert("t", 6, 2, 0), insert("u", 6, 2, 0)}},
		7:  {Session: 5, Outcome: Unknown, Effects: []Effect{insert("t", 7, 2, 0)}},
		8:  {Session: 6, Outcome: Acknowledged, Effects: []Effect{insert("k", 8, 1, 9)}},
		9:  {Session: 7, Outcome: Acknowledged, Effects: []Effect{insert("k", 9, 1, 9)}},
		10: {Session: 7, Outcome: Acknowledged, Effects: []Effect{insert("t", 10, 2, 0)}},
	}
	for i := range writes {
		w := &writes[i]
		w.ID, w.Cluster, w.Kind, w.Start, w.End = i, "north", string(w.Effects[0].Action), int64(10*i), int64(10*i+5)
	}
	last := []Group{group("t", 0, 3, 3, 0), group("t", 6, 2, 6, 0), group("u", 6, 2, 6, 0), group("k", 8, 1, 8, 9), group("t", 10, 2, 10, 0)}
	h := History{Writes: writes, Reads: []Read{
		{Session: 1, Cluster: "north", Start: 26, End: 27, Groups: []Group{group("t", 0, 3, 2, 0), group("t", 1, 2, 1, 0)}},
		// Another session may be behind, and a row may give way to a rival.
		{Session: 8, Cluster: "north", Start: 200, End: 201, Groups: []Group{group("t", 0, 3, 0, 0)}},
		{Session: 7, Cluster: "north", Start: 200, End: 201, From: 6, Groups: slices.Clone(last[1:])},
	}}
	for _, node := range []string{"a", "b"} {
		h.Replicas = append(h.Replicas, Replica{node, "north", slices.Clone(last), []Batch{{"k", 9}}})
	}
	return h
}

func TestASoundHistoryPasses(t *testing.T) {
	if found := append(sound().Check(), sound().CheckProgress([]string{"insert", "update"}, 2)...); len(found) > 0 {
		t.Error(found)
	}
}

func TestABlindInsertMayOvertake(t *testing.T) {
	h := sound()
	h.Reads[1].Groups[0] = group("t", 1, 2, 1, 0)
	if found := h.Check(); len(found) > 0 {
		t.Error(found)
	}
}

func TestARunThatDidTooLittleFails(t *testing.T) {
	h := sound()
	h.Writes[3].Effects[0].Rows, h.Reads = 0, h.Reads[:1]
	if found := h.CheckProgress([]string{"insert", "update", "delete"}, 2); len(found) != 3 {
		t.Errorf("got %v, want too few answers, updates and deletes", found)
	}
}

func TestDoctoredHistoriesFail(t *testing.T) {
	everywhere := func(change func(*Replica)) func(*History) {
		return func(h *History) {
			for i := range h.Replicas {
				change(&h.Replicas[i])
			}
		}
	}
	without := func(i, j int) func(*History) {
		return everywhere(func(r *Replica) { r.Groups = slices.Delete(r.Groups, i, j) })
	}
	with := func(g Group) func(*History) { return everywhere(func(r *Replica) { r.Groups = append(r.Groups, g) }) }
	version := func(v int) func(*History) {
		return everywhere(func(r *Replica) { r.Groups[0] = group("t", 0, 3, v, 0) })
	}
	for name, c := range map[string]struct {
		want   Rule
		doctor func(*History)
	}{
		"an insert is gone":                      {Lost, without(4, 5)},
		"an unknown write was read, and is gone": {Lost, without(1, 3)},
		"both updates are undone":                {Lost, version(0)},
		"the earlier update won":                 {Lost, version(2)},
		"deleted rows are back":                  {Lost, with(group("t", 1, 2, 1, 0))},
		"the loser of a key is nowhere":          {Lost, everywhere(func(r *Replica) { r.SetAside = nil })},
		"a row is gone":                          {Torn, everywhere(func(r *Replica) { r.Groups[4] = group("t", 10, 1, 10, 0) })},
		"half of a transaction is stored":        {Torn, without(2, 3)},
		"an update shows in some rows":           {Torn, func(h *History) { h.Reads[0].Groups[0].LeastVersion = 0 }},
		"amounts do not add up":                  {Torn, func(h *History) { h.Reads[0].Groups[0].Amount = 1 }},
		"an update met some rows":                {Torn, func(h *History) { h.Writes[2].Effects[0].Rows = 2 }},
		"an update met too many rows":            {Doubled, func(h *History) { h.Writes[2].Effects[0].Rows = 6 }},
		"a row stands in for another":            {Doubled, func(h *History) { h.Reads[0].Groups[0].DistinctRows = 2 }},
		"a batch is there twice":                 {Doubled, everywhere(func(r *Replica) { r.Groups[0].Rows = 6 })},
		"a visible row is also set aside":        {Doubled, everywhere(func(r *Replica) { r.SetAside = []Batch{{"k", 8}, {"k", 9}} })},
		"a refused write is stored":              {Phantom, with(group("t", 5, 2, 5, 0))},
		"nobody wrote a batch":                   {Phantom, with(group("t", 99, 2, 99, 0))},
		"nobody wrote a version":                 {Phantom, version(99)},
		"a key has changed":                      {Phantom, func(h *History) { h.Reads[2].Groups[2].Key = 4 }},
		"a read shows a later write":             {Phantom, func(h *History) { h.Reads[0].Groups[0] = group("t", 0, 3, 3, 0) }},
		"rows are on another cluster":            {Phantom, func(h *History) { h.Reads[1].Cluster = "south" }},
		"a session's earlier write is missing":   {OutOfOrder, func(h *History) { h.Reads[0].Session, h.Reads[0].Groups = 8, h.Reads[0].Groups[:1] }},
		"a read misses its session's update":     {Stale, func(h *History) { h.Reads[0].Groups[0] = group("t", 0, 3, 0, 0) }},
		"an update misses its session's insert":  {Stale, func(h *History) { h.Writes[2].Effects[0].Rows = 0 }},
		"two replicas gave one answer":           {Mixed, func(h *History) { h.Reads[0].Groups[1].Node = "b" }},
		"two rows have one key":                  {KeyBroken, func(h *History) { h.Reads[2].Groups[3] = group("k", 9, 1, 9, 9) }},
		"no row has a contested key":             {KeyBroken, without(3, 4)},
		"one replica acknowledged for two":       {TooFewHold, func(h *History) { h.Writes[0].MostHolders = 1 }},
		"one replica has an unknown write":       {Diverged, func(h *History) { h.Replicas[1].Groups = append(h.Replicas[1].Groups, group("t", 7, 2, 7, 0)) }},
		"no replica was read":                    {Meaningless, func(h *History) { h.Replicas = nil }},
	} {
		h := sound()
		c.doctor(&h)
		if found := h.Check(); !slices.ContainsFunc(found, func(v Violation) bool { return v.Rule == c.want }) {
			t.Errorf("%s: got %v, want %q", name, found, c.want)
		}
	}
}
