package writeset

// Place says where a row lies: its AttrSegment and AttrRow.
type Place struct{ Segment, Row int64 }

// Pending is the segment of the rows that a write set has added. No stored segment has it.
const Pending int64 = -1

// places is a set of rows. Neighbours share a word, so a whole table costs about a byte a row.
type places map[Place]uint64

func (p Place) split() (word Place, bit uint64) {
	return Place{p.Segment, p.Row >> 6}, 1 << (p.Row & 63)
}

func (s places) has(p Place) bool {
	word, bit := p.split()
	return s[word]&bit != 0
}

func (s places) add(p Place) {
	word, bit := p.split()
	s[word] |= bit
}

func (s places) remove(p Place) {
	word, bit := p.split()
	s[word] &^= bit
}
