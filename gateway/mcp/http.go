package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tributary/gateway/access"
	"tributary/gateway/session"
)

// clientHeader is the protocol's session ID. Here it only tells one client's calls from another's, and so outlasts a restart.
const clientHeader = "Mcp-Session-Id"

// Endpoint answers the requests that the HTTP door has admitted to /mcp.
type Endpoint struct {
	gateway *session.Gateway
	log     *slog.Logger
	// handler is built for the first request, so that a node without agents pays nothing.
	handler func() http.Handler

	mu      sync.Mutex
	running map[callKey]*context.CancelFunc
}

// callKey is how a client of a protocol before 2026-07-28 names the call to cancel. Later ones hang up.
type callKey struct {
	user   access.User
	client string
	id     jsonrpc.ID
}

// NewEndpoint makes a node's endpoint.
func NewEndpoint(gateway *session.Gateway, log *slog.Logger) *Endpoint {
	return &Endpoint{gateway: gateway, log: log, running: map[callKey]*context.CancelFunc{}, handler: sync.OnceValue(func() http.Handler {
		server := newServer(nil)
		// The door has checked the Host, and knows when a proxy may give another.
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
			&sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true})
	})}
}

// Serve answers one message, which is the body of r.
func (e *Endpoint) Serve(w http.ResponseWriter, r *http.Request, user access.User, body []byte) {
	if !json.Valid(body) {
		refuse(w, jsonrpc.CodeParseError, "the body is not JSON")
		return
	}
	// A batch would run any number of queries in the place of one request.
	message, err := jsonrpc.DecodeMessage(body)
	if err != nil {
		refuse(w, jsonrpc.CodeInvalidRequest, "the body must be one JSON-RPC 2.0 message, and no batch")
		return
	}
	// When the node stops, only the tool does, so that its client is told why. A call that is cancelled gets no answer.
	wanted, stop := context.WithCancel(r.Context())
	awaited, abandon := context.WithCancel(context.WithoutCancel(wanted))
	cancel := context.CancelFunc(func() {
		abandon()
		stop()
	})
	defer cancel()
	if request, ok := message.(*jsonrpc.Request); ok {
		key := callKey{user, r.Header.Get(clientHeader), request.ID}
		switch {
		case request.Method == "initialize":
			w.Header().Set(clientHeader, rand.Text())
		case key.client == "":
		case request.Method == "notifications/cancelled":
			e.cancel(key, request.Params)
		case request.IsCall():
			defer e.list(key, &cancel)()
		}
	}
	r = r.WithContext(context.WithValue(awaited, callerKey{}, caller{e.gateway, e.log, user, wanted}))
	r.Body = io.NopCloser(bytes.NewReader(body))
	e.handler().ServeHTTP(w, r)
	if awaited.Err() != nil {
		// An empty stream is well formed, and empty JSON is not.
		w.Header().Set("Content-Type", "text/event-stream")
	}
}

// list lets a call be cancelled until unlist is called.
func (e *Endpoint) list(key callKey, cancel *context.CancelFunc) (unlist func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running[key] = cancel
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.running[key] == cancel {
			delete(e.running, key)
		}
	}
}

// cancel ignores a notification that is malformed or late, as the protocol asks.
func (e *Endpoint) cancel(key callKey, params json.RawMessage) {
	var cancelled sdk.CancelledParams
	err := json.Unmarshal(params, &cancelled)
	if err == nil {
		key.id, err = jsonrpc.MakeID(cancelled.RequestID)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if cancel := e.running[key]; err == nil && cancel != nil {
		(*cancel)()
	}
}

func refuse(w http.ResponseWriter, code int64, message string) {
	reply, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{Error: &jsonrpc.Error{Code: code, Message: message}}) // it holds only a number and a string
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	_, _ = w.Write(reply)
}
