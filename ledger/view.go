package ledger

import (
	"encoding/hex"
	"maps"
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// View is the ledger at one moment. It never changes, and neither may anything
// that its look-ups return. A definition is the same pointer for as long as it stands.
type View struct {
	// revisions holds each policy's puts that nothing supersedes, the winner last.
	revisions   map[key][]*record
	sealed      seals[*record] // of those revisions
	sealedNames seals[bearer]
	heads       Heads
	clock       int64
	sum         [16]byte
	digest      Digest
	replaced    chan struct{}
	err         error

	databases map[string]int // the latest life that was created
	ended     map[string]int // the latest life that was dropped
	tables    map[tree.Generation]tableState
	bearers   map[relation][]tree.Generation // the tables that claim a name, the winner first
	past      map[relation][]tree.Generation // every table that ever had it, sorted
	views     map[relation]*schema.View
	rules     map[relation]schema.PartitionRule
	hosts     map[tree.Generation]hosts
	claims    map[serial][]*record
	roster    roster
	retired   map[retiredBody]bool // shared between views

	distributions map[relation]Distribution
	namespace     *namespace // shared between views

	users     map[string]userState // by ID
	userNames map[string][]string  // the IDs that claim a name, the winner first
	grants    map[Grant]bool
}

// Empty is the view of a ledger with no entries. Drafts of it serve where there is no node.
func Empty() *View { return (&View{namespace: new(namespace)}).next() }

// next is a copy to fold entries into. It shares v's lists, so those are replaced and never edited.
func (v *View) next() *View {
	n := *v
	n.revisions, n.heads = copied(v.revisions), copied(v.heads)
	n.sealed, n.sealedNames = copied(v.sealed), copied(v.sealedNames)
	n.databases, n.ended = copied(v.databases), copied(v.ended)
	n.tables, n.bearers, n.past = copied(v.tables), copied(v.bearers), copied(v.past)
	n.views, n.rules, n.distributions = copied(v.views), copied(v.rules), copied(v.distributions)
	n.hosts, n.claims = copied(v.hosts), copied(v.claims)
	n.users, n.userNames, n.grants = copied(v.users), copied(v.userNames), copied(v.grants)
	n.digest = Digest(hex.EncodeToString(n.sum[:]))
	return &n
}

func copied[M ~map[K]V, K comparable, V any](m M) M {
	if m == nil {
		return M{}
	}
	return maps.Clone(m)
}

// fold takes in r, which must come after the entries that it supersedes or seals.
func (v *View) fold(r *record) {
	v.clock = max(v.clock, r.Clock)
	if r.Op == Seal {
		for _, revision := range r.seals {
			v.foldSeal(revision, r.Clock)
		}
		return
	}
	v.touch(r)
	var superseded typed
	live := without(v.revisions[r.key()], func(old *record) bool {
		gone := slices.Contains(r.Supersedes, old.hash)
		if gone {
			delete(v.sealed, old)
		}
		if gone && old.body != nil {
			superseded = old.body
		}
		return gone
	})
	if r.Op == Put {
		live = inserted(live, r, v.winnerLast)
	}
	setList(v.revisions, r.key(), live)
	if r.body != nil {
		r.body.fold(v, r)
	} else if superseded != nil {
		// A plain entry takes a typed revision out of the look-ups, and brings nothing in.
		v.refold(superseded, r.key())
	}
}

// refold brings the look-ups up to date with a policy's revisions, with no new one.
func (v *View) refold(body typed, k key) { body.fold(v, &record{Entry: Entry{Type: k.kind, ID: k.id}}) }

// advance makes r the head of its chain.
func (v *View) advance(r *record) {
	v.heads[r.Chain] = Head{r.Sequence, r.hash}
	sum, _ := hex.DecodeString(string(r.hash))
	for i := range v.sum {
		v.sum[i] ^= sum[i]
	}
	v.digest = Digest(hex.EncodeToString(v.sum[:]))
}

// typedRevisions lists a policy's revisions that have a typed body, the winner last.
func (v *View) typedRevisions(k key) []*record {
	return without(v.revisions[k], func(r *record) bool { return r.body == nil })
}

// latest is the body of the revision that wins, if there is one.
func latest[B typed](v *View, k key) (body B, ok bool) {
	if live := v.typedRevisions(k); len(live) > 0 {
		body, ok = live[len(live)-1].body.(B)
	}
	return body, ok
}

// Heads lists the last entry of each chain. A draft has those of the view that it came from.
func (v *View) Heads() Heads { return v.heads }

// Digest stands for Heads.
func (v *View) Digest() Digest { return v.digest }

// Replaced is closed once the ledger has a newer view.
func (v *View) Replaced() <-chan struct{} { return v.replaced }

// inserted is a sorted list with one more item.
func inserted[T any](list []T, item T, compare func(a, b T) int) []T {
	at, found := slices.BinarySearchFunc(list, item, compare)
	if found {
		return list
	}
	return slices.Concat(list[:at], []T{item}, list[at:])
}

func without[T any](list []T, unwanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

func setList[K comparable, T any](m map[K][]T, k K, list []T) {
	if len(list) == 0 {
		delete(m, k)
	} else {
		m[k] = list
	}
}
