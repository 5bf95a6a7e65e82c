package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/singleflight"

	"tributary/dialect/pgerr"
)

// patience is how long a scrape waits for a slow section.
const patience = time.Second

// page gathers the samples of one section.
type page []prometheus.Metric

// label is one name with its value.
type label [2]string

func (p *page) gauge(name, help string, value float64, labels ...label) {
	p.add(prometheus.GaugeValue, name, help, value, labels)
}

func (p *page) counter(name, help string, value float64, labels ...label) {
	p.add(prometheus.CounterValue, name, help, value, labels)
}

func (p *page) add(kind prometheus.ValueType, name, help string, value float64, labels []label) {
	fixed := prometheus.Labels{}
	for _, l := range labels {
		fixed[l[0]] = l[1]
	}
	*p = append(*p, prometheus.MustNewConstMetric(prometheus.NewDesc(prefix+name, help, nil, fixed), kind, value))
}

func (p page) send(to chan<- prometheus.Metric) {
	for _, m := range p {
		to <- m
	}
}

// section is a collector that reads only memory. It describes nothing beforehand, as what it has depends on the node's roles.
type section func(*page)

func (section) Describe(chan<- *prometheus.Desc) {}

func (read section) Collect(to chan<- prometheus.Metric) {
	var p page
	read(&p)
	p.send(to)
}

// slowSection is a collector that may have to wait. One read runs at a time, so a store that hangs holds one goroutine and no scrape.
type slowSection struct {
	read    func(context.Context, *page)
	reading singleflight.Group
}

func (*slowSection) Describe(chan<- *prometheus.Desc) {}

func (s *slowSection) Collect(to chan<- prometheus.Metric) {
	select {
	case done := <-s.reading.DoChan("", func() (_ any, err error) {
		defer pgerr.Recover(&err)
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		var p page
		s.read(ctx, &p)
		return p, ctx.Err()
	}):
		if done.Err == nil {
			done.Val.(page).send(to)
		}
	case <-time.After(patience):
	}
}
