// Package rest is the node's HTTP door.
package rest

import (
	"context"
	"io"
	"net/http"
)

// Handler serves /healthz, which succeeds once the node is ready.
func Handler(ready func(context.Context) bool) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		if !ready(r.Context()) {
			http.Error(w, "starting", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	return mux
}
