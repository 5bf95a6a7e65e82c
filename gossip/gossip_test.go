package gossip

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"tributary/internal/waittest"
	"tributary/ledger"
)

func TestStartAndAnnounceLeaveNothingToChance(t *testing.T) {
	a := newNode(t, "a", noPace).start()
	big := ledger.Policy{Type: "big", Fields: []byte(`{"a":"` + strings.Repeat("x", 1<<20) + `"}`)}
	for _, big.ID = range []string{"takes", "several", "rounds"} {
		must(t, a.ledger.Publish(ledger.PutPolicy(big)))
	}
	b := newNode(t, "b", noPace).start(a.address)
	c := newNode(t, "c", noPace).start(b.address)
	if !united(a, b, c) {
		t.Fatal("Start returned before the nodes were level")
	}
	a.create("announced")
	must(t, a.Announce(t.Context()))
	if !united(a, b, c) {
		t.Fatal("Announce returned before the nodes were level")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := a.Announce(cancelled); err != nil {
		t.Errorf("Announce called a node that was known to be level: %v", err)
	}

	b.create("pulled")
	must(t, a.Pull(t.Context(), b.address))
	if !a.has("pulled") || c.has("pulled") {
		t.Error("Pull did not level just the two nodes")
	}
	c.create("refreshed")
	must(t, b.Refresh(t.Context()))
	if !b.has("refreshed") {
		t.Error("Refresh missed an entry")
	}
}

func TestNodesThatStartTogetherAnnounceToEachOther(t *testing.T) {
	nodes := []*node{newNode(t, "seed", noPace).start()}
	seed := nodes[0].address
	var starts sync.WaitGroup
	for i := range 5 {
		n := newNode(t, fmt.Sprint("n", i), noPace)
		nodes = append(nodes, n)
		starts.Go(func() { n.start(seed) })
	}
	starts.Wait()
	for _, n := range nodes {
		n.create(n.name)
		must(t, n.Announce(t.Context()))
		for _, other := range nodes {
			if !other.has(n.name) {
				t.Errorf("%s did not announce to %s", n.name, other.name)
			}
		}
	}
}

func TestEntriesSpreadUnannounced(t *testing.T) {
	a := newNode(t, "a", quickPace).start()
	b, c := newNode(t, "b", quickPace).start(a.address), newNode(t, "c", quickPace).start(a.address)
	b.create("d")
	c.create("e")
	unite(t, a, b, c)
	c.leave()
	unite(t, a, b)
	if a.Alive("c") || !a.Alive("b") {
		t.Errorf("the members are %v", a.Members())
	}
}

func TestReadyJoinsASeedThatStartedLater(t *testing.T) {
	seed := newNode(t, "seed", noPace).start()
	seed.create("d")
	seed.crash()
	early := newNode(t, "early", noPace).start(seed.address)
	if !early.Ready(t.Context()) {
		t.Error("a node whose peers are all away is not ready")
	}
	seed.start(seed.address)
	waittest.Until(t, patience, "the node was ready", func() bool { return early.Ready(t.Context()) })
	if !early.has("d") {
		t.Error("the node was ready before it had levelled")
	}
}

func TestRestartsInAnyOrderNeedNoAddressToJoin(t *testing.T) {
	a := newNode(t, "a", quickPace).start()
	nodes := []*node{a, newNode(t, "b", quickPace).start(a.address), newNode(t, "c", quickPace).start(a.address)}
	for round, order := range [][]int{{2, 1, 0}, {1, 0, 2}, {0, 2, 1}} {
		for _, n := range nodes {
			n.close(round == 0)
		}
		nodes[order[2]].address = anyPort
		for _, i := range order {
			nodes[i].start().create(fmt.Sprint("d", round, i))
		}
		unite(t, nodes...)
	}
	before := a.ledger.View().Digest()
	a.crash()
	a.start()
	unite(t, nodes...)
	if a.ledger.View().Digest() != before {
		t.Error("a restart that changed nothing published something")
	}
	a.crash()
	a.address = anyPort
	a.start()
	unite(t, nodes...)
}

func TestForgottenNodeIsFoundAgain(t *testing.T) {
	a := newNode(t, "a", quickPace).start()
	b := newNode(t, "b", quickPace).start(a.address)
	b.crash()
	unite(t, a)
	// With a blank disk and nothing to join, b is found only if a keeps calling.
	b.path += ".blank"
	b.start()
	unite(t, a, b)
}

func TestStrangerAtASavedAddressIsLeftAlone(t *testing.T) {
	a := newNode(t, "a", noPace).start()
	b := newNode(t, "b", noPace).start(a.address)
	b.crash()
	stranger := newNode(t, "stranger", noPace)
	stranger.address = b.address
	stranger.start()
	a.create("d")
	must(t, a.Announce(t.Context()))
	a.crash()
	a.start()
	if stranger.has("d") || a.Alive("stranger") {
		t.Error("two networks were mixed")
	}
}

func TestAnnounceSkipsAFrozenNodeAndWaitsForItOnce(t *testing.T) {
	t.Parallel()
	a := newNode(t, "a", noPace).start()
	b, c := newNode(t, "b", noPace).start(a.address), newNode(t, "c", noPace).start(a.address)
	c.crash()
	occupy(t, c.address)
	lagging := func() bool { return len(a.members.where(func(m *member) bool { return m.lagging })) == 1 }
	// The first call may still find the old connection, which fails at once.
	for i := 0; i < 3 && !lagging(); i++ {
		a.create(fmt.Sprint("d", i))
		must(t, a.Announce(t.Context()))
	}
	if !lagging() || !b.has("d0") {
		t.Fatal("Announce did not go on without the frozen node")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := a.Announce(cancelled); err != nil {
		t.Errorf("Announce waited again: %v", err)
	}
}

func TestSecondNodeOfANameIsRefused(t *testing.T) {
	a := newNode(t, "a", quickPace).start()
	b := newNode(t, "b", quickPace).start(a.address)
	before := a.ledger.View().Digest()
	for _, through := range []*node{a, b} {
		second := newNode(t, "b", quickPace)
		err := second.try(through.address)
		if err == nil || !strings.Contains(err.Error(), `a node named "b" is already running at `+b.address) {
			t.Fatalf("got %v", err)
		}
		second.leave()
	}
	unite(t, a, b)
	if a.ledger.View().Digest() != before || len(b.Refused()) > 0 {
		t.Error("the refused node left a mark")
	}
}

func TestYoungerNamesakeYieldsWhenNetworksMeet(t *testing.T) {
	older, younger := newNode(t, "twin", quickPace).start(), newNode(t, "twin", quickPace).start()
	bridge := newNode(t, "bridge", quickPace).start(older.address, younger.address)
	waittest.Until(t, patience, "one was refused", func() bool { return len(younger.Refused()) > 0 })
	younger.leave()
	unite(t, older, bridge)
	if len(older.Refused()) > 0 {
		t.Error("both were refused")
	}
}

func TestBadConfiguration(t *testing.T) {
	if err := newNode(t, "a", noPace).try("no port"); err == nil || !strings.Contains(err.Error(), `"no port"`) {
		t.Errorf("got %v", err)
	}
	if err := newNode(t, strings.Repeat("n", maxNameBytes+1), noPace).try(); err == nil || !strings.Contains(err.Error(), "255") {
		t.Errorf("got %v", err)
	}
}

func TestNodeIsNotReadyBetweenAnAnswerAndLevelling(t *testing.T) {
	t.Parallel()
	vacant := newNode(t, "vacant", noPace).start()
	vacant.crash()
	early := newNode(t, "early", noPace).start(vacant.address)
	seed := newNode(t, "seed", noPace)
	seed.address = vacant.address
	// The seed knows a frozen node, which the newcomer must ask about its name before it levels.
	frozen := newNode(t, "frozen", noPace).start(seed.start().address)
	frozen.crash()
	occupy(t, frozen.address)
	seed.create("d")
	waittest.Until(t, patience, "the node was ready", func() bool { return early.Ready(t.Context()) })
	if !early.has("d") {
		t.Error("the node was ready before it had levelled")
	}
}
