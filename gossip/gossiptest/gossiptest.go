// Package gossiptest is for tests that run gossip.
package gossiptest

import "go.uber.org/goleak"

// memberlist's last probe is no leak: nothing can interrupt it, and it ends by itself within seconds.
const probe = "github.com/hashicorp/memberlist.(*Memberlist).probeNode"

// LastProbe and LastProbeByTCP leave out of a search for leaks what a stopped node may still be running.
var LastProbe, LastProbeByTCP = goleak.IgnoreAnyFunction(probe), goleak.IgnoreAnyFunction(probe + ".func2")
