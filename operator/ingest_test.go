package operator_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/fanout"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator"
	"tributary/operator/batch"
	"tributary/operator/store/sqlite"
)

// ingestion makes a request of records whose values are parted by "|". An empty value is NULL, and a record "!" is refused by the caller.
func (c *client) ingestion(t *schema.Table, receipt batch.Receipt, records ...string) fanout.Ingestion {
	refused := c.network().NewRefusals()
	c.t.Cleanup(refused.Close)
	var all []rows.Row
	for i, record := range records {
		if record == "!" {
			must(c.t, refused.Add(int64(i+1), pgerr.New(pgerr.InvalidTextRepresentation, "record %d is bad", i+1)))
			continue
		}
		row := make(rows.Row, len(t.Columns))
		for at, text := range strings.Split(record, "|") {
			if text != "" {
				v, err := types.Parse(t.Columns[at].Type, text, types.Context{Zone: datetime.UTC})
				must(c.t, err)
				row[at] = v
			}
		}
		all = append(all, append(row, types.NewInt(int64(i+1))))
	}
	return fanout.Ingestion{Table: t, Cluster: "north", Receipt: receipt, Refused: refused, Rows: func() (rows.Reader, error) { return rows.Of(all...), nil }}
}

func (s *site) network() *fanout.Network {
	return &fanout.Network{Operators: s.client, TempDir: s.config.TempDir}
}

// send gives the result, and each refusal as its position and SQLSTATE.
func (c *client) send(in fanout.Ingestion) (result fanout.Ingested, refusals []string) {
	c.t.Helper()
	result, err := c.network().Ingest(c.t.Context(), in)
	must(c.t, err)
	c.t.Cleanup(result.Refusals.Close)
	must(c.t, result.Refusals.Each(func(position int64, e *pgerr.Error) error {
		refusals = append(refusals, fmt.Sprint(position, " ", e.Code))
		return nil
	}))
	return result, refusals
}

func (c *client) stores(in fanout.Ingestion, repeated bool, stored int64, refusals ...string) fanout.Ingested {
	c.t.Helper()
	result, got := c.send(in)
	if result.Repeated != repeated || result.Stored != stored || !slices.Equal(got, refusals) {
		c.t.Fatalf("got repeated %t, %d stored, refused %.200q; want %t, %d, %.200q",
			result.Repeated, result.Stored, strings.Join(got, ","), repeated, stored, strings.Join(refusals, ","))
	}
	return result
}

func TestIngest(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, s *site) {
		for name, test := range map[string]func(*client){
			"refusals": ingestRefusals, "receipts": ingestReceipts, "many duplicates": ingestManyDuplicates, "races": ingestRaces,
			"revisions": ingestRevisions, "sizes": ingestSizes, "failures": ingestFailures, "extremes": ingestExtremes, "partitions": ingestPartitions,
		} {
			t.Run(name, func(t *testing.T) {
				own := *s
				own.t = t
				test(own.connect())
			})
		}
	})
}

var noReceipt batch.Receipt

func ingestRefusals(c *client) {
	c.run("create table r (a int unique, b text not null unique, c int check (10 / c > 0), n serial, tsd_name char(3), tsd_id int)",
		"insert into r values (1, 'old')")
	// The seventh is stored, as the third, which has its b, was not.
	in := c.ingestion(c.table("r"), noReceipt, "2|x", "!", "1|y", "3|", "4|z|-1", "5|x", "6|y", "7|w|0", "|u", "|v||99|abc|7")
	result := c.stores(in, false, 4, "2 22P02", "3 23505", "4 23502", "5 23514", "6 23505", "8 22012")
	must(c.t, result.Refusals.Each(func(position int64, e *pgerr.Error) error {
		if position == 6 && (e.Constraint != "r_b_key" || e.Detail != "Key (b)=(x) already exists.") {
			c.t.Errorf("the duplicate is told as %+v", *e)
		}
		return nil
	}))
	c.want("select a, b, tsd_name from r order by b", "1|old|NULL", "NULL|u|1  ", "NULL|v|abc", "2|x|1  ", "6|y|1  ")
	c.stores(c.ingestion(c.table("r"), noReceipt, "8|later"), false, 1)
	c.want("select count(distinct n), count(distinct tsd_id) from r where b in ('u', 'x', 'y', 'later')", "4|2")
}

