package ledger

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
)

// letter is what one ledger sent another, still on its way.
type letter struct {
	to      *site
	entries []Entry
}

func TestSimulatedLedgersEndEqual(t *testing.T) {
	for seed := range 4 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { simulate(t, byte(seed), 5, 250) })
	}
}

func simulate(t *testing.T, seed byte, size, steps int) {
	source := rand.NewChaCha8([32]byte{seed})
	r, dir, step := rand.New(source), t.TempDir(), 0
	sites := make([]*site, size)
	for i := range sites {
		name, skew := fmt.Sprint("n", i), r.IntN(200)
		sites[i] = openSite(t, Config{
			Path: filepath.Join(dir, name), Node: name, Random: source,
			Now: func() time.Time { return time.UnixMicro(int64(step + skew)) },
		})
	}
	var post []letter
	for ; step < steps; step++ {
		s := pick(r, sites...)
		switch n := r.IntN(100); {
		case n < 45:
			err := s.Publish(randomChange(r, s), randomChange(r, s))
			if err != nil && !pgerr.Is(err, pgerr.DuplicateTable) && !pgerr.Is(err, pgerr.SerializationFailure) &&
				!pgerr.Is(err, pgerr.DuplicateDatabase) && !pgerr.Is(err, pgerr.InvalidCatalogName) {
				t.Fatal(err)
			}
		case n < 70:
			post = append(post, letter{s, pick(r, sites...).Missing(s.View().Heads())})
		case n < 97 && len(post) > 0:
			// Any letter may arrive next, and one that stays in the post arrives again.
			at := r.IntN(len(post))
			if r.IntN(5) > 0 {
				must(t, post[at].to.Receive(post[at].entries))
			}
			if r.IntN(5) > 0 {
				post = append(post[:at], post[at+1:]...)
			}
		case n >= 97:
			before := describe(s.View())
			s.restart()
			equal(t, describe(s.View()), before)
		}
	}
	// Each takes the others' entries in an order of its own.
	for _, s := range sites {
		for _, i := range r.Perm(size) {
			s.pull(sites[i])
		}
	}
	want := describe(sites[0].View())
	for _, s := range sites[1:] {
		equal(t, describe(s.View()), want)
	}
	_, err := sites[0].Verify()
	must(t, err)
	for g := range sites[0].View().tables {
		if table := sites[0].View().TableOf(g); table != nil {
			wellFormed(t, table)
		}
	}
}

func wellFormed(t *testing.T, table *schema.Table) {
	for i, c := range table.Columns {
		equal(t, []int{table.Named(c.Name), table.Position(c.ID)}, []int{i, i})
	}
	for _, x := range table.Indexes {
		equal(t, table.Position(x.Columns[0].ID) >= 0, true)
	}
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func randomChange(r *rand.Rand, s *site) Change {
	v, db, name := s.View(), pick(r, "postgres", "postgres", "d"), pick(r, "a", "b", "c", "e")
	policies := v.Policies(AnyType)
	switch n := r.IntN(24); {
	case n == 0 && v.HasDatabase("d"):
		return DropDatabase("d")
	case n < 3 && !v.HasDatabase("d"):
		return CreateDatabase("d")
	case n == 3:
		return Register(Node{Name: s.config.Node, Port: r.IntN(3), Roles: Roles[r.IntN(2):2], Cluster: name})
	case n == 4:
		return v.PutView(&schema.View{Database: db, Name: pick(r, "e", "v"), Text: name})
	case n == 5:
		return PutPartitionRule(schema.PartitionRule{Database: db, Table: pick(r, name, "*"), Count: r.IntN(3)})
	case n == 6:
		return PutPolicy(Policy{Type: "note", ID: name, Fields: fmt.Appendf(nil, `{"n":%d}`, r.IntN(9))})
	case n == 7 && len(policies) > 0:
		return v.DropPolicy(pick(r, policies...))
	case v.Table(db, name) == nil:
		return v.PutTable(newTable(v, db, name, "id int4", pick(r, "x int4", "x int4", "x text")))
	}
	return randomTableChange(r, s, v.Table(db, name).Clone())
}

func randomTableChange(r *rand.Rand, s *site, t *schema.Table) Change {
	at, name := r.IntN(len(t.Columns)), pick(r, "p", "q", "r", "s")
	switch n := r.IntN(16); {
	case n == 0:
		return s.View().DropTable(t)
	case n < 3:
		return Host(t, name)
	case n == 3:
		return Unhost(t, name)
	case n == 4:
		return ClaimBlock(t, "1:id", s.config.Node)
	case n == 5:
		t.Name = pick(r, "a", "b", "c")
	case n == 6 && at > 0:
		dropColumn(t, at)
	case n < 10:
		if t.Indexes = without(t.Indexes, func(x schema.Index) bool { return x.Name == name }); n > 7 {
			addIndex(t, name, at)
		}
	case t.Named(name) >= 0:
		t.Columns[at].NotNull = !t.Columns[at].NotNull
	case n == 10:
		t.Columns[at].Name = name
	default:
		addColumn(t, name+pick(r, " int4", " int8", " float8", " text"))
	}
	return s.View().PutTable(t)
}
