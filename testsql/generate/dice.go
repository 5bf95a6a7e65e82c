package generate

import "math/rand/v2"

// dice is the only source of chance.
type dice struct{ *rand.Rand }

// The streams of one seed.
const (
	forWorld = iota
	forSession
	forStatement
	streams
)

func newDice(seed uint64, stream, number int) dice {
	return dice{rand.New(rand.NewPCG(seed, uint64(number*streams+stream)*0x9e3779b97f4a7c15))}
}

func (d dice) percent(n int) bool { return d.IntN(100) < n }

func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) oneOf(texts ...string) string { return pick(d, texts) }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

func several[T any](n int, next func() T) []T {
	made := make([]T, n)
	for i := range made {
		made[i] = next()
	}
	return made
}
