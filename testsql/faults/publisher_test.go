package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"tributary/testsql/client"
	"tributary/testsql/process"
)

type published struct {
	status          int
	Stored, Spooled int
}

// publish sends ten rows that carry the number n, and have keys for both clusters.
func publish(t *testing.T, to *process.Node, key string, n int) (reply published) {
	t.Helper()
	var body strings.Builder
	for device := range 10 {
		fmt.Fprintf(&body, "{\"device\": %d, \"n\": %d}\n", device, n)
	}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, "http://"+to.HTTP, strings.NewReader(body.String()))
	request.Header, request.Close = http.Header{"Dbms": {"plant"}, "Table": {"t"}, "Idempotency-Key": {key}}, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		t.Fatal(err)
	}
	reply.status = response.StatusCode
	return reply
}

// spooled is what get publisher says of the rows that wait for south.
func spooled(t *testing.T, publisher *process.Node) (rows int) {
	c := connect(t, publisher)
	defer c.Close()
	for _, row := range c.Must("get publisher").Lines(false) {
		if cells := strings.Split(row, client.Separator); cells[0] == "south" {
			if _, err := fmt.Sscan(cells[4], &rows); err != nil {
				t.Fatal(err)
			}
		}
	}
	return rows
}

func TestAKilledPublisherLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	const room = 100
	publisher := process.New(t, "publisher", "--role", "publisher", "--spool-limit", fmt.Sprint(room*4, "KiB"))
	north := process.New(t, "first", "--cluster", "north", "--join", publisher.Peer)
	south := process.New(t, "second", "--cluster", "south", "--join", publisher.Peer)
	start(publisher, north, south)
	client.Connect(t, publisher.URL("postgres")).Must("create database plant")
	connect(t, publisher).Must("set data distribution where dbms = plant and table = t and dest = north and dest = south and key = device")
	if reply := publish(t, publisher, "", 0); reply.Stored != 10 {
		t.Fatalf("with every operator there, got %+v", reply)
	}

	south.Kill()
	waiting := 0
	for n := 1; n <= room; n++ {
		reply := publish(t, publisher, []string{"", fmt.Sprint(n)}[n%2], n)
		if waiting += reply.Spooled; reply.Spooled == 0 || reply.Stored == 0 || reply.Stored+reply.Spooled != 10 {
			t.Fatalf("request %d gives %+v", n, reply)
		}
	}
	if reply := publish(t, publisher, "", -1); reply.status != http.StatusInsufficientStorage {
		t.Fatalf("a full spool gives %+v", reply)
	}
	arrived := time.Now()

	publisher.Kill()
	publisher.Start()
	if reply := publish(t, publisher, "1", 1); reply.status != http.StatusOK || spooled(t, publisher) != waiting {
		t.Fatalf("after a restart a repeat gives %+v, and %d of %d rows are spooled", reply, spooled(t, publisher), waiting)
	}
	south.Start()
	process.Await(t, "the spool to begin emptying", func() bool { return spooled(t, publisher) < waiting })
	t.Logf("killing the publisher with %d of %d rows spooled", spooled(t, publisher), waiting)
	publisher.Kill()
	publisher.Start()
	process.Await(t, "the spool to empty", func() bool { return spooled(t, publisher) == 0 })

	c := connect(t, publisher)
	expectOnceBack(t, c, "select count(*) || ' ' || count(distinct n * 10 + device) || ' ' || min(n) from t", fmt.Sprintf("%d %[1]d 0", 10*(room+1)))
	expect(t, c, `select count(*) from t where "timestamp" > '`+arrived.UTC().Format("2006-01-02 15:04:05.999999")+"'", "0")
	expect(t, c, "select count(*) from (select n < lag(n) over (partition by _cluster order by row_id) as early from t) s where early", "0")
}
