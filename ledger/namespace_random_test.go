package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/ledger/uns"
)

func randomPath(r *rand.Rand) (p uns.Path) {
	for range 1 + r.IntN(3) {
		p = p.Join(pick(r, "a", "b", "c"))
	}
	return p
}

func randomNamespaceChange(t *testing.T, r *rand.Rand, v *View) Change {
	path, table := randomPath(r), pick(r, v.Tables(DefaultDatabase)...)
	switch n := r.IntN(20); {
	case n < 2:
		return DropNamespace(path, 1+r.IntN(9))
	case n < 8:
		return MoveNamespace(path, randomPath(r))
	case n < 13:
		return byHand(t, fmt.Sprintf(`"id": "id%d", "namespace": %q, "n": %d`, r.IntN(12), path, n))
	case n == 13:
		renamed := table.Clone()
		renamed.Name = fmt.Sprint("t", r.Uint32())
		return v.PutTable(renamed)
	case n < 16:
		return PutNamespace(uns.Node{Path: path})
	}
	return PutNamespace(tiedTo(path, table.Name))
}

func TestSimulatedNamespacesEndEqual(t *testing.T) {
	refusals := []pgerr.Code{pgerr.UndefinedObject, pgerr.DuplicateObject, pgerr.InvalidRecursion}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			var sites []*site
			for i := range 4 {
				sites = append(sites, hurried(newSite(t, fmt.Sprint("n", i), int64(i))))
				for _, name := range []string{"t", "u"} {
					sites[i].create(name, "x int4")
				}
			}
			for range 400 {
				switch s, n := pick(r, sites...), r.IntN(20); {
				case n < 3:
					s.pull(pick(r, sites...))
					checkReachable(t, s.View())
				case n == 3:
					before := definitions(s.View())
					must(t, s.Seal())
					equal(t, definitions(s.View()), before)
				default:
					if err := s.Publish(randomNamespaceChange(t, r, s.View())); err != nil && !slices.Contains(refusals, pgerr.From(err).Code) {
						t.Fatal(err)
					}
					checkReachable(t, s.View())
				}
			}
			for _, s := range slices.Concat(sites, sites) {
				level(sites[0], s)
			}
			sites[1].restart()
			for _, s := range sites {
				equal(t, outline(s.View()), outline(sites[0].View()))
			}
		})
	}
}

// checkReachable finds each policy that stands in the tree, tied if it says so.
func checkReachable(t *testing.T, v *View) {
	t.Helper()
	checkLinks(t, v)
	for _, live := range v.revisions {
		if at := live[len(live)-1].place; at != nil {
			if n, ok := v.Namespace().Node(at.Path); !ok || at.Tie != nil && n.Tie == nil {
				t.Fatalf("%s is lost from %s", at.Path, outline(v))
			}
		}
	}
}
