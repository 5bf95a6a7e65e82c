// Package intake holds a node's rules for data that arrives other than by SQL. They survive a restart.
package intake

import "tributary/internal/state"

// Rules is safe for concurrent use.
type Rules struct{ file *state.File[stored] }

// stored is the file's form. What was never set is absent, and has its default.
type stored struct {
	CreateTable *bool `json:"create_table,omitempty"`
}

// Open reads the rules from their file, which need not exist.
func Open(path string) (*Rules, error) {
	file, err := state.Open[stored](path)
	if err != nil {
		return nil, err
	}
	return &Rules{file}, nil
}

// CreatesTables reports whether arriving data may create a table that does not exist, as by default it may.
func (r *Rules) CreatesTables() bool {
	allowed := r.file.Get().CreateTable
	return allowed == nil || *allowed
}

// SetCreatesTables changes that, durably.
func (r *Rules) SetCreatesTables(allowed bool) error {
	return r.file.Update(func(s *stored) error {
		s.CreateTable = &allowed
		return nil
	})
}
