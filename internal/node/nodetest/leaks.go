package nodetest

import "go.uber.org/goleak"

// Main runs tests that start nodes, and fails if they leave a goroutine behind. memberlist's
// last probe is no leak: nothing can interrupt it, and it ends by itself within seconds.
func Main(m goleak.TestingM) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"),
		goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode.func2"))
}