func ingestReceipts(c *client) {
	c.run("create table p (a int primary key)")
	t := c.table("p")
	last := func(source string) batch.Receipt {
		r, err := c.network().LastReceipt(c.t.Context(), c.table("p").Ref(), "north", source)
		must(c.t, err)
		return r
	}
	for _, lasting := range []bool{false, true} {
		source := fmt.Sprint(lasting, "\x00\xff", strings.Repeat("long", 2000))
		first, second := batch.Receipt{Source: source, Sequence: 1, Lasting: lasting}, batch.Receipt{Source: source, Sequence: 5, Lasting: lasting, Note: []byte{0, 255}}
		if r := last(source); r.Source != "" {
			c.t.Fatalf("a receipt before any request: %+v", r)
		}
		c.stores(c.ingestion(t, first, "!", ""), false, 0, "1 22P02", "2 23502")
		c.stores(c.ingestion(t, first, "7"), true, 0, "1 22P02", "2 23502")
		c.stores(c.ingestion(t, second, "1", "1", "!", "2"), false, 2, "2 23505", "3 22P02")
		c.run("truncate p")
		c.stores(c.ingestion(t, second, "1", "1", "!", "2"), true, 2, "2 23505", "3 22P02")
		if older := c.stores(c.ingestion(t, first, "8"), true, 0); !slices.Equal(older.Note, second.Note) {
			c.t.Errorf("an old request was told the note %q", older.Note)
		}
		if r := last(source); r.Sequence != 5 || r.Lasting != lasting || !slices.Equal(r.Note, second.Note) {
			c.t.Errorf("the last receipt has sequence %d, lasting %t and note %q", r.Sequence, r.Lasting, r.Note)
		}
		c.want("select count(*) from p", "0")
	}
}

func ingestManyDuplicates(c *client) {
	const count = 3 * rows.ChunkSize
	c.run("create table m (a int primary key)")
	var records, want []string
	for i := range 2 * count {
		record := fmt.Sprint(i % count)
		if i >= count && i%3 == 0 {
			record, want = "!", append(want, fmt.Sprint(i+1, " 22P02"))
		} else if i >= count {
			want = append(want, fmt.Sprint(i+1, " 23505"))
		}
		records = append(records, record)
	}
	for _, repeated := range []bool{false, true} {
		c.stores(c.ingestion(c.table("m"), batch.Receipt{Source: "s", Sequence: 1}, records...), repeated, count, want...)
	}
	c.want("select count(*) from m", fmt.Sprint(count))
}

func ingestRaces(c *client) {
	c.run("create table plain (a int)", "create table keyed (a int primary key)")
	var first, stored, refused atomic.Int64
	var senders sync.WaitGroup
	for range 8 {
		repeat, rival := c.ingestion(c.table("plain"), batch.Receipt{Source: "s", Sequence: 1}, "1", "2"), c.ingestion(c.table("keyed"), noReceipt, "1", "2", "3")
		senders.Go(func() {
			if result, _ := c.send(repeat); !result.Repeated {
				first.Add(1)
			}
			result, _ := c.send(rival)
			stored.Add(result.Stored)
			refused.Add(result.Refusals.Len())
		})
	}
	senders.Wait()
	if first.Load() != 1 || stored.Load() != 3 || refused.Load() != 21 {
		c.t.Errorf("%d repeats were the first; of the rivals' rows %d were stored and %d refused", first.Load(), stored.Load(), refused.Load())
	}
	c.want("select count(*) from plain", "2")
}

func ingestRevisions(c *client) {
	c.run("create table v (a int, gone int, b int)")
	in := c.ingestion(c.table("v"), noReceipt, "1|1|1", "-1|1|1", "2|2|-2")
	c.run("alter table v drop gone", "alter table v alter a type bigint", "alter table v add d int default 4", "alter table v add check (a > 0)")
	given := in.Rows
	in.Rows = func() (rows.Reader, error) {
		return rows.Concat(given, func() (rows.Reader, error) {
			other := c.connect()
			other.run("alter table v add check (b > 0)", "select 1")
			return rows.Of(), nil
		}), nil
	}
	c.stores(in, false, 1, "2 23514", "3 23514")
	c.want("select * from v", "1|1|4")

	in = c.ingestion(c.table("v"), noReceipt, "1|1")
	c.run("drop table v")
	_, err := c.network().Ingest(c.t.Context(), in)
	wantCode(c.t, err, pgerr.UndefinedTable)
}

// noise is text that does not compress.
func noise(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(string(batch.NewOrigin()))
	}
	return text.String()[:length]
}

// PostgreSQL takes 2,692 bytes in an index of one text column, and no more.
func ingestSizes(c *client) {
	c.run("create table z (a text primary key, b text)")
	c.stores(c.ingestion(c.table("z"), noReceipt, noise(2692), noise(2693), "a|"+noise(20_000)), false, 2, "2 54000")

	var columns []string
	for i := range 1100 {
		columns = append(columns, fmt.Sprintf("c%d bigint", i))
	}
	c.run("create table wide (" + strings.Join(columns, ", ") + ")")
	c.stores(c.ingestion(c.table("wide"), noReceipt, strings.Repeat("1|", 998), strings.Repeat("1|", 1050)), false, 1, "2 54000")
}

