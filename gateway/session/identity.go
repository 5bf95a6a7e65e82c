package session

import (
	"tributary/gateway/access"
	"tributary/gateway/catalog"
	"tributary/gateway/settings"
)

// identity is the part of a session that functions see, from whichever thread computes them.
type identity struct {
	*catalog.Snapshot
	gateway   *Gateway
	user      access.User
	database  string
	processID int32
	settings  *settings.Settings
	numbers   *numbers
	// harmless says that the session may not signal others.
	harmless bool
}

func (i identity) Database() string { return i.database }
func (i identity) User() string     { return i.user.Name }
func (i identity) ProcessID() int32 { return i.processID }

func (i identity) Setting(name string) (string, bool) { return i.settings.Current().Get(name) }

func (i identity) Set(name, value string, local bool) error {
	return i.settings.Set(name, value, local)
}

// catalog is the system catalogs as a statement that starts now sees them.
func (s *Session) catalog() *catalog.Snapshot {
	view := s.gateway.View()
	if s.tx != nil {
		view = s.view()
	}
	tables := s.gateway.Computed.In(s.identity.database)
	if i := &s.identity; i.Snapshot == nil || !i.Describes(view, tables) {
		i.Snapshot = s.gateway.catalogs.Share(catalog.New(view, tables, i.database, i.user, i.settings, activity{s}))
	}
	return s.identity.Snapshot
}
