package rest

import (
	"net/http"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
)

// backup streams an archive of the node, which holds its passwords.
func (s *Service) backup(w http.ResponseWriter, r *http.Request, user access.User) {
	w.Header().Set("Content-Type", "application/gzip")
	if err := s.Backup(r.Context(), user, w); pgerr.Is(err, pgerr.InsufficientPrivilege) {
		fail(w, err)
	} else if err != nil {
		// The archive ends with the reason.
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}
