package node

import (
	"time"
)

// drainPace is how often a draining node looks whether its work is done.
const drainPace = 10 * time.Millisecond

// drainer is a service that can finish its work. The first call of drain stops it taking more, and each says whether it is done.
type drainer struct {
	name  string
	drain func() (done bool)
}

// atDrain is called in the order of the start, so that a service is asked after those that give it work.
func (n *Node) atDrain(name string, drain func() (done bool)) {
	n.drainers = append([]drainer{{name, drain}}, n.drainers...)
}

// Drain is Stop, once the work under way is done or patience has run out. It also gives the other replicas the last batches.
func (n *Node) Drain(patience time.Duration) error {
	log, began := n.config.Log, time.Now()
	n.serving.Store(false)
	n.draining.Store(true)
	busy := n.busy()
	log.Info("stopping", "drain_timeout", patience)
	for ; len(busy) > 0 && time.Since(began) < patience; busy = n.busy() {
		time.Sleep(drainPace)
	}
	if len(busy) > 0 && patience > 0 {
		log.Warn("work that has outlasted --drain-timeout is cut short", "services", busy)
	}
	err := n.Stop()
	log.Info("stopped", "took", time.Since(began).Round(time.Millisecond))
	return err
}

// busy names the services that have yet to finish.
func (n *Node) busy() (names []string) {
	for _, d := range n.drainers {
		if !d.drain() {
			names = append(names, d.name)
		}
	}
	return names
}

// handOver follows the closing of the doors. A node that is stopped without a drain leaves its replicas to catch up when it returns.
func (n *Node) handOver() {
	if n.draining.Load() {
		n.operator.HandOver()
	}
}
