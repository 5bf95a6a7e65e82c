package gossip

import (
	"slices"
	"sync"
	"time"
)

// absentee is how the calls to one address have gone.
type absentee struct {
	// instance is the last that answered there, which may go by another address.
	instance string
	// met says that a meeting with a node that answered there has run to its end.
	met     bool
	failed  time.Time
	calling bool
	pause   time.Duration
	next    time.Time
}

type absentees struct {
	mu        sync.Mutex
	byAddress map[string]*absentee
}

func (as *absentees) with(address string, use func(*absentee)) {
	as.mu.Lock()
	defer as.mu.Unlock()
	if as.byAddress[address] == nil {
		as.byAddress[address] = &absentee{}
	}
	use(as.byAddress[address])
}

// greeted records which instance answered, if any.
func (as *absentees) greeted(address, instance string) {
	as.with(address, func(a *absentee) {
		switch instance {
		case "":
			a.failed = time.Now()
		case a.instance:
			a.failed = time.Time{}
		default:
			*a = absentee{instance: instance, met: a.met, calling: a.calling}
		}
	})
}

func (as *absentees) instanceAt(address string) (instance string) {
	as.with(address, func(a *absentee) { instance = a.instance })
	return instance
}

func (as *absentees) meetingEnded(targets []target, found []identity) {
	for _, t := range targets {
		as.with(t.address, func(a *absentee) { a.met = a.met || slices.ContainsFunc(found, identity{Instance: a.instance}.is) })
	}
}

func (as *absentees) met(address string) (met bool) {
	as.with(address, func(a *absentee) { met = a.met })
	return met
}

// justFailed spares a meeting a second wait for the same silent node.
func (as *absentees) justFailed(address string, within time.Duration) (failed bool) {
	as.with(address, func(a *absentee) { failed = time.Since(a.failed) < within })
	return failed
}

// attempt gives nil unless a call is due. The pause after each doubles, up to four paces.
func (as *absentees) attempt(address string, pace time.Duration) (finish func()) {
	as.with(address, func(a *absentee) {
		if a.calling || time.Now().Before(a.next) {
			return
		}
		a.calling = true
		finish = func() {
			as.with(address, func(a *absentee) {
				a.calling, a.next = false, time.Now().Add(a.pause)
				a.pause = min(2*a.pause+pace/8, 4*pace)
			})
		}
	})
	return finish
}
