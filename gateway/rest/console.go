package rest

import (
	"net/http"
	"strings"

	"tributary/gateway/access"
	"tributary/gateway/console"
)

// The routes under consolePrefix are the console's own. They are no public API, and may change with any release.
const (
	consolePrefix    = "/console/"
	consoleQueryPath = consolePrefix + "query"
)

func (*Service) consoleFile(w http.ResponseWriter, r *http.Request, _ access.User) {
	name, _ := strings.CutPrefix(r.URL.Path, consolePrefix)
	if r.URL.Path == "/" {
		name = ""
	}
	if r.URL.Path == consolePrefix || !console.File(w, name) {
		refusePath(w, r)
	}
}

func (s *Service) consoleQuery(w http.ResponseWriter, r *http.Request, user access.User) {
	body, err := shortBody(w, r)
	if err == nil {
		body, err = s.Console.Query(r.Context(), user, body)
	}
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
}
