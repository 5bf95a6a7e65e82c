package rest

import (
	"net/http"
	"tributary/gateway/access"
)

// backup streams an archive of the node, which holds its passwords.
func (s *Service) backup(w http.ResponseWriter, r *http.Request, _ access.User) {
	w.Header().Set("Content-Type", "application/gzip")
	if s.Backup(r.Context(), w) != nil {
		// The archive ends with the reason.
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}
