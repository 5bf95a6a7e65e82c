package are

import (
	"slices"
	"unicode/utf8"
)

const (
	maxStates = 200_000
	nowhere   = -1
)

// state takes a character of a set, or tests a constraint, or else leads freely to next and other.
type state struct {
	set         *charSet
	test        *test
	next, other int32
}

// compiler counts the states of a pattern's automata, and stops making them at maxStates.
type compiler struct {
	subject *subject
	states  []state
	size    int
}

func (c *compiler) machine(root *node) *machine {
	outer := c.states
	c.states = nil
	c.build(root, nowhere)
	m := &machine{subject: c.subject, states: c.states, seen: make([]uint64, len(c.states))}
	m.findOpeners(root)
	c.states = outer
	return m
}

func (c *compiler) add(s state) int32 {
	c.states = append(c.states, s)
	c.size++
	return int32(len(c.states) - 1)
}

func (c *compiler) fork(next, other int32) int32 { return c.add(state{next: next, other: other}) }

// build makes the states of a part that is followed by next, and gives the first.
func (c *compiler) build(n *node, next int32) int32 {
	if c.size > maxStates {
		return next
	}
	exit := c.fork(next, nowhere)
	entry := exit
	switch n.op {
	case opChar:
		entry = c.add(state{set: n.set, next: exit})
	case opConstraint:
		t := &test{node: n}
		if n.parts != nil {
			t.inner = c.machine(n.parts[0])
		}
		entry = c.add(state{test: t, next: exit, other: nowhere})
	case opSequence, opGroup:
		for _, part := range slices.Backward(n.parts) {
			entry = c.build(part, entry)
		}
	case opChoice:
		entry = nowhere
		for _, part := range n.parts {
			entry = c.fork(c.build(part, exit), entry)
		}
	case opRepeat:
		entry = c.repeat(n, exit)
	}
	n.entry, n.exit = entry, exit
	return entry
}

func (c *compiler) repeat(n *node, exit int32) int32 {
	entry := exit
	if n.max == unbounded {
		entry = c.fork(nowhere, exit)
		body := c.build(n.parts[0], entry)
		c.states[entry].next = body
	}
	for range n.max - n.min {
		entry = c.fork(c.build(n.parts[0], entry), exit)
	}
	for range n.min {
		entry = c.build(n.parts[0], entry)
	}
	return entry
}

// findOpeners notes the bytes with which a match could begin, other than at the start of the text.
func (m *machine) findOpeners(root *node) {
	seen := make([]bool, len(m.states))
	for pending := []int32{root.entry}; len(pending) > 0; {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; at < 0 || int(at) >= len(seen) || seen[at] {
			continue
		}
		seen[at] = true
		switch s := m.states[at]; {
		case s.set != nil || at == root.exit:
			for b := range m.opens {
				m.opens[b] = m.opens[b] || s.set == nil || b >= utf8.RuneSelf || s.set.has(rune(b))
			}
		case s.test == nil || s.test.constraint != textStart:
			pending = append(pending, s.next, s.other)
		}
	}
}
