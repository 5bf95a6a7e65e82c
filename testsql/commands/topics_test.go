package commands

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"tributary/internal/mqtttest"
	"tributary/internal/node"
	"tributary/ledger"
	"tributary/ledger/uns"
)

const (
	tiedPaths = "select path from tributary.uns where table_name is not null order by path collate \"C\""
	postAll   = "run msg client where broker = rest and topic = (name = \"#\" and dbms = postgres and dynamic = true"
)

func dynamic(b *mqtttest.Broker, filter, more string) string {
	return fmt.Sprintf("run msg client where broker = %s and topic = (name = %q and dbms = postgres and dynamic = true%s)", b.Address(), filter, more)
}

func valuesOf(path uns.Path) string {
	return "select value, pg_typeof(value) from " + uns.TableName(path) + " order by timestamp, row_id"
}

func loginHeader(user, password string) []string {
	return []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))}
}

func (s *site) wantsTables(count string) {
	s.t.Helper()
	if cells := s.Must("get msg client").Rows[0]; cells[len(cells)-1] != count {
		s.t.Errorf("get msg client gives %q, want %s tables", cells, count)
	}
}

func TestEachTopicGetsATableAndANode(t *testing.T) {
	t.Parallel()
	b, s := mqtttest.Start(t), startSite(t, node.Config{Name: "one"})
	b.Retain("a/kept", "7")
	s.Must(dynamic(b, "#", ""))
	b.Publish("a/temp", "20", "offline", "20.5\n", "", "null", `"21"`)
	b.Publish("a/Temp", "true", "0")
	b.Publish("a/temp!", `"shut"`, " [INFO] it's open\r\n", "007", "5")
	b.Publish("a", `{"rpm": 900, "Timestamp": "2026-01-02T03:04:05Z"}`, `[{"rpm": 900.5}, {}]`, "3")
	b.Publish("/a//é", "1786482300123456789")
	b.Publish("a/list", "[1, 2]")
	b.Publish("none/empty", "", " ", "[]")
	b.Publish("none/binary", "\x00\x01", "caf\xe9", `{"cut": `)
	b.Publish("none"+strings.Repeat("/deep", uns.MaxDepth), "1")
	b.Publish("none/"+strings.Repeat("long", uns.MaxPathBytes), "1")
	b.Publish("z", "1")
	s.eventually("select path, table_name is not null from tributary.uns order by path collate \"C\"",
		"(empty) | f", "(empty)/a | f", "(empty)/a/(empty) | f", "(empty)/a/(empty)/é | t",
		"a | t", "a/Temp | t", "a/kept | t", "a/list | t", "a/temp | t", "a/temp! | t", "z | t")
	s.wantsTables("8")

	s.wants(valuesOf("a/kept"), "7 | double precision")
	s.wants(valuesOf("a/temp"), "20 | double precision", "20.5 | double precision", "NULL | double precision", "21 | double precision")
	s.wants(valuesOf("a/Temp"), "t | boolean", "f | boolean")
	s.wants(valuesOf("a/temp!"), "shut | text", "[INFO] it's open | text", "007 | text", "5 | text")
	s.wants(valuesOf("a/list"), "[1, 2] | jsonb")
	s.wants(valuesOf("(empty)/a/(empty)/é"), "1786482300123456789 | bigint")
	s.wants("select rpm, value, timestamp = '2026-01-02 03:04:05' from "+uns.TableName("a")+" order by row_id",
		"900 | NULL | t", "900.5 | NULL | f", "NULL | NULL | f", "NULL | 3 | f")
	s.wants(`select error_code, substring(error from 'offline|binary,|levels|longer') from tributary.rejected_rows order by 1, 2`,
		"22021 | binary,", "22021 | binary,", "22023 | levels", "22023 | longer", "22P02 | offline", "22P02 | NULL")
}

