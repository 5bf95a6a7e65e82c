package are

import (
	"context"
	"math"
	"unicode/utf8"
)

// stepsBetweenChecks is how much work is done between looks at the context.
const stepsBetweenChecks = 1 << 14

// subject is the text being searched, shared by a pattern's automata.
type subject struct {
	ctx        context.Context
	text       string
	generation int
	word       *charSet
	steps      int
	err        error
}

func (s *subject) cancelled(steps int) bool {
	if s.steps += steps; s.steps > stepsBetweenChecks {
		s.steps, s.err = 0, s.ctx.Err()
	}
	return s.err != nil
}

// thread is a state that waits for a character, and where the earliest match to reach it began.
type thread struct {
	state int32
	start int
}

// machine follows all the paths through an automaton at once, so that a run is linear in the text.
type machine struct {
	*subject
	states []state
	opens  [256]bool

	// seen holds for each state the last round in which it was reached.
	seen          []uint64
	round         uint64
	live, stepped []thread
	pending       []int32
}

// verdict says which matches are still wanted after one.
type verdict uint8

const (
	seekNone verdict = iota
	seekEarlier
	seekEarlierOrLonger
	seekAll
)

// run reports the matches of a part between two bytes, in the order of their ends, each with
// the earliest start for its end. Only the whole pattern may be floating, to start anywhere.
func (m *machine) run(n *node, from, to int, floating bool, report func(Span) verdict) {
	m.stepped = m.stepped[:0]
	latest := math.MaxInt
	for at := from; !m.cancelled(len(m.stepped) + 1); {
		if floating && at > 0 && len(m.stepped) == 0 {
			for at < to && !m.opens[m.text[at]] {
				at++
			}
		}
		if floating || at == from {
			m.stepped = append(m.stepped, thread{n.entry, at})
		}
		m.round++
		m.live = m.live[:0]
		for _, t := range m.stepped {
			if t.start > latest || !m.spread(t, n.exit, at) {
				continue
			}
			switch report(Span{t.start, at}) {
			case seekNone:
				return
			case seekEarlier:
				latest, floating = t.start-1, false
			case seekEarlierOrLonger:
				latest, floating = t.start, false
			}
		}
		if at == to || len(m.live) == 0 && !floating {
			return
		}
		r, size := utf8.DecodeRuneInString(m.text[at:])
		at += size
		m.stepped = m.stepped[:0]
		for _, t := range m.live {
			if s := &m.states[t.state]; s.set.has(r) {
				m.stepped = append(m.stepped, thread{s.next, t.start})
			}
		}
	}
}

// spread follows a thread as far as it goes without a character, and reports whether that is to the exit.
func (m *machine) spread(t thread, exit int32, at int) (arrived bool) {
	pending := m.pending[:0]
	for i := t.state; ; {
		for i != nowhere && m.seen[i] != m.round {
			m.seen[i] = m.round
			s := &m.states[i]
			if s.set != nil {
				m.live = append(m.live, thread{i, t.start})
				break
			}
			if i == exit || s.test != nil && !s.test.holds(m.subject, at) {
				arrived = arrived || i == exit
				break
			}
			if i = s.next; s.other != nowhere {
				pending = append(pending, s.other)
			}
		}
		if len(pending) == 0 {
			m.pending = pending
			return arrived
		}
		i, pending = pending[len(pending)-1], pending[:len(pending)-1]
	}
}

func (m *machine) occurs(n *node, from int, floating bool) (found bool) {
	m.run(n, from, len(m.text), floating, func(Span) verdict {
		found = true
		return seekNone
	})
	return found
}

// covers reports whether a part matches exactly a span.
func (m *machine) covers(n *node, s Span) (exact bool) {
	m.run(n, s.Start, s.End, false, func(match Span) verdict {
		exact = match == s
		return seekAll
	})
	return exact
}
