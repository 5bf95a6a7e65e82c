package bench

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

const (
	hostCount = 200
	// tick is the time between two rows of a host.
	tick = 10 * time.Second
)

var (
	origin  = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	metrics = [...]string{
		"usage_user", "usage_system", "usage_idle", "usage_nice", "usage_iowait",
		"usage_irq", "usage_softirq", "usage_steal", "usage_guest", "usage_guest_nice",
	}
	regions = []string{
		"us-east-1", "us-west-1", "us-west-2", "eu-west-1", "eu-central-1",
		"ap-southeast-1", "ap-southeast-2", "ap-northeast-1", "sa-east-1",
	}

	createTable   = "create table cpu (time timestamptz not null, hostname text not null, region text, " + eachMetric(10, "%s float8") + ")"
	createIndexes = "create index cpu_time on cpu (time); create index cpu_hostname_time on cpu (hostname, time)"
)

// eachMetric formats the names of the first n metrics as a list.
func eachMetric(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, metrics[i])
	}
	return strings.Join(items, ", ")
}

func hostname(host int) string { return "host_" + strconv.Itoa(host) }

// hostList gives hosts as a list of SQL strings.
func hostList(hosts []int) string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = "'" + hostname(host) + "'"
	}
	return strings.Join(names, ", ")
}

// share gives the hosts of one data node out of several.
func share(node, nodes int) (hosts []int) {
	for host := node; host < hostCount; host += nodes {
		hosts = append(hosts, host)
	}
	return hosts
}

// span is a stretch of time that leaves out its end.
type span struct{ from, to time.Time }

func (s span) length() time.Duration { return s.to.Sub(s.from) }
func (s span) rows() int64           { return int64(s.length()/tick) * hostCount }

const timeLayout = "2006-01-02 15:04:05-07"

// feed makes some hosts' rows in time order. A host's rows do not depend on which others are in its feed.
type feed struct {
	next  time.Time
	walks []walk
	text  []byte
}

// walk is one host's metrics.
type walk struct {
	tags   string
	dice   *rand.PCG
	levels [len(metrics)]float64
}

func newFeed(seed uint64, hosts []int, from time.Time) *feed {
	f := &feed{next: from}
	for _, host := range hosts {
		w := walk{
			tags: "\t" + hostname(host) + "\t" + regions[host%len(regions)],
			dice: rand.NewPCG(seed, uint64(from.Unix())*hostCount+uint64(host)),
		}
		for i := range w.levels {
			w.levels[i] = rand.New(w.dice).Float64() * 100
		}
		f.walks = append(f.walks, w)
	}
	return f
}

// batch gives about that many rows from before a time, in COPY's text format. The next call overwrites them.
func (f *feed) batch(rows int, before time.Time) []byte {
	f.text = f.text[:0]
	for ; rows > 0 && f.next.Before(before); rows -= len(f.walks) {
		stamp := f.next.Format(timeLayout)
		for i := range f.walks {
			f.text = f.walks[i].appendStep(append(f.text, stamp...))
		}
		f.next = f.next.Add(tick)
	}
	return f.text
}

// appendStep moves each metric by a step whose standard deviation is 1, and writes its whole part.
// Rows are made while a load is timed, so one random number serves all ten steps, six bits each.
func (w *walk) appendStep(text []byte) []byte {
	const mean, deviation = 31.5, 18.47
	text = append(text, w.tags...)
	bits := w.dice.Uint64()
	for i, level := range w.levels {
		level += (float64(bits&63) - mean) * (1 / deviation)
		if level < 0 {
			level = 0
		} else if level > 100 {
			level = 100
		}
		w.levels[i], bits = level, bits>>6
		digits := &wholeNumbers[int(level)]
		text = append(text, digits.text[0], digits.text[1], digits.text[2], digits.text[3])[:len(text)+digits.length]
	}
	return append(text, '\n')
}

// wholeNumbers holds 0 to 100, each after a tab.
var wholeNumbers = func() (table [101]struct {
	text   [4]byte
	length int
}) {
	for n := range table {
		table[n].length = copy(table[n].text[:], "\t"+strconv.Itoa(n))
	}
	return table
}()