func TestABacklogKeepsItsOrderInTime(t *testing.T) {
	t.Parallel()
	b, s := mqtttest.Start(t), startSite(t, node.Config{Name: "one"})
	s.Must(dynamic(b, "m/#", ""))
	s.stop()
	counts := make([]string, 900)
	for i := range counts {
		counts[i] = fmt.Sprint(i)
	}
	b.Publish("m/count", counts...)
	s.start()
	s.eventually("select count(*) from uns('m/#')", "900")
	s.wants("select count(distinct timestamp), last(value, timestamp) from uns('m/#')", "900 | 899")
}

func TestMaxTablesHoldsAcrossRestartsAndBlocksNothing(t *testing.T) {
	t.Parallel()
	b, s := mqtttest.Start(t), startSite(t, node.Config{Name: "one"})
	s.Must(dynamic(b, "m/#", " and max_tables = 2"))
	b.Publish("m/a", "1")
	b.Publish("m/b", "2")
	b.Publish("m/c", "3")
	s.eventually(tiedPaths, "m/a", "m/b")
	s.stop()
	b.Publish("m/d/e", "4")
	b.Publish("m/a", "5")
	s.start()
	s.eventually("select sum(value) from "+uns.TableName("m/a"), "6")
	const reason = `it needs a new table, and the subscription to "m/#" has reached max_tables = 2`
	s.wants("select record::jsonb -> 'value', error_code, error from tributary.rejected_rows order by id",
		`3 | 54000 | topic "m/c": `+reason, `4 | 54000 | topic "m/d/e": `+reason)
	s.wants("select count(*) from tributary.uns", "3")
	s.wantsTables("2")

	s.Must("drop table " + uns.TableName("m/b"))
	s.wantsTables("1")
	b.Publish("m/c", "6")
	s.eventually(valuesOf("m/c"), "6 | double precision")
	s.wants(dynamic(b, "m/#", " and max_tables = 3"), "msg client 1 is changed")
	b.Publish("m/f", "7")
	b.Publish("m/g", "8")
	s.eventually("select count(*) from tributary.rejected_rows", "3")
	s.eventually(valuesOf("m/f"), "7 | double precision")
	s.wantsTables("3")
}

func TestPostsAtOnceKeepToMaxTables(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "one"})
	s.Must(postAll + " and max_tables = 3)")
	s.posts("refused", `{"timestamp": "never"}`, http.StatusUnprocessableEntity, "never") // makes no table, so takes no place
	var posting sync.WaitGroup
	for i := range 10 {
		posting.Go(func() { s.post(fmt.Sprint("p/", i), "1") })
	}
	posting.Wait()
	s.wants("select count(*) from pg_tables where schemaname = 'public'", "3")
	s.wants("select count(*), count(table_name) from tributary.uns", "4 | 3")
	s.wants("select count(*) from tributary.rejected_rows where error like '%max_tables%'", "7")
	s.posts("q", `[{"n": 1}, {"n": 2}]`, http.StatusUnprocessableEntity, `"rejected":2`)
}

func TestTopicsRespectWhatPeopleDidToTheTree(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "one"})
	s.Must(postAll + ")")
	s.Must("create table own (timestamp timestamp, value float8)")
	s.Must("create uns tied where dbms = postgres and table = own")
	round := func(value string) {
		for _, topic := range []string{"tied", "moved/t", "dropped/t", "emptied"} {
			s.posts(topic, value, http.StatusOK, `"stored":1`)
		}
	}
	round("1")
	s.Must("move uns moved to elsewhere")
	s.Must("drop uns dropped")
	s.Must("drop table " + uns.TableName("emptied"))
	round("2")
	s.wants(tiedPaths, "dropped/t", "elsewhere/t", "emptied", "tied")
	s.wants("select table_name, (select count(*) from own) from tributary.uns where path = 'tied'", "own | 0")
	for path, sum := range map[uns.Path]string{"tied": "3", "moved/t": "3", "dropped/t": "3", "emptied": "2"} {
		s.wants("select sum(value) from "+uns.TableName(path), sum)
	}
	if log := strings.Join(s.Must("get error log").Lines(true), "\n"); strings.Count(log, uns.TableName("tied")) != 1 {
		t.Errorf("the error log should name the table once:\n%s", log)
	}
}

