package are

import "slices"

// divide shares out among the groups a span that a part is known to match.
// Earlier parts choose first, each taking as much or as little as it prefers.
func (r *Regexp) divide(n *node, s Span) {
	if n.traits&captures == 0 {
		return
	}
	switch {
	case n.op == opChoice:
		if i := slices.IndexFunc(n.parts, func(part *node) bool { return r.machine.covers(part, s) }); i >= 0 {
			r.divide(n.parts[i], s)
		}
	case n.op == opRepeat:
		r.divideRepeat(n, s)
	case len(n.parts) == 2:
		middle := r.middle(n.parts[0], n.parts[1], s)
		r.divide(n.parts[0], Span{s.Start, middle})
		r.divide(n.parts[1], Span{middle, s.End})
	default:
		if n.op == opGroup {
			r.groups[n.group] = s
		}
		r.divide(n.parts[0], s)
	}
}

// appendEnds adds the places within a span at which a part could end, the one it prefers last.
func (r *Regexp) appendEnds(ends []int, n *node, s Span) []int {
	old := len(ends)
	r.machine.run(n, s.Start, s.End, false, func(match Span) verdict {
		ends = append(ends, match.End)
		return seekAll
	})
	if n.traits&shorter != 0 {
		slices.Reverse(ends[old:])
	}
	return ends
}

func (r *Regexp) middle(first, second *node, s Span) int {
	r.splits = r.appendEnds(r.splits[:0], first, s)
	for i, at := range slices.Backward(r.splits) {
		if i == 0 || r.machine.covers(second, Span{at, s.End}) {
			return at
		}
	}
	return s.Start
}

// divideRepeat cuts a span into occurrences, none empty unless the span is. The last one captures.
func (r *Regexp) divideRepeat(n *node, s Span) {
	atom := n.parts[0]
	if s.Start == s.End {
		if atom.traits&shorter == 0 && r.machine.covers(atom, s) {
			r.divide(atom, s)
		}
		return
	}
	// An attempt is an occurrence, with how many it makes where their number is bounded.
	type attempt struct {
		Span
		count int
	}
	tried := map[[2]int]bool{}
	for pending := []attempt{{Span: Span{s.Start, s.Start}}}; len(pending) > 0; {
		last := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; last.End == s.End {
			r.divide(atom, last.Span)
			return
		}
		key := [2]int{last.End, last.count}
		if tried[key] || last.count == n.max {
			continue
		}
		if tried[key] = true; n.max != unbounded {
			last.count++
		}
		r.splits = r.appendEnds(r.splits[:0], atom, Span{last.End, s.End})
		for _, at := range r.splits {
			if at > last.End {
				pending = append(pending, attempt{Span{last.End, at}, last.count})
			}
		}
	}
}
