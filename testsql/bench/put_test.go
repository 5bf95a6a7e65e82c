package bench

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"tributary/internal/pgtest"
	"tributary/testsql/process"
)

var putBatch = flag.Int("put-batch", 10_000, "rows in each PUT")

// BenchmarkPut times JSON rows into two fresh operators, from the first request, which makes the
// table, until a query has counted them all. The clients make the rows as they go, on the same cores.
func BenchmarkPut(b *testing.B) {
	for _, total := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(total/1_000_000, "M"), func(b *testing.B) {
			first := process.New(b, "site_0")
			operators := []*process.Node{first, process.New(b, "site_1", "--join", first.Peer)}
			for _, operator := range operators {
				operator.Start()
			}
			sums, start := make([]int, len(operators)), time.Now()
			var sending sync.WaitGroup
			for site, operator := range operators {
				sending.Go(func() {
					d := devices{site: site, dice: rand.New(rand.NewPCG(*seed, uint64(site)))}
					for left := total / len(operators); left > 0 && !b.Failed(); left -= *putBatch {
						put(b, operator, d.lines(min(left, *putBatch)))
					}
					sums[site] = d.sum
				})
			}
			sending.Wait()
			acknowledged := time.Since(start)
			got, err := ask(b.Context(), pgtest.Connect(b, first.URL(database)), "select count(*), sum(level), count(distinct _cluster) from readings")
			took := time.Since(start)
			if want := answer(fmt.Sprintf("%d\t%d\t2\t\n", total, sums[0]+sums[1])); err != nil || got.differs(want) != nil {
				b.Fatalf("the query gives %q, %v; want %q", got, err, want)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(total)/acknowledged.Seconds(), "acknowledged-rows/s")
			b.ReportMetric(float64(total)/took.Seconds(), "queried-rows/s")
			b.ReportMetric(float64(max(peakMemory(operators[0].PID()), peakMemory(operators[1].PID())))/1e6, "peak-MB")
		})
	}
}

func put(b *testing.B, to *process.Node, body []byte) {
	request, _ := http.NewRequestWithContext(b.Context(), http.MethodPut, "http://"+to.HTTP, bytes.NewReader(body))
	request.Header = http.Header{"Dbms": {database}, "Table": {"readings"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Error(err)
		return
	}
	defer func() { _ = response.Body.Close() }()
	if reply, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		b.Errorf("%s: %s", response.Status, reply)
	}
}

// readingInterval is the step between the timestamps of a site's readings.
const readingInterval = 10 * time.Millisecond

// devices makes the readings of one site's hundred devices.
type devices struct {
	site int
	dice *rand.Rand
	// made counts the readings, and sum adds up their levels.
	made, sum int
	text      []byte
}

// lines is good until the next call.
func (d *devices) lines(count int) []byte {
	text := d.text[:0]
	for range count {
		at, level := origin.Add(time.Duration(d.made)*readingInterval), d.dice.IntN(1000)
		text = at.AppendFormat(append(text, `{"timestamp":"`...), time.RFC3339Nano)
		text = strconv.AppendInt(append(text, `","device":"device_`...), int64(d.site*100+d.made%100), 10)
		text = strconv.AppendFloat(append(text, `","temperature":`...), float64(d.dice.IntN(10000))/100, 'f', 2, 64)
		text = strconv.AppendFloat(append(text, `,"humidity":`...), float64(d.dice.IntN(1000))/10, 'f', 1, 64)
		text = strconv.AppendInt(append(text, `,"level":`...), int64(level), 10)
		text = append(strconv.AppendBool(append(text, `,"running":`...), level%7 > 0), "}\n"...)
		d.made, d.sum = d.made+1, d.sum+level
	}
	d.text = text
	return text
}
