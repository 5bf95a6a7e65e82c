// Package rest is the node's HTTP door: /healthz, /metrics, /backup, /mcp, the console, and commands and data at /.
// A reply that ends as HTTP says it should is whole: one that fails midway loses its connection.
package rest

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/gateway/console"
	"tributary/gateway/ingest"
	"tributary/gateway/login"
)

// Door answers from the moment that the port is open, and runs commands between Open and Close.
type Door struct {
	ready  func(context.Context) bool
	limits Limits

	mu sync.Mutex
	// service is nil unless the door is open.
	service *Service
	closing context.Context
	close   context.CancelFunc
	running sync.WaitGroup
	// requests counts those that have entered.
	requests int
	// admitted also counts those that are still logging in.
	admitted atomic.Int64
}

// Service is what lies behind the door.
type Service struct {
	Commands *command.Registry
	Gate     *login.Gate
	IsAdmin  func(access.User) bool
	// Sink takes data, whose long bodies wait in TempDir.
	Sink    ingest.Sink
	TempDir string
	// MayStore refuses a PUT before its body takes any room. The sink checks again.
	MayStore func(user access.User, database, table string) error
	// Topic gives the sink that maps what is posted to a topic.
	Topic func(name string) (ingest.Sink, error)
	// Backup writes an archive of the node. If it refuses the user, it has written nothing.
	Backup func(context.Context, access.User, io.Writer) error
	// Metrics answers a scrape, and Logged hears of each command's start, and its function of the end.
	Metrics http.Handler
	Logged  func(user access.User, text string) (end func(error))
	// MCP answers an agent's message, which is the request's body.
	MCP     func(w http.ResponseWriter, r *http.Request, user access.User, body []byte)
	Console console.Console
}

// NewDoor makes a door that is not yet open. /healthz succeeds when ready does.
func NewDoor(ready func(context.Context) bool) *Door {
	d := &Door{ready: ready}
	d.closing, d.close = context.WithCancel(context.Background())
	return d
}

// Open begins to run commands.
func (d *Door) Open(s Service) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.service = &s
}

// Drain refuses new requests, and reports whether the others have been answered.
func (d *Door) Drain() (done bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.service = nil
	return d.admitted.Load() == 0
}

// Close cancels the running commands, and waits for them.
func (d *Door) Close() {
	d.Drain()
	d.close()
	d.running.Wait()
}

func (d *Door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case r.URL.Path == "/healthz" && onlyReads(r):
		d.health(w, r)
	case r.URL.Path == "/healthz" || r.URL.Path == metricsPath && !onlyReads(r):
		refuseMethod(w, r, "GET, HEAD")
	case r.URL.Path == metricsPath && onlyReads(r):
		d.admit(w, r, (*Service).metrics)
	case r.URL.Path == "/backup" && r.Method == http.MethodGet:
		d.admit(w, r, (*Service).backup)
	case r.URL.Path == "/backup":
		refuseMethod(w, r, "GET")
	case r.URL.Path == "/mcp" && r.Method == http.MethodPost:
		d.admit(w, r, (*Service).agent)
	case r.URL.Path == "/mcp":
		refuseMethod(w, r, "POST")
	case r.URL.Path == consoleQueryPath && r.Method == http.MethodPost:
		d.admit(w, r, (*Service).consoleQuery)
	case r.URL.Path == consoleQueryPath:
		refuseMethod(w, r, "POST")
	case strings.HasPrefix(r.URL.Path, consolePrefix) && onlyReads(r):
		d.admit(w, r, (*Service).consoleFile)
	case r.URL.Path != "/":
		refusePath(w, r)
	case postsData(r):
		d.admit(w, r, (*Service).postData)
	case onlyReads(r) || r.Method == http.MethodPost:
		d.admit(w, r, (*Service).runCommand)
	case r.Method == http.MethodPut:
		d.admit(w, r, (*Service).put)
	default:
		refuseMethod(w, r, "GET, HEAD, POST, PUT")
	}
}

func onlyReads(r *http.Request) bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead
}

func (d *Door) health(w http.ResponseWriter, r *http.Request) {
	if !d.ready(r.Context()) {
		http.Error(w, "starting or stopping", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

// lastWords is how long a client has to take its reply once the node is stopping.
const lastWords = time.Second

// admit logs a request in and passes it to handle, with a context that ends when the client goes or the door closes.
func (d *Door) admit(w http.ResponseWriter, r *http.Request, handle func(s *Service, w http.ResponseWriter, r *http.Request, user access.User)) {
	d.mu.Lock()
	service := d.service
	if service != nil {
		d.running.Add(1)
		defer d.running.Done()
		d.admitted.Add(1)
		defer d.admitted.Add(-1)
	}
	d.mu.Unlock()
	if service == nil {
		w.Header().Set("Retry-After", "1")
		fail(w, pgerr.New(pgerr.CannotConnectNow, "the node is starting or stopping"))
		return
	}
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	interrupted := make(chan struct{})
	stop := context.AfterFunc(d.closing, func() {
		defer close(interrupted)
		cancel(errStopping)
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(lastWords))
		_ = control.SetWriteDeadline(time.Now().Add(lastWords))
	})
	// w must not be touched once this returns.
	defer func() {
		if !stop() {
			<-interrupted
		}
	}()
	r = r.WithContext(ctx)
	user, err := identify(service.Gate, w, r)
	if err != nil {
		fail(w, err)
		return
	}
	if r.URL.Path == metricsPath { // a node that is full or short of memory must still be seen
		handle(service, w, r, user)
		return
	}
	leave, err := d.enter(service.IsAdmin(user), cancel)
	if err != nil {
		w.Header().Set("Retry-After", "1")
		fail(w, err)
		return
	}
	defer leave()
	handle(service, w, r, user)
}

var errStopping = pgerr.New(pgerr.AdminShutdown, "the node is stopping")
