package status

import (
	"slices"
	"sync"
)

// State is how a service stands.
type State string

// The states of a service.
const (
	Running State = "running"
	// Stopped is a service that should run and does not: the node is starting or stopping, or it has failed.
	Stopped State = "stopped"
	// Off is a service that the node's roles or flags leave out.
	Off State = "off"
)

// Processes lists a node's services. The zero value is ready, and is safe for concurrent use.
type Processes struct {
	mu  sync.Mutex
	all []process
}

type process struct {
	name   string
	report func() (State, string)
}

// Add lists a service. Any goroutine may call report, which says how it stands now, with a detail.
func (p *Processes) Add(name string, report func() (state State, detail string)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all = append(p.all, process{name, report})
}

func (p *Processes) list() []process {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.all)
}
