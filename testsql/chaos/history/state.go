package history

import "sort"

// state is the rows of one cluster as an answer gave them.
type state struct {
	*checker
	read Read
	name string
	// candidates are the writes that can have touched the rows asked for.
	candidates []Write
	visible    map[Batch]Group
	keys       map[int]Batch
	// aside is nil where the rows that were set aside are not known.
	aside map[Batch]bool
	// shown marks the writes whose rows are there.
	shown map[int]bool
}

// newState also checks each batch by itself.
func (c *checker) newState(r Read, name string) *state {
	s := &state{checker: c, read: r, name: name, visible: map[Batch]Group{}, keys: map[int]Batch{}, shown: map[int]bool{}}
	begun := sort.Search(len(c.Writes), func(i int) bool { return c.Writes[i].Start > r.End })
	s.candidates = c.Writes[min(r.From, begun):begun]
	for _, g := range r.Groups {
		if g.Node != r.Groups[0].Node {
			s.report(Mixed, "%s has rows of %s and of %s", name, r.Groups[0].Node, g.Node)
		}
		s.add(g)
	}
	return s
}

func (s *state) add(g Group) {
	inserted, ok := s.explain(g.ID, Insert, g.Batch)
	if !ok {
		return
	}
	_, twice := s.visible[g.Batch]
	switch {
	case twice || g.Rows > g.DistinctRows || g.Rows > inserted.Rows:
		s.report(Doubled, "%s has %d rows, %d distinct, of %v from %v", s.name, g.Rows, g.DistinctRows, g.Batch, s.Writes[g.ID])
	case g.Rows < inserted.Rows:
		s.report(Torn, "%s has %d of the %d rows of %v from %v", s.name, g.Rows, inserted.Rows, g.Batch, s.Writes[g.ID])
	case g.LeastVersion != g.MostVersion || g.Amount != 0:
		s.report(Torn, "%s has %v with versions %d to %d and the sum %d", s.name, g.Batch, g.LeastVersion, g.MostVersion, g.Amount)
	case g.Key != inserted.Key:
		s.report(Phantom, "%s has %v with the key %d in place of %d", s.name, g.Batch, g.Key, inserted.Key)
	case g.MostVersion != g.ID:
		s.explain(g.MostVersion, Update, g.Batch)
	}
	s.visible[g.Batch] = g
	if rival, taken := s.keys[g.Key]; taken && g.Key != 0 {
		s.report(KeyBroken, "%s has the key %d in %v and in %v", s.name, g.Key, rival, g.Batch)
	}
	s.keys[g.Key] = g.Batch
}

// explain finds the effect that rows claim to come from, and reports them if they cannot.
func (s *state) explain(id int, action Action, b Batch) (Effect, bool) {
	e, ok := s.effect(id, action, b)
	if !ok {
		s.report(Phantom, "%s shows an %s of %v by write %d, which made none", s.name, action, b, id)
		return e, false
	}
	if w := s.Writes[id]; w.Outcome == Refused || e.Rows == 0 || w.Start > s.read.End || w.Cluster != s.read.Cluster {
		s.report(Phantom, "%s shows the %s of %v by %v, of %d rows on %s at %d", s.name, action, b, w, e.Rows, w.Cluster, w.Start)
		return e, false
	}
	s.shown[id], s.seen[id] = true, true
	return e, true
}

func (s *state) addSetAside(batches []Batch) {
	s.aside = map[Batch]bool{}
	for _, b := range batches {
		inserted, ok := s.explain(b.ID, Insert, b)
		if _, visible := s.visible[b]; visible || s.aside[b] {
			s.report(Doubled, "%s has %v set aside, and once more", s.name, b)
		} else if ok && !s.keyIsTaken(inserted.Key) {
			s.report(KeyBroken, "%s has %v set aside, though no row has its key", s.name, b)
		}
		s.aside[b] = true
	}
}

func (s *state) keyIsTaken(key int) bool {
	_, taken := s.keys[key]
	return taken && key != 0
}

// lacks finds an effect of the write that the state cannot have had.
func (s *state) lacks(w Write) (Effect, bool) {
	for _, e := range w.Effects {
		if w.Cluster == s.read.Cluster && e.Batch.ID >= s.read.From && e.Rows > 0 && s.contradicts(w, e) {
			return e, true
		}
	}
	return Effect{}, false
}

func (s *state) contradicts(w Write, e Effect) bool {
	g, visible := s.visible[e.Batch]
	switch {
	case e.Action == Delete:
		return visible || s.aside[e.Batch]
	case !visible:
		hidden := s.aside[e.Batch] || s.aside == nil && s.keyIsTaken(e.Key)
		return !hidden && !s.mayBeDeleted(e.Batch, s.read.End)
	case e.Action == Insert || g.MostVersion == w.ID || !s.shown[g.MostVersion]:
		return false
	}
	// The nodes share a clock, so an update beats any that was over before it began.
	other := s.Writes[g.MostVersion]
	return other.ID == e.Batch.ID || other.Outcome == Acknowledged && other.End < w.Start
}

// require reports the chosen writes that the state lacks.
func (s *state) require(rule Rule, chosen func(Write) bool) {
	for _, w := range s.candidates {
		if !chosen(w) {
			continue
		}
		if e, lacking := s.lacks(w); lacking {
			s.report(rule, "%s lacks the %s of %v by %v", s.name, e.Action, e.Batch, w)
		}
	}
}

// checkOrder wants all of each write that shows, and all that its session did before any that is not blind.
func (s *state) checkOrder() {
	s.require(Torn, func(w Write) bool { return s.shown[w.ID] })
	latest := map[int]int{}
	for id := range s.shown {
		if w := s.Writes[id]; !w.blind() {
			latest[w.Session] = max(latest[w.Session], id)
		}
	}
	s.require(OutOfOrder, func(w Write) bool { return w.Outcome == Acknowledged && w.Session != 0 && w.ID < latest[w.Session] })
}

func (s *state) compare(other *state) {
	for _, w := range s.Writes {
		for _, e := range w.Effects {
			ours, theirs := s.visible[e.Batch], other.visible[e.Batch]
			ours.Node, theirs.Node = "", ""
			if e.Action == Insert && (ours != theirs || s.aside[e.Batch] != other.aside[e.Batch]) {
				s.report(Diverged, "of %v, %s has %d rows at version %d, and %s has %d at %d",
					e.Batch, s.name, ours.Rows, ours.MostVersion, other.name, theirs.Rows, theirs.MostVersion)
			}
		}
	}
}
