package session

import (
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/settings"
)

// identity is the part of a session that functions see, from whichever thread computes them.
type identity struct {
	user, database string
	processID      int32
	settings       *settings.Settings
}

func (i identity) Database() string { return i.database }
func (i identity) User() string     { return i.user }
func (i identity) ProcessID() int32 { return i.processID }

func (i identity) Setting(name string) (string, bool) { return i.settings.Current().Get(name) }

func (i identity) Set(name, value string, local bool) error {
	return i.settings.Set(name, value, local)
}

func (identity) ObjectID(kind types.Kind, _ string) (uint32, error) {
	return 0, pgerr.Unsupported("reading a name as %s", kind)
}

func (identity) ObjectName(types.Kind, uint32) (string, bool) { return "", false }
