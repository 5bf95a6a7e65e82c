package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"tributary/testsql/chaos/links"
)

// injector causes faults, at most two at once. The seed fixes their order, victims and lengths.
type injector struct {
	*workload
	dice   *rand.Rand
	began  time.Time
	active []fault
	// brief keeps every fault short.
	brief bool
}

// fault is one that has begun and must be ended.
type fault struct {
	// victim is nil for a fault of the links.
	victim *node
	until  time.Time
	end    func()
}

type cause struct {
	name string
	// share is how many of a round of faults are of this kind.
	share int
	begin func(*injector) (what string)
}

var causes = []cause{
	{"kill", 6, (*injector).kill},
	{"freeze", 4, (*injector).freeze},
	{"split", 4, (*injector).split},
	{"isolate", 2, (*injector).isolate},
	{"cut", 2, (*injector).cut},
	{"crash the store", 1, (*injector).crashStore},
	{"wipe", 1, (*injector).wipe},
}

// inject causes one brief fault of each kind and then shuffled rounds of them, and returns once all have ended.
func (in *injector) inject(count int) {
	in.began = time.Now()
	var round []cause
	for _, c := range causes {
		round = append(round, slices.Repeat([]cause{c}, c.share)...)
	}
	next := slices.Clone(causes)
	for number := range count {
		if len(next) == 0 {
			next = slices.Clone(round)
			in.dice.Shuffle(len(next), func(i, j int) { next[i], next[j] = next[j], next[i] })
		}
		in.brief = number < len(causes)
		in.pass(time.Duration(300+in.dice.IntN(900)) * time.Millisecond)
		in.drain(1)
		what := next[0].begin(in)
		in.t.Logf("%5.1fs, write %d, fault %d: %s %s", time.Since(in.began).Seconds(), in.writeCount(), number+1, next[0].name, what)
		next = next[1:]
	}
	in.drain(0)
	in.checkRunning(in.all...)
}

// pass lets time go by, and ends the faults that fall due.
func (in *injector) pass(d time.Duration) {
	until := time.Now().Add(d)
	for len(in.active) > 0 && in.active[0].until.Before(until) {
		in.drain(len(in.active) - 1)
	}
	time.Sleep(time.Until(until))
}

// drain waits until no more than so many faults are left.
func (in *injector) drain(left int) {
	for len(in.active) > left {
		time.Sleep(time.Until(in.active[0].until))
		in.active[0].end()
		in.active = in.active[1:]
	}
}

// hold keeps a fault going. One in six outlasts the silence after which nodes give each other up.
func (in *injector) hold(victim *node, end func()) string {
	length := time.Duration(200+in.dice.IntN(1300)) * time.Millisecond
	if in.dice.IntN(6) == 0 && !in.brief {
		length += 3500 * time.Millisecond
	}
	in.active = append(in.active, fault{victim, time.Now().Add(length), end})
	slices.SortFunc(in.active, func(a, b fault) int { return a.until.Compare(b.until) })
	return fmt.Sprint(" for ", length)
}

// spare ends early whatever fault the victim already has.
func (in *injector) spare(victim *node) {
	if i := slices.IndexFunc(in.active, func(f fault) bool { return f.victim == victim }); i >= 0 {
		in.active[i].end()
		in.active = slices.Delete(in.active, i, i+1)
	}
}

func (in *injector) checkRunning(nodes ...*node) {
	for _, n := range nodes {
		if !n.Running() {
			in.t.Fatalf("%s ended by itself", n.Name)
		}
	}
}

// victim is most often a replica.
func (in *injector) victim() *node {
	nodes := slices.Concat(in.replicas, in.all)
	return nodes[in.dice.IntN(len(nodes))]
}

func (in *injector) runningVictim() *node {
	victim := in.victim()
	in.spare(victim)
	in.checkRunning(victim)
	return victim
}

func (in *injector) kill() string {
	victim := in.runningVictim()
	victim.Kill()
	return victim.Name + in.hold(victim, func() { in.start(victim) })
}

func (in *injector) freeze() string {
	victim := in.runningVictim()
	victim.Freeze()
	return victim.Name + in.hold(victim, victim.Thaw)
}

// sever cuts the links from one node to others.
func (in *injector) sever(one *node, others ...*node) string {
	in.spare(nil)
	condition, how := links.Silent, " silently"
	if in.dice.IntN(2) == 0 {
		condition, how = links.Resetting, " with resets"
	}
	in.setLinks(one, others, condition)
	return one.Name + how + in.hold(nil, func() { in.setLinks(one, others, links.Whole) })
}

// split parts a replica from the other two. All three still hear from the other nodes.
func (in *injector) split() string {
	return in.sever(in.replicas[in.dice.IntN(len(in.replicas))], in.replicas...)
}

// isolate leaves a node with its clients alone.
func (in *injector) isolate() string { return in.sever(in.victim(), in.all...) }

func (in *injector) cut() string {
	pair := in.dice.Perm(len(in.all))
	return in.all[pair[0]].Name + " from " + in.sever(in.all[pair[1]], in.all[pair[0]])
}

func (in *injector) crashStore() string {
	if err := in.store.Restart(); err != nil {
		in.t.Fatal(err)
	}
	return "of " + in.inPostgres.Name
}

// wipe replaces a replica's disk with an empty one, at a moment when it holds nothing alone.
func (in *injector) wipe() string {
	victim := in.replicas[in.dice.IntN(len(in.replicas))]
	in.drain(0)
	func() {
		in.turn.Lock()
		defer in.turn.Unlock()
		in.awaitLevel()
		in.checkRunning(victim)
		victim.Kill()
	}()
	if err := os.RemoveAll(victim.Data); err != nil {
		in.t.Fatal(err)
	}
	if victim == in.inPostgres {
		in.prefix += "x"
		victim.Flags = append(victim.Flags, "--store-prefix", in.prefix)
	}
	in.start(victim)
	return victim.Name
}