func TestPostingToANewTopicTakesCreate(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "one"})
	s.Must(postAll + ")")
	s.Must("create user maker password 'm'")
	s.Must("create user feeder password 'f'")
	s.Must("grant create on database postgres to maker")
	for _, payload := range []string{"1", "\x00"} {
		s.posts("r/t", payload, http.StatusForbidden, "permission denied", loginHeader("feeder", "f")...)
	}
	s.wants("select path from tributary.uns union all select error from tributary.rejected_rows")
	s.posts("r/t", "1", http.StatusOK, `"stored":1`, loginHeader("maker", "m")...)
	s.wants(tiedPaths, "r/t")
	s.posts("r/t", "1", http.StatusForbidden, "permission denied", loginHeader("feeder", "f")...)
	s.Must("grant insert on " + uns.TableName("r/t") + " to feeder")
	s.Must("drop uns r")
	s.posts("r/t", "2", http.StatusOK, `"stored":1`, loginHeader("feeder", "f")...)
	s.wants(tiedPaths)
}

func TestSpooledRowsGetTheirNodeWhenTheyArrive(t *testing.T) {
	t.Parallel()
	p := startSite(t, node.Config{Name: "publisher", Roles: []ledger.Role{ledger.Publisher}})
	o := startSite(t, node.Config{Name: "operator", Join: []string{p.Peer}})
	p.Must(postAll + " and max_tables = 1)")
	o.stop()
	p.posts("s/t", "1", http.StatusOK, `"spooled":1`)
	p.stop()
	p.start()
	p.posts("s/u", "2", http.StatusUnprocessableEntity, "max_tables")
	p.wants(tiedPaths)
	o.start()
	o.eventually(tiedPaths, "s/t")
	o.eventually(valuesOf("s/t"), "1 | double precision")
}

func TestSitesThatHearOneTopicShareItsNodeAndTable(t *testing.T) {
	t.Parallel()
	p := startRegion(t)
	// Names that differ only at their start, heard in opposite orders.
	long := "/" + strings.Repeat("w", 80)
	var posting sync.WaitGroup
	for s, topics := range map[*site][]string{p.east: {"x" + long, "y" + long}, p.west: {"y" + long, "x" + long}} {
		s.Must(postAll + ")")
		posting.Go(func() {
			s.posts(topics[0], "20", http.StatusOK, `"stored":1`)
			s.posts(topics[1], "20.5", http.StatusOK, `"stored":1`)
		})
	}
	posting.Wait()
	p.query.wants(tiedPaths, "x"+long, "y"+long)
	p.query.wants("select _cluster, value from "+uns.TableName(uns.Path("x"+long))+" order by 1", "east | 20", "west | 20.5")
	p.query.wants("select _cluster, value from "+uns.TableName(uns.Path("y"+long))+" order by 1", "east | 20.5", "west | 20")
}

// BenchmarkTopics times a node from its start until it has stored one queued message for each of 1,000 topics,
// first when they are new and then when they are known. Run it with -benchtime 1x.
func BenchmarkTopics(b *testing.B) {
	const topics = 1000
	broker, p := mqtttest.Start(b), startRegion(b)
	p.east.Must(dynamic(broker, "acme/#", ""))
	var took [2]time.Duration
	for round := range took {
		p.east.stop()
		for i := range topics {
			broker.Publish(fmt.Sprintf("acme/line%d/sensor%d", i/100, i), "20.5")
		}
		began := time.Now()
		p.east.start()
		for p.east.Must("get msg client").Rows[0][7] != fmt.Sprint(topics) {
			time.Sleep(20 * time.Millisecond)
		}
		p.query.eventually("select count(table_name) from tributary.uns", fmt.Sprint(topics))
		took[round] = time.Since(began)
	}
	b.ReportMetric(took[0].Seconds(), "s/new")
	b.ReportMetric(took[1].Seconds(), "s/known")
}
