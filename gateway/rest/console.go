package rest

import (
	"net/http"
	"slices"
	"strings"

	"tributary/gateway/access"
	"tributary/gateway/console"
)

// The routes under consolePrefix are the console's own. They are no public API, and may change with any release.
const (
	consolePrefix    = "/console/"
	consoleQueryPath = consolePrefix + "query"
)

// wantsConsole tells a visitor from a REST client that has forgotten its command, and would take a page for an answer.
func wantsConsole(r *http.Request) bool {
	hasHeader := func(name string) bool { return r.Header.Values(name) != nil }
	isClient := r.ContentLength != 0 || wantsJSON(r) || strings.HasPrefix(r.UserAgent(), "AnyLog") ||
		slices.ContainsFunc([]string{"Command", "Destination", "AnyLog-Agent"}, hasHeader)
	return onlyReads(r) && !isClient
}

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
