// Package settings holds a session's run-time parameters, with PostgreSQL's rules
// for SET, SET LOCAL and RESET. A value that Tributary cannot honour is refused,
// never ignored. Values are immutable, so a savepoint costs two pointers.
package settings

import (
	"maps"
	"strings"
	"sync"
	"time"

	"tributary/dialect/datetime"
	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
)

// The settings that other packages name.
const (
	Cluster          = "tributary.cluster"
	Subset           = "tributary.subset"
	Isolation        = "transaction_isolation"
	ReadOnly         = "transaction_read_only"
	DefaultIsolation = "default_transaction_isolation"
	DefaultReadOnly  = "default_transaction_read_only"
)

// Values is every setting at one moment. Its fields are those that change what a statement does.
type Values struct {
	Zone             *datetime.Zone
	StatementTimeout time.Duration
	// Cluster is where inserts go, or empty.
	Cluster  string
	Pushdown bool
	// Subset lets a read leave out the clusters that are unreachable.
	Subset bool
	// AckReplicas is how many replicas must hold a write before it is acknowledged.
	AckReplicas int
	// ShowNotices and ShowWarnings follow client_min_messages.
	ShowNotices, ShowWarnings bool

	// changed holds, by lower-case name, what differs from the definitions.
	changed map[string]string
}

// Get gives a setting as SHOW prints it.
func (v *Values) Get(name string) (value string, ok bool) {
	key := strings.ToLower(name)
	if value, ok := v.changed[key]; ok {
		return value, true
	}
	d, ok := byName[key]
	if !ok {
		return "", false
	}
	if d.follows != "" {
		return v.Get(d.follows)
	}
	return d.initial, true
}

// IsReadOnly reports whether the transaction may not write.
func (v *Values) IsReadOnly() bool {
	value, _ := v.Get(ReadOnly)
	return value == on
}

// with is a copy of v with one setting changed.
func (v *Values) with(d *definition, value string) (*Values, error) {
	c := *v
	shown, err := d.read(&c, d.name, value)
	if err != nil {
		return nil, err
	}
	c.changed = maps.Clone(v.changed)
	c.changed[strings.ToLower(d.name)] = shown
	return &c, nil
}

// Mark is a state to roll back to.
type Mark struct {
	// lasting is current without what SET LOCAL did.
	current, lasting *Values
}

// Settings is one session's. It is safe for concurrent use, as set_config runs on the engine's threads.
type Settings struct {
	isCluster func(name string) bool
	// start is what RESET goes back to.
	start *Values

	mu    sync.Mutex
	state Mark
}

// New gives the settings of a user who asked for these at start-up.
func New(user string, asked map[string]string, isCluster func(name string) bool) (*Settings, error) {
	v := &Values{Zone: datetime.UTC, Pushdown: true, ShowNotices: true, ShowWarnings: true,
		changed: map[string]string{"session_authorization": user}}
	s := &Settings{isCluster: isCluster, state: Mark{v, v}}
	for name, value := range asked {
		if err := s.Set(name, value, false); err != nil {
			return nil, err
		}
	}
	s.Commit()
	s.start = s.state.lasting
	return s, nil
}

// Demote shows that the user is no administrator. It must come before any other use of s.
func (s *Settings) Demote() { s.start.changed["is_superuser"] = "off" }

// Current is the values in force.
func (s *Settings) Current() *Values { return s.Mark().current }

// Mark notes the present state.
func (s *Settings) Mark() Mark {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Restore undoes everything since a mark.
func (s *Settings) Restore(m Mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = m
}

// Commit ends a transaction, and with it what was set locally.
func (s *Settings) Commit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.current = s.state.lasting
}

// Set changes a setting, until the end of the transaction if local.
func (s *Settings) Set(name, value string, local bool) error {
	d, err := changeable(name)
	if err != nil {
		return err
	}
	if d.name == Cluster && value != "" && !s.isCluster(value) {
		return invalid(d.name, value).WithDetail("The network has no cluster of that name.")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.state
	if next.current, err = next.current.with(d, value); err != nil {
		return err
	}
	if !local && d.follows == "" {
		if next.lasting, err = next.lasting.with(d, value); err != nil {
			return err
		}
	}
	// A new default is for later transactions: this one keeps the mode that it has.
	if mode := d.leads; mode != "" {
		next.current.changed[mode], _ = s.state.current.Get(mode)
	}
	s.state = next
	return nil
}

// SetList is Set with the items of a SET statement. With none it is RESET.
func (s *Settings) SetList(name string, items []string, local bool) error {
	d, err := changeable(name)
	switch {
	case err != nil:
		return err
	case len(items) == 0:
		value, _ := s.start.Get(name)
		return s.Set(name, value, local)
	case len(items) > 1 && d.list == single:
		return pgerr.New(pgerr.InvalidParameterValue, "SET %s takes only one argument", name)
	}
	spelt := make([]string, len(items))
	for i, item := range items {
		if spelt[i] = item; d.list == listOfNames {
			spelt[i] = identifier.Quote(item)
		}
	}
	return s.Set(name, strings.Join(spelt, ", "), local)
}

// ResetAll is RESET ALL, which leaves the transaction's mode alone.
func (s *Settings) ResetAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := *s.start
	current.changed = maps.Clone(s.start.changed)
	for _, mode := range []string{Isolation, ReadOnly} {
		current.changed[mode], _ = s.state.current.Get(mode)
	}
	s.state = Mark{current: &current, lasting: s.start}
}
