package ledger

import (
	"fmt"
	"os"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
)

func note(id, text string) Change {
	return PutPolicy(Policy{Type: "note", ID: id, Fields: fmt.Appendf(nil, `{"text":%q}`, text)})
}

func (s *site) seal(from ...*site) {
	s.t.Helper()
	for _, other := range from {
		s.pull(other)
	}
	must(s.t, s.Seal())
}

// only spells out the one policy of a type, and whether it is sealed.
func (s *site) only(kind string) string {
	s.t.Helper()
	policies := s.View().Policies(kind)
	equal(s.t, len(policies), 1)
	return fmt.Sprint(string(policies[0].Fields), " ", s.View().Sealed(policies[0]))
}

func TestSealedRevisionBeatsALaterOne(t *testing.T) {
	early, late, master := newSite(t, "early", 1), newSite(t, "late", 2), newSite(t, "master", 3)
	early.publish(note("n", "early"))
	late.publish(note("n", "late"))
	master.seal(early)
	late.pull(early)
	equal(t, late.only("note"), `{"text":"late"} false`)
	level(late, master)
	equal(t, late.only("note"), `{"text":"early"} true`)

	before := master.View()
	master.seal()
	equal(t, master.View() == before, true)

	late.publish(note("n", "updated"))
	equal(t, late.only("note"), `{"text":"updated"} false`)
	master.seal(late)
	equal(t, master.only("note"), `{"text":"updated"} true`)
}

func TestFirstSealStandsAgainstAnotherMaster(t *testing.T) {
	early, late := newSite(t, "early", 1), newSite(t, "late", 2)
	first, second := newSite(t, "master", 3), newSite(t, "master", 4)
	early.publish(note("n", "early"))
	early.create("t", "x int4")
	late.publish(note("n", "late"))
	winner := late.create("t", "y text")
	first.seal(late)
	second.seal(early)
	level(first, second)
	equal(t, second.only("note"), `{"text":"late"} true`)
	equal(t, second.table("t"), winner)
}

func TestSealedTableKeepsItsName(t *testing.T) {
	early, late, master := newSite(t, "early", 1), newSite(t, "late", 2), newSite(t, "master", 3)
	loser, winner := early.create("t", "x int4"), late.create("t", "y text")
	early.publish(Host(loser, "far"))
	master.seal(late)
	// The seal reaches this site after the revision that it names has been superseded.
	late.alter("t", func(t *schema.Table) { addColumn(t, "z text") })
	late.pull(early)
	equal(t, late.table("t"), loser)
	level(late, master)
	equal(t, shape(late.table("t")), "t(y text, z text)")
	fails(t, late.View().Conflict(winner.Generation), pgerr.ObjectNotInPrerequisiteState, "cluster far")

	master.seal()
	for _, p := range master.View().Policies("table") {
		equal(t, master.View().Sealed(p), p.record.ID == string(winner.Generation))
	}
	master.publish(master.View().DropTable(master.table("t")))
	master.seal()
	equal(t, master.table("t"), loser)
	equal(t, master.View().Sealed(master.View().Policies("table")[0]), true)
}

func TestSealedRevisionOfATableWinsTheClash(t *testing.T) {
	early, late, master := newSite(t, "early", 1), newSite(t, "late", 2), newSite(t, "master", 3)
	early.create("t", "a int4")
	level(early, late)
	early.alter("t", func(t *schema.Table) { addColumn(t, "c text"); addColumn(t, "d text") })
	late.alter("t", func(t *schema.Table) { addColumn(t, "c bool") })
	master.seal(late)
	master.pull(early)
	equal(t, master.View().Sealed(master.View().Policies("table")[0]), false)
	master.seal()
	level(early, master)
	equal(t, shape(early.table("t")), "t(a int4, c bool, d text)")
	equal(t, early.View().Sealed(early.View().Policies("table")[0]), true)
}

func TestSealDoesNotReviveALostClaim(t *testing.T) {
	early, late, master := newSite(t, "early", 1), newSite(t, "late", 2), newSite(t, "master", 3)
	table := early.create("t", "id int4")
	level(early, late)
	id := table.Columns[0].ID
	early.publish(ClaimBlock(table, id, "early"))
	late.publish(ClaimBlock(table, id, "late"))
	master.seal(late)
	level(early, late)
	level(late, master)
	equal(t, len(late.View().Blocks(table.Generation, id, "late")), 0)
	equal(t, len(late.View().Blocks(table.Generation, id, "early")), 1)
}

func TestSealComesAfterWhatItNames(t *testing.T) {
	a, master := newSite(t, "a", 1), newSite(t, "master", 2)
	a.publish(note("n", "text"))
	master.seal(a)
	fails(t, newSite(t, "b", 3).Receive(master.Missing(a.View().Heads())), pgerr.DataCorrupted, "seals an entry that is missing")
}

func TestVerifyFindsAFileRolledBackUnderTheNode(t *testing.T) {
	s := threeEntries(t)
	_, err := s.file.db.Exec(`DELETE FROM entries WHERE position > 1; DELETE FROM heads`)
	must(t, err)
	_, err = s.Verify()
	fails(t, err, pgerr.DataCorrupted, "entry 2 of chain")
}

func TestFileThatIsNoDatabaseSaysHowToRecover(t *testing.T) {
	s := threeEntries(t)
	must(t, s.Close())
	must(t, os.WriteFile(s.config.Path, []byte("this is not a ledger"), 0o600))
	_, err := Open(s.config)
	equal(t, fmt.Sprint(err), "the ledger cannot be used: file is not a database (26); restore it from a backup, or "+s.remedy())
}

// BenchmarkPublish publishes and seals one policy in a ledger that holds 10,000, leaving out the wait for the disk.
func BenchmarkPublish(b *testing.B) {
	l, err := Open(Config{Path: b.TempDir() + "/ledger.db"})
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	check(err)
	defer func() { check(l.Close()) }()
	_, err = l.file.db.Exec(`PRAGMA synchronous = OFF`)
	check(err)
	var changes []Change
	for i := range 10_000 {
		changes = append(changes, note(fmt.Sprint(i), "text"))
	}
	check(l.Publish(changes...))
	check(l.Seal())
	n := 0
	for _, sealing := range []bool{false, true} {
		b.Run(fmt.Sprint("sealing=", sealing), func(b *testing.B) {
			for b.Loop() {
				n++
				check(l.Publish(note("0", fmt.Sprint(n))))
				if sealing {
					check(l.Seal())
				}
			}
		})
	}
}
