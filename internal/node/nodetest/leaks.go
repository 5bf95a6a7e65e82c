package nodetest

import (
	"go.uber.org/goleak"

	"tributary/gossip/gossiptest"
)

// Main runs tests that start nodes, and fails if they leave a goroutine behind.
func Main(m goleak.TestingM) {
	goleak.VerifyTestMain(m, gossiptest.LastProbe, gossiptest.LastProbeByTCP)
}
