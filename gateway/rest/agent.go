package rest

import (
	"net/http"

	"tributary/gateway/access"
)

// agent passes on a message of the Model Context Protocol, whose body has the limits of a command's.
func (s *Service) agent(w http.ResponseWriter, r *http.Request, user access.User) {
	body, err := shortBody(w, r)
	if err != nil {
		fail(w, err)
		return
	}
	s.MCP(w, r, user, body)
}
