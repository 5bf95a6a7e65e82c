package gossip

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/peer"
	"tributary/internal/waittest"
	"tributary/ledger"
)

// note is a policy with a type of its own, by which it is found again.
func note(kind string) ledger.Change {
	return ledger.PutPolicy(ledger.Policy{Type: kind, ID: "1", Fields: []byte(`{}`)})
}

func (n *node) write(kind string) {
	n.t.Helper()
	must(n.t, n.Publish(n.t.Context(), note(kind)))
}

func (n *node) holds(kind string) bool { return len(n.ledger.View().Policies(kind)) > 0 }

func (n *node) global(kind string) bool {
	policies := n.ledger.View().Policies(kind)
	return len(policies) > 0 && !slices.ContainsFunc(policies, func(p ledger.Policy) bool { return n.Standing(p) != ledger.Global })
}

func TestOneOfClashingPublicationsFails(t *testing.T) {
	t.Parallel()
	m := newMaster(t, "m", noPace).start()
	nodes := []*node{m, newMaster(t, "second", noPace).start(m.address), newNode(t, "a", noPace).start(m.address), newNode(t, "b", noPace).start(m.address)}
	for round := range 5 {
		errs := make([]error, len(nodes))
		var publishing sync.WaitGroup
		for i, n := range nodes {
			publishing.Go(func() { errs[i] = n.Publish(t.Context(), ledger.CreateDatabase(fmt.Sprint("d", round))) })
		}
		publishing.Wait()
		if rest := slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return pgerr.Is(err, pgerr.DuplicateDatabase) }); len(rest) != 1 || rest[0] != nil {
			t.Fatalf("got %v", errs)
		}
		for _, n := range nodes {
			if !n.global(ledger.AnyType) {
				t.Fatalf("%s holds a policy that is not sealed", n.name)
			}
		}
	}
	for _, n := range nodes {
		if address, _ := n.Master(); address != m.address {
			t.Errorf("%s takes %s for the master", n.name, address)
		}
	}
	m.crash()
	nodes[2].write("later")
	if !nodes[2].global("later") {
		t.Error("the second master did not stand in")
	}
}

func TestMasterThatReturnsSealsTheBacklog(t *testing.T) {
	t.Parallel()
	m := newMaster(t, "m", noPace).start()
	a, b := newNode(t, "a", noPace).start(m.address), newNode(t, "b", noPace).start(m.address)
	for _, disk := range []string{"kept", "lost"} {
		m.crash()
		a.write(disk)
		if !b.holds(disk) || a.global(disk) || b.global(disk) {
			t.Fatal("a policy did not go ahead as local")
		}
		if disk == "lost" {
			m.path += ".blank"
		}
		m.start(b.address)
		if !a.global(ledger.AnyType) || !b.global(ledger.AnyType) {
			t.Fatalf("a master that %s its disk left a backlog", disk)
		}
	}
}

func TestFrozenMasterIsWaitedForOnce(t *testing.T) {
	t.Parallel()
	m := newMaster(t, "m", noPace).start()
	a := newNode(t, "a", noPace).start(m.address)
	asked := make(chan bool, 10)
	takeTurn.Handle(m.config.Server, func(ctx context.Context, _ *peer.ServerStream[turnRequest, turnReply]) error {
		asked <- true
		<-ctx.Done()
		return nil
	})
	for _, kind := range []string{"first", "second", "third"} {
		a.write(kind)
		if !a.holds(kind) || a.global(kind) {
			t.Fatal("a policy did not go ahead as local")
		}
	}
	if len(asked) != 1 {
		t.Errorf("the master was asked %d times", len(asked))
	}
	takeTurn.Handle(m.config.Server, m.answerTurn)
	a.repair()
	waittest.Until(t, patience, "the backlog was sealed", func() bool { return a.global(ledger.AnyType) })
}

func TestFrozenPublisherLosesItsTurn(t *testing.T) {
	t.Parallel()
	m := newMaster(t, "m", noPace).start()
	frozen, a := newNode(t, "frozen", noPace).start(m.address), newNode(t, "a", noPace).start(m.address)
	stream, err := takeTurn.Open(t.Context(), frozen.config.Pool, m.address)
	must(t, err)
	defer stream.Close()
	must(t, stream.Send(&turnRequest{From: frozen.identity()}))
	_, err = stream.Recv()
	must(t, err)

	impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := a.Publish(impatient, note("abandoned")); err == nil || a.holds("abandoned") {
		t.Errorf("a publication that was given up in the queue gave %v", err)
	}
	a.write("waited")
	if !a.global("waited") {
		t.Error("the policy was not sealed")
	}
}

func TestWithoutAMasterASecondCopyMakesGlobal(t *testing.T) {
	t.Parallel()
	a := newNode(t, "a", noPace).start()
	a.write("alone")
	if _, ok := a.Master(); ok || !a.global("alone") {
		t.Error("a lone node waits for another")
	}
	b := newNode(t, "b", noPace).start(a.address)
	a.write("shared")
	if !a.global(ledger.AnyType) || !b.global(ledger.AnyType) {
		t.Error("a policy that two nodes hold is local")
	}
	b.crash()
	a.write("unshared")
	must(t, a.Pull(t.Context(), a.address))
	if a.global("unshared") || !a.global("shared") {
		t.Error("the standings are wrong while the second node is away")
	}
	b.start()
	must(t, a.Announce(t.Context()))
	if !a.global("unshared") {
		t.Error("the policy is still local")
	}
}

func TestVerifyFindsAForkBetweenNodes(t *testing.T) {
	t.Parallel()
	for _, extra := range []int{0, 1} {
		a := newNode(t, "a", noPace).start()
		b := newNode(t, "b", noPace).start(a.address)
		if summary, err := a.Verify(t.Context()); err != nil || summary != (ledger.Summary{Chains: 2, Entries: 2}) {
			t.Fatalf("got %v, %v", summary, err)
		}
		// Two ledgers with one key stand for a process that was cloned as it ran.
		for i, n := range []*node{a, b} {
			clone, err := ledger.Open(ledger.Config{Path: n.path + ".clone", Node: "clone", Random: bytes.NewReader(make([]byte, 32))})
			must(t, err)
			for j := range 1 + i*extra {
				must(t, clone.Publish(note(fmt.Sprint(n.name, j))))
			}
			must(t, n.ledger.Receive(clone.Missing(nil)))
			must(t, clone.Close())
		}
		for _, n := range []*node{a, b} {
			if _, err := n.Verify(t.Context()); !pgerr.Is(err, pgerr.DataCorrupted) || !strings.Contains(err.Error(), "forks its chain") {
				t.Errorf("%s got %v", n.name, err)
			}
		}
	}
}
