package rest

import (
	"net/http"

	"tributary/gateway/access"
)

const metricsPath = "/metrics"

// metrics answers any user, as they hold no names and no values.
func (s *Service) metrics(w http.ResponseWriter, r *http.Request, _ access.User) {
	s.Metrics.ServeHTTP(w, r)
}

// Requests counts those that are being answered.
func (d *Door) Requests() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.requests
}
