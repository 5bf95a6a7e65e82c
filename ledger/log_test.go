package ledger

import (
	"os"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
)

// threeEntries publishes one entry, and then two together.
func threeEntries(t *testing.T) *site {
	s := newSite(t, "a", 1)
	s.publish(CreateDatabase("one"))
	s.publish(CreateDatabase("two"), DropDatabase("one"))
	return s
}

func TestReceiveRefusesTampering(t *testing.T) {
	a, b := threeEntries(t), newSite(t, "b", 1)
	genuine := a.Missing(nil)
	for _, edit := range []func(*Entry){
		func(e *Entry) { e.Chain = "zz" },
		func(e *Entry) { e.Sequence++ },
		func(e *Entry) { e.Previous = "" },
		func(e *Entry) { e.Clock++ },
		func(e *Entry) { e.Time++ },
		func(e *Entry) { e.Author = "b" },
		func(e *Entry) { e.Op = Put },
		func(e *Entry) { e.Type, e.ID = e.Type+e.ID[:1], e.ID[1:] },
		func(e *Entry) { e.Body = strings.Replace(e.Body, "one", "two", 1) },
		func(e *Entry) { e.Supersedes = nil },
		func(e *Entry) { e.Seals, e.Supersedes = e.Supersedes, nil },
		func(e *Entry) { e.More = true },
		func(e *Entry) { e.Signature = nil },
	} {
		entries := slices.Clone(genuine)
		edit(&entries[2])
		fails(t, b.Receive(entries), pgerr.DataCorrupted, "edited")
	}
	fails(t, b.Receive(genuine[1:]), pgerr.DataCorrupted, "follows an entry that is missing")
	fails(t, b.Receive(genuine[:2]), pgerr.DataCorrupted, "next entry that is missing")
	equal(t, b.View().Digest(), Empty().Digest())

	must(t, b.Receive(slices.Concat(genuine, genuine)))
	fork := sign(a.key, nil, []*record{newRecord(Entry{Op: Put, Type: "x", ID: "x", Body: "{}"})})
	fails(t, b.Receive([]Entry{fork[0].Entry}), pgerr.DataCorrupted, "forks")
	equal(t, b.View().Digest(), a.View().Digest())
}

func TestVerifyFindsDamageToTheFile(t *testing.T) {
	for damage, want := range map[string]string{
		`UPDATE entries SET entry = replace(entry, 'two', 'six')`: "edited",
		`UPDATE entries SET entry = 'x' WHERE position = 2`:       "position 2",
		`DELETE FROM entries WHERE position = 1`:                  "follows an entry that is missing",
		`DELETE FROM entries WHERE position = 3`:                  "next entry that is missing",
		`DELETE FROM entries WHERE position > 1`:                  "entry 2 of chain",
		`DELETE FROM entries`:                                     "missing from the file",
		`UPDATE heads SET hash = 'other'`:                         "forks",
	} {
		s := threeEntries(t)
		summary, err := s.Verify()
		must(t, err)
		equal(t, summary, Summary{Chains: 1, Entries: 3})
		_, err = s.file.db.Exec(damage)
		must(t, err)
		_, err = s.Verify()
		fails(t, err, pgerr.DataCorrupted, want)
		_, err = Open(s.config)
		fails(t, err, pgerr.DataCorrupted, want)
		fails(t, err, pgerr.DataCorrupted, "--join")
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	s := threeEntries(t)
	_, err := s.file.db.Exec(`PRAGMA user_version = 2`)
	must(t, err)
	_, err = Open(s.config)
	fails(t, err, pgerr.FeatureNotSupported, "format 2, from a newer Tributary")
}

func TestAnEntryOfANewerFormatIsNotTaken(t *testing.T) {
	s := threeEntries(t)
	before := s.View().Digest()
	later := sign(s.key, s.View().heads, []*record{newRecord(Entry{Format: entryVersion + 1, Op: Put, Type: "x", ID: "x", Body: "{}"})})[0].Entry
	fails(t, s.Receive([]Entry{later}), pgerr.FeatureNotSupported, "format 2, from a newer Tributary")
	later.Format = entryVersion
	fails(t, s.Receive([]Entry{later}), pgerr.DataCorrupted, "signature")
	if s.View().Digest() != before {
		t.Error("the ledger has changed")
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	s := threeEntries(t)
	_, err := s.file.db.Exec(`CREATE TRIGGER full BEFORE INSERT ON entries WHEN new.entry LIKE '%five%' BEGIN SELECT raise(FAIL, 'disk full'); END`)
	must(t, err)
	fails(t, s.Publish(CreateDatabase("four"), CreateDatabase("five")), pgerr.IOError, "disk full")
	s.publish(CreateDatabase("six"))
	s.restart()
	equal(t, s.View().Databases(), []string{"postgres", "six", "two"})
}

func TestClonedDiskForksNoChain(t *testing.T) {
	a := threeEntries(t)
	a.restart()
	data, err := os.ReadFile(a.config.Path)
	must(t, err)
	config := a.config
	config.Path += ".copy"
	must(t, os.WriteFile(config.Path, data, 0o600))
	clone := openSite(t, config)
	a.publish(CreateDatabase("here"))
	clone.publish(CreateDatabase("there"))
	level(a, clone)
	equal(t, a.View().Databases(), []string{"here", "postgres", "there", "two"})
}

func TestPagesEndBetweenPublications(t *testing.T) {
	a, b := newSite(t, "a", 1), newSite(t, "b", 1)
	big := func(id string) Change {
		return PutPolicy(Policy{Type: "big", ID: id, Fields: []byte(`{"a":"` + strings.Repeat("x", pageBytes) + `"}`)})
	}
	a.publish(big("1"), big("2"))
	a.publish(big("3"))
	equal(t, len(a.Missing(nil)), 2)
	b.pull(a)
	equal(t, b.View().Digest(), a.View().Digest())
}
