package ledger

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
)

var (
	firstSeed = flag.Int("seed", 1, "the first seed of the simulations")
	seeds     = flag.Int("seeds", 1, "how many seeds to simulate")
)

// scenario says how large a simulation is, and how many steps in a thousand publish.
type scenario struct{ ledgers, masters, steps, publishing int }

func TestSimulatedLedgersEndEqual(t *testing.T) {
	// A few busy ledgers make the most rivals, and many make the most orders of arrival.
	for i, s := range []scenario{{200, 4, 2000, 20}, {5, 0, 250, 450}, {5, 1, 250, 450}, {5, 2, 250, 450}, {5, 3, 250, 450}} {
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			t.Run(fmt.Sprintf("%d ledgers, %d masters, seed %d", s.ledgers, s.masters, seed), func(t *testing.T) {
				t.Parallel()
				var key [32]byte
				copy(key[:], fmt.Sprint(i, seed))
				newWorld(t, s, rand.NewChaCha8(key)).run()
			})
		}
	}
}

// letter is what one ledger sent another, still on its way.
type letter struct {
	from, to int
	entries  []Entry
}

// world is ledgers, of which the first are masters, and a bad network between them.
type world struct {
	scenario
	t     *testing.T
	r     *rand.Rand
	sites []*site
	// side is each site's part of the network. Letters between parts are lost.
	side []int
	post []letter
	step int
	// blank is the file of a ledger with no entries.
	blank []byte
}

func newWorld(t *testing.T, s scenario, source *rand.ChaCha8) *world {
	w, dir := &world{scenario: s, t: t, r: rand.New(source), side: make([]int, s.ledgers)}, t.TempDir()
	empty := newSite(t, "blank", 0)
	must(t, empty.Close())
	var err error
	w.blank, err = os.ReadFile(empty.config.Path)
	must(t, err)
	for i := range s.ledgers {
		name, skew := fmt.Sprint("n", i), w.r.IntN(s.steps)
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, w.blank, 0o600))
		w.sites = append(w.sites, hurried(openSite(t, Config{
			Path: path, Node: name, Random: source,
			Now: func() time.Time { return time.UnixMicro(int64(w.step + skew)) },
		})))
	}
	return w
}

// hurried spares a site its waits for the disk, as no power fails here.
func hurried(s *site) *site {
	_, err := s.file.db.Exec(`PRAGMA synchronous = OFF`)
	must(s.t, err)
	return s
}

func (w *world) run() {
	for ; w.step < w.steps; w.step++ {
		at := w.r.IntN(w.ledgers)
		switch n := w.r.IntN(100); {
		case w.r.IntN(1000) < w.publishing:
			w.publish(w.sites[at])
		case n < 2:
			w.split(1 + w.r.IntN(3))
		case n < 5:
			w.restart(at)
		case n < 6 && w.masters > 0 && w.r.IntN(3) == 0:
			w.wipe(at % w.masters)
		case n < 12 && w.masters > 0:
			w.send(at % w.masters)
			w.seal(w.sites[at%w.masters])
		case n < 50:
			w.send(at)
		default:
			w.deliver()
		}
	}
	w.heal()
	w.compare()
}

func (w *world) publish(s *site) {
	err := s.Publish(randomChange(w.r, s), randomChange(w.r, s))
	if err != nil && !pgerr.Is(err, pgerr.DuplicateTable) && !pgerr.Is(err, pgerr.SerializationFailure) &&
		!pgerr.Is(err, pgerr.DuplicateDatabase) && !pgerr.Is(err, pgerr.InvalidCatalogName) &&
		!pgerr.Is(err, pgerr.DuplicateObject) && !pgerr.Is(err, pgerr.ReservedName) {
		w.t.Fatal(err)
	}
}

// seal also checks that a master confirms what it sees, and changes none of it.
func (w *world) seal(master *site) {
	before := master.View()
	must(w.t, master.Seal())
	if after := master.View(); after != before {
		equal(w.t, definitions(after), definitions(before))
		equal(w.t, len(after.backlog()), 0)
	}
}

func (w *world) split(parts int) {
	for i := range w.side {
		w.side[i] = w.r.IntN(parts)
	}
}

func (w *world) restart(at int) {
	s := w.sites[at]
	before := describe(s.View())
	s.restart()
	equal(w.t, describe(hurried(s).View()), before)
}

// wipe loses a site's disk, and with its process the answers to what it had asked.
func (w *world) wipe(at int) {
	s := w.sites[at]
	must(w.t, s.Close())
	must(w.t, os.WriteFile(s.config.Path, w.blank, 0o600))
	s.restart()
	hurried(s)
	w.post = slices.DeleteFunc(w.post, func(l letter) bool { return l.to == at })
}

func (w *world) send(to int) {
	from := w.r.IntN(w.ledgers)
	w.post = append(w.post, letter{from, to, w.sites[from].Missing(w.sites[to].View().Heads())})
}

// deliver takes any letter next. It may be lost, and one that stays in the post arrives again.
func (w *world) deliver() {
	if len(w.post) == 0 {
		return
	}
	at := w.r.IntN(len(w.post))
	if l := w.post[at]; w.r.IntN(5) > 0 && w.side[l.from] == w.side[l.to] {
		must(w.t, w.sites[l.to].Receive(l.entries))
	}
	if w.r.IntN(5) > 0 {
		w.post = slices.Delete(w.post, at, at+1)
	}
}

// heal ends the splits, and lets the post, as bad as before, run until the ledgers hold the same and the masters have no more to seal.
func (w *world) heal() {
	w.split(1)
	for range 200 {
		for _, master := range w.sites[:w.masters] {
			w.seal(master)
		}
		if !slices.ContainsFunc(w.sites, func(s *site) bool { return s.View().Digest() != w.sites[0].View().Digest() }) {
			return
		}
		for to := range w.sites {
			w.send(to)
			w.deliver()
			w.deliver()
		}
	}
	w.t.Fatal("the ledgers never came to hold the same entries")
}

func (w *world) compare() {
	v := w.sites[0].View()
	want := describe(v)
	for _, s := range w.sites[1:] {
		equal(w.t, describe(s.View()), want)
	}
	summary, err := w.sites[0].Verify()
	must(w.t, err)
	w.t.Logf("%d entries in %d chains", summary.Entries, summary.Chains)
	for g := range v.tables {
		if table := v.TableOf(g); table != nil {
			wellFormed(w.t, table)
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