// Whatever our types read, both stores must take.
func ingestExtremes(c *client) {
	for i, column := range [][]string{
		{"timestamp", "4714-11-24 00:00 BC", "294246-12-31 23:59", "infinity"}, {"date", "4714-11-24 BC", "5874897-12-31"},
		{"float8", "NaN", "-Infinity", "5e-324"}, {"numeric", strings.Repeat("9", 38)}, {"text[]", "{{a,NULL},{b,c}}"},
		{"json", `"\u0000"`, `"\ud800"`}, {"jsonb", "1e100000", "1e200000", `"\u0000"`},
		{"jsonb", nested(1000), nested(9000), nested(100_000)}, {"json", nested(1000), nested(9000), nested(100_000)},
	} {
		name := fmt.Sprint("e", i)
		c.run("create table " + name + " (a " + column[0] + ")")
		t := c.table(name)
		read := slices.DeleteFunc(column[1:], func(text string) bool {
			_, err := types.Parse(t.Columns[0].Type, text, types.Context{Zone: datetime.UTC})
			return err != nil
		})
		if len(read) == 0 {
			c.t.Fatalf("no value of %s was read", column[0])
		}
		c.stores(c.ingestion(t, noReceipt, read...), false, int64(len(read)))
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func ingestPartitions(c *client) {
	c.run("create table d (ts timestamp primary key)", "insert into d values ('2026-01-01')")
	c.publish(ledger.PutPartitionRule(schema.PartitionRule{Database: db, Table: "d", Column: "ts", Count: 1, Unit: schema.Day}))
	c.stores(c.ingestion(c.table("d"), noReceipt, "2026-01-02", "2026-01-01", "2026-01-03", "2026-01-02"), false, 2, "2 23505", "4 23505")
	c.want("select count(*) from d", "3")
}

func ingestFailures(c *client) {
	c.run("create table f (a int)")
	in := c.ingestion(c.table("f"), batch.Receipt{Source: "s", Sequence: 1}, "1")
	broken, cause := in, errors.New("the body broke off")
	broken.Rows = func() (rows.Reader, error) {
		return rows.Concat(in.Rows, func() (rows.Reader, error) { return nil, cause }), nil
	}
	if _, err := c.network().Ingest(c.t.Context(), broken); !errors.Is(err, cause) {
		c.t.Fatalf("got %v, want the error of the rows", err)
	}
	c.stores(in, false, 1)
	c.want("select count(*) from f", "1")
}

func TestAReceiptOutlastsARestart(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		c.run("create table t (a int)")
		first := c.ingestion(c.table("t"), batch.Receipt{Source: "s", Sequence: 1}, "1", "!")
		c.stores(first, false, 1, "2 22P02")
		s.stop()
		s.start()
		c.stores(first, true, 1, "2 22P02")
	})
}

// hangingUp ends an operator's connections when it first hosts a table, which it does once it has all of a request.
type hangingUp struct {
	operator.Gossip
	server *peer.Server
}

func (h hangingUp) Publish(ctx context.Context, _ ...ledger.Change) error {
	go h.server.Close()
	<-ctx.Done()
	return ctx.Err()
}

func TestALostIngestSaysWhetherItMayHaveCommitted(t *testing.T) {
	t.Parallel()
	fails := func(c *client, in fanout.Ingestion, code pgerr.Code) {
		t.Helper()
		_, err := c.network().Ingest(t.Context(), in)
		wantCode(t, err, code)
	}
	c := newSite(t, sqlite.Folder(t.TempDir())).connect()
	c.run("create table t (a int)")
	in := c.ingestion(c.table("t"), noReceipt, "1")
	cut := in
	cut.Rows = func() (rows.Reader, error) {
		c.host.server.Close()
		return rows.Func(func() ([]rows.Row, error) { return []rows.Row{{types.Null, types.NewInt(1)}}, nil }, nil), nil
	}
	fails(c, cut, pgerr.CannotConnectNow)
	fails(c, in, pgerr.CannotConnectNow)

	c = newSite(t, sqlite.Folder(t.TempDir())).connect()
	c.stop()
	c.config.Gossip = hangingUp{c.config.Gossip, c.host.server}
	c.start()
	c.run("create table t (a int)")
	fails(c, c.ingestion(c.table("t"), noReceipt, "1"), pgerr.TransactionResolutionUnknown)
}
