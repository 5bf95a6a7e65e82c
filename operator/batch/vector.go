package batch

// Mark names a batch. The zero one is before all.
type Mark struct {
	Origin   Origin
	Sequence int64
}

// Has reports whether v counts that batch.
func (v Vector) Has(m Mark) bool { return v[m.Origin] >= m.Sequence }

// Covers reports whether v counts every batch that other does.
func (v Vector) Covers(other Vector) bool { return v.Lacks(other) == 0 }

// Lacks is how many of other's batches v does not count.
func (v Vector) Lacks(other Vector) (batches int64) {
	for origin, sequence := range other {
		batches += max(0, sequence-v[origin])
	}
	return batches
}
