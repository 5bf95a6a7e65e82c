package gossip

import (
	"cmp"
	"slices"
	"sync"

	"tributary/ledger"
)

const instanceLength = 12

// identity tells one process from another.
type identity struct {
	Name     string `json:"name"`
	Instance string `json:"instance"`
	Address  string `json:"address"`
	// Started and Settled, which says that Start is through, decide between namesakes.
	Started int64 `json:"started,omitempty"`
	Settled bool  `json:"settled,omitempty"`
}

func (who identity) is(other identity) bool { return who.Instance == other.Instance }

func (g *Gossip) identity() identity {
	self := g.self
	self.Settled = g.settled.Load()
	return self
}

// member is another process that is taken to be alive.
type member struct {
	identity
	// listed says that memberlist watches it. One known only from a call is about to be.
	listed bool
	// digest is the last that it is known to have had.
	digest ledger.Digest
	// lagging says that it missed a bound, and is not waited for until it answers.
	lagging bool
	// turn admits one background exchange at a time, so that those behind it can be spared.
	turn chan struct{}
}

func (m *member) answered() bool { return m.digest != "" }

type members struct {
	mu         sync.Mutex
	byInstance map[string]*member
}

// heard records a call to or from a process, which shows that no other is at its address.
func (ms *members) heard(who identity, digest ledger.Digest) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	for instance, m := range ms.byInstance {
		if m.Address == who.Address && instance != who.Instance {
			delete(ms.byInstance, instance)
		}
	}
	m := ms.ensure(who)
	m.identity, m.digest, m.lagging = who, digest, false
}

func (ms *members) list(who identity) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	ms.ensure(who).listed = true
}

func (ms *members) ensure(who identity) *member {
	if ms.byInstance[who.Instance] == nil {
		ms.byInstance[who.Instance] = &member{identity: who, turn: make(chan struct{}, 1)}
	}
	return ms.byInstance[who.Instance]
}

func (ms *members) update(instance string, change func(*member)) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if m := ms.byInstance[instance]; m != nil {
		change(m)
	}
}

func (ms *members) remove(instance string) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	delete(ms.byInstance, instance)
}

// where copies the members that pass the test.
func (ms *members) where(test func(*member) bool) []member {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	var found []member
	for _, m := range ms.byInstance {
		if test(m) {
			found = append(found, *m)
		}
	}
	return found
}

func everyone(*member) bool { return true }

// Member is a live node.
type Member struct{ Name, Address string }

// Members lists the live nodes by name, this one included. A node that
// crashes stays listed for some seconds, so a call must not wait for this to change.
func (g *Gossip) Members() []Member {
	others := g.members.where(everyone)
	slices.SortFunc(others, func(a, b member) int { return cmp.Compare(b.Started, a.Started) })
	all := []Member{{g.self.Name, g.self.Address}}
	for _, m := range others {
		all = append(all, Member{m.Name, m.Address})
	}
	slices.SortStableFunc(all, func(a, b Member) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b Member) bool { return a.Name == b.Name })
}

// Alive reports whether Members lists the node.
func (g *Gossip) Alive(name string) bool {
	return name == g.self.Name || len(g.members.where(func(m *member) bool { return m.Name == name })) > 0
}
