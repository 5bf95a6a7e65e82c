package database_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/cryptotest"

	"tributary/dialect/schema"
	"tributary/operator/database"
	"tributary/operator/store"
)

var (
	firstSeed = flag.Int("seed", 1, "the first seed of the simulations")
	seeds     = flag.Int("seeds", 4, "how many seeds to simulate; every fourth has a replica in PostgreSQL")
	steps     = flag.Int("steps", 250, "how many steps a simulation takes")
)

// simulation is replicas, the messages on their way between them, and the model that they must follow.
type simulation struct {
	testing.TB
	*rand.Rand
	replicas []*replica
	inFlight []message
	// revisions stand for the ledger, of which each replica knows the first few.
	revisions [][]*schema.Table
	model     model
	lastTag   int64
	door      door
	// digests holds those that were met, by vector and revision.
	digests map[string][]database.Digest
	story   []string
}

func newSimulation(t *testing.T, seed int) *simulation {
	cryptotest.SetGlobalRandom(t, uint64(seed)) // origins are random, and their order settles conflicts
	s := &simulation{TB: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), revisions: [][]*schema.Table{simulatedTables()}, digests: map[string][]database.Digest{}}
	for i := range 3 + s.IntN(3) {
		s.replicas = append(s.replicas, newReplica(t, fmt.Sprint("r", i), i == 0 && seed%4 == 0))
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s\nRepeat it with -run Simulated -seed %d -seeds 1 -steps %d", strings.Join(s.story, "\n"), seed, *steps)
		}
	})
	return s
}

func (s *simulation) note(format string, args ...any) {
	s.story = append(s.story, fmt.Sprintf(format, args...))
}

func (s *simulation) anyReplica() *replica { return s.replicas[s.IntN(len(s.replicas))] }

func TestSimulatedReplicasFollowTheModel(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSimulation(t, seed)
			for range *steps {
				must(t, s.check(s.step()))
			}
			s.heal()
		})
	}
}

func TestTheSimulationNoticesARowThatAllHaveLost(t *testing.T) {
	s := newSimulation(t, 1)
	w := s.begin(s.replicas[0], 0)
	w.rule = nil
	w.change(true, 0, 0)
	s.heal()
	for _, r := range s.replicas {
		r.direct(func(w store.Writer) error { return w.Clear("plain") })
		if s.check(r) == nil {
			t.Errorf("%s passed with an empty table", r.name)
		}
	}
}

// step does one random thing, and gives the replica that it may have changed.
func (s *simulation) step() *replica {
	r := s.anyReplica()
	w := s.begin(r, s.IntN(3))
	switch n := s.IntN(100); {
	case n < 16:
		w.change(true, 0, 0)
	case n < 32:
		w.change(s.IntN(4) == 0, s.IntN(4), s.IntN(2))
	case n < 40:
		s.begin(r, s.IntN(timedTable)).ingest()
	case n < 42:
		w.truncate()
	case n < 45:
		w.dropPartition()
	case n < 49:
		s.revise()
		s.learn(r, len(s.revisions)-1)
	case n < 57:
		s.upset(r)
	case n < 77 || len(s.inFlight) == 0:
		if from := s.anyReplica(); from != r && from.side == r.side {
			s.inFlight = append(s.inFlight, s.pull(r, from))
		}
	default:
		return s.deliverAny()
	}
	return r
}

// heal lets every replica hear of every other, after which all must be level. It takes
// more than one round, as a replica that meets a request which was stored twice writes a batch.
func (s *simulation) heal() {
	for range 3 {
		for _, r := range s.replicas {
			s.learn(r, len(s.revisions)-1)
			for _, from := range s.replicas {
				if !r.db.Vector().Covers(from.db.Vector()) {
					s.deliver(s.pull(r, from))
				}
			}
		}
	}
	for _, r := range s.replicas {
		if first := s.replicas[0].db.Vector(); !maps.Equal(r.db.Vector(), first) {
			s.Fatalf("%s ends at %v, and r0 at %v", r.name, r.db.Vector(), first)
		}
		must(s, s.check(r))
	}
}
