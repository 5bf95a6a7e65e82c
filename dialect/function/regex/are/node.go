package are

type operation uint8

const (
	opChar operation = iota
	opSequence
	opChoice
	opRepeat
	opGroup
	opConstraint
)

// traits say what a part of a pattern prefers, and what it holds.
type traits uint8

const (
	longer traits = 1 << iota
	shorter
	mixed
	captures

	preference = longer | shorter
)

// inherited is what anything that holds a part with these traits has too.
func (t traits) inherited() traits {
	if t&preference == preference {
		t |= mixed
	}
	return t &^ preference
}

// then gives the traits of two parts together, in which the first preference wins.
func (t traits) then(next traits) traits {
	if t&preference == 0 {
		return (t | next).inherited() | next&preference
	}
	return (t | next).inherited() | t&preference
}

type constraint uint8

const (
	textStart constraint = iota
	textEnd
	lineStart
	lineEnd
	wordStart
	wordEnd
	wordEdge
	notWordEdge
	lookAhead
	lookBehind
)

const unbounded = -1

// node is a part of a pattern. A sequence that captures has at most two parts.
type node struct {
	op       operation
	traits   traits
	parts    []*node
	set      *charSet
	min, max int
	group    int

	constraint constraint
	negated    bool

	// entry and exit bound one copy of the part in its automaton.
	entry, exit int32
}

func pair(first, second *node) *node {
	return &node{op: opSequence, parts: []*node{first, second}, traits: first.traits.then(second.traits)}
}

// repeat quantifies an atom. Where it must occur, its last occurrence is set apart to do the capturing.
func repeat(atom *node, least, most int, prefers traits) *node {
	all := &node{op: opRepeat, parts: []*node{atom}, min: least, max: most, traits: prefers.then(atom.traits)}
	own := atom.traits &^ captures
	switch {
	case most == 0:
		return &node{op: opSequence}
	case least == 1 && most == 1 && (prefers == 0 || own == prefers):
		return atom
	case least == 1 && most == 1 && own == 0:
		return &node{op: opSequence, parts: []*node{atom}, traits: all.traits}
	case least == 0 || atom.traits&captures == 0:
		return all
	}
	before := &node{op: opRepeat, parts: all.parts, min: least - 1, max: max(most-1, unbounded), traits: all.traits & preference}
	return &node{op: opSequence, parts: []*node{before, atom}, traits: all.traits}
}

// sequence joins a branch's pieces. A run of them that captures nothing
// and agrees in its preference takes its share of a match as one.
func sequence(pieces []*node) *node {
	var parts []*node
	run := &node{op: opSequence}
	for _, piece := range pieces {
		if together := run.traits | piece.traits; together.inherited() == 0 {
			run.parts, run.traits = append(run.parts, piece), together
			continue
		}
		parts, run = append(parts, run, piece), &node{op: opSequence}
	}
	whole := run
	for i := len(parts) - 1; i >= 0; i-- {
		if whole.empty() {
			whole = parts[i]
		} else if !parts[i].empty() {
			whole = pair(parts[i], whole)
		}
	}
	return whole
}

func (n *node) empty() bool { return n.op == opSequence && len(n.parts) == 0 }
