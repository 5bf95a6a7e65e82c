package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"tributary/dialect/pgerr"
	"tributary/gateway/querylog"
)

// Queries counts and times clients' statements and commands. It is safe for concurrent use.
type Queries struct {
	outcomes                                  *prometheus.CounterVec
	ok, refused, canceled, unavailable, fault prometheus.Counter
	durations                                 prometheus.Histogram
}

// NewQueries starts every outcome at zero.
func NewQueries() *Queries {
	outcomes := prometheus.NewCounterVec(prometheus.CounterOpts{Name: prefix + "queries_total",
		Help: "Statements and commands that have ended."}, []string{"outcome"})
	of := func(outcome string) prometheus.Counter { return outcomes.WithLabelValues(outcome) }
	return &Queries{outcomes: outcomes, ok: of("ok"), refused: of("error"), canceled: of("canceled"), unavailable: of("unavailable"), fault: of("fault"),
		durations: prometheus.NewHistogram(prometheus.HistogramOpts{Name: prefix + "query_duration_seconds",
			Help:    "How long statements and commands took, with the sending of their rows.",
			Buckets: []float64{.00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300}})}
}

// Observe notes one that has ended.
func (q *Queries) Observe(took time.Duration, err error) {
	q.durations.Observe(max(took, 0).Seconds())
	q.outcome(err).Inc()
}

func (q *Queries) outcome(err error) prometheus.Counter {
	if err == nil {
		return q.ok
	}
	switch code := pgerr.From(err).Code; {
	case code == pgerr.QueryCanceled || code == pgerr.AdminShutdown:
		return q.canceled
	case querylog.IsFault(code):
		return q.fault
	case code == pgerr.CannotConnectNow || code[:2] == "08" && code != pgerr.ProtocolViolation:
		return q.unavailable
	}
	return q.refused
}

func (n Node) fetches(p *page) {
	fetched := n.Gateway.Network.Operators.Fetched
	p.counter("fetched_rows_total", "Rows that operators have sent to this node.", float64(fetched.Rows.Load()))
	p.counter("fetched_bytes_total", "The size of the rows that operators have sent to this node.", float64(fetched.Bytes.Load()))
}

func (n Node) connections(p *page) {
	p.gauge("connections", "Clients that are logged in on the wire protocol.", float64(n.Gateway.Sessions()))
	p.gauge("http_requests_in_flight", "HTTP requests under way, other than scrapes and health checks.", float64(n.Requests()))
	p.gauge("max_connections", "The value of --max-connections.", float64(n.Process.MaxConnections))
}
