package pgwire_test

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgproto3/v2"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
)

// endless is a query that no test outlasts.
const endless = "select count(*) from generate_series(1, 2000000) a, generate_series(1, 2000000) b where a + b < 0"

func loneNode(t *testing.T) (*node.Node, string) {
	n := nodetest.Start(t, node.Config{Name: "lone"})
	return n, nodetest.URL(n, "postgres")
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func (c *client) read(size int) []byte {
	c.t.Helper()
	data := make([]byte, size)
	if _, err := io.ReadFull(c.socket, data); err != nil {
		c.t.Fatal(err)
	}
	return data
}

func TestStartUp(t *testing.T) {
	_, url := loneNode(t)
	c := dial(t, url)
	for _, request := range []pgproto3.FrontendMessage{&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}} {
		c.send(step{request})
		expect(t, []string{string(c.read(1))}, "N")
	}
	c.startup.ProtocolVersion += 7
	c.startup.Parameters["_pq_.x"] = "1"
	c.startup.Parameters["CLIENT_ENCODING"] = "'utf-8'"
	c.startup.Parameters["options"] = `-c application_name=two\ words --statement-timeout=1h`
	c.send(step{c.startup})
	const negotiation = "v\x00\x00\x00\x13\x00\x03\x00\x00\x00\x00\x00\x01_pq_.x\x00"
	expect(t, []string{string(c.read(len(negotiation)))}, negotiation)
	replies := c.receive(false)
	for _, want := range []string{"application_name=two words", "client_encoding=UTF8", "DateStyle=ISO, MDY", "TimeZone=UTC",
		"integer_datetimes=on", "standard_conforming_strings=on", "server_version=15.0", "Key", "Ready I"} {
		if !slices.Contains(replies, want) {
			t.Errorf("%q lacks %q", replies, want)
		}
	}
	expect(t, c.exchange(step{query("reset all; show statement_timeout")})[2:3], `Row "1h"`)

	for parameter, code := range map[string]string{"database=nothing": "3D000", "user=": "28000", "datestyle=German": "0A000", "options=-x": "42601"} {
		c := dial(t, url)
		name, value, _ := strings.Cut(parameter, "=")
		c.startup.Parameters[name] = value
		replies := c.exchange(step{c.startup})
		expect(t, replies[len(replies)-2:], "FATAL "+code+" at 0", "EOF")
	}
}

func TestOtherMajorVersionsAreRefused(t *testing.T) {
	_, url := loneNode(t)
	for _, major := range []uint32{2, 4} {
		c := dial(t, url)
		c.startup.ProtocolVersion = major << 16
		expect(t, c.exchange(step{c.startup}), "FATAL 0A000 at 0", "EOF")
	}
}

func TestAMalformedMessageEndsOnlyItsConnection(t *testing.T) {
	_, url := loneNode(t)
	bystander := connect(t, url)
	framed := func(kind, body string) string {
		return kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + body
	}
	for _, message := range []string{
		framed("?", ""), framed("Q", "no end"), framed("D", ""), framed("S", "extra"), framed("E", "\x00"),
		framed("B", "\x00\x00\x00\x00\x00\x01\xff\xff\xff\xf0\x00\x00"), "Q\x00\x00\x00\x03", "Q\x7f\xff\xff\xff",
	} {
		c := connect(t, url)
		c.write([]byte(message))
		expect(t, c.receive(false), "FATAL 08P01 at 0", "EOF")
	}
	c := dial(t, url)
	c.write([]byte("\x7f\x00\x00\x00"))
	expect(t, c.receive(false), "FATAL 08P01 at 0", "EOF")
	expect(t, bystander.exchange(step{query("select 1")})[1:], `Row "1"`, "SELECT 1", "Ready I")
}

func TestLargeMessagesFollowEachOther(t *testing.T) {
	_, url := loneNode(t)
	large := step{bind("", "", strings.Repeat("x", 1<<20)), execute("", 0)}
	replies := connect(t, url).exchange(pipeline(step{parse("", "select length($1::text)")}, large, large, large))
	expect(t, slices.DeleteFunc(replies, func(r string) bool { return !strings.HasPrefix(r, "Row") }), slices.Repeat([]string{`Row "1048576"`}, 3)...)
}

// startEndless returns once the server has turned to a statement that will not end by itself.
func (c *client) startEndless() {
	c.send(slices.Concat(run("select 1"), step{flush}, pipeline(run(endless))))
	c.receive(true)
}

func TestCancel(t *testing.T) {
	_, url := loneNode(t)
	c := connect(t, url)
	c.startEndless()
	ended := make(chan []string)
	go func() { ended <- c.receive(false) }()
	// A cancel that comes between two messages has no effect.
	for {
		canceller := dial(t, url)
		expect(t, canceller.exchange(step{&pgproto3.CancelRequest{ProcessID: c.key.ProcessID, SecretKey: c.key.SecretKey}}), "EOF")
		select {
		case replies := <-ended:
			expect(t, replies[len(replies)-2:], "ERROR 57014 at 0", "Ready I")
			expect(t, c.exchange(step{query("select 1")})[1:], `Row "1"`, "SELECT 1", "Ready I")
			return
		default:
			_ = canceller.socket.Close()
		}
	}
}

func TestACancelNeedsTheKey(t *testing.T) {
	_, url := loneNode(t)
	c := connect(t, url)
	c.exchange(step{query("create table t (a int)")})
	for offset, want := range []string{"ERROR 57014 at 0", "COPY 1"} {
		c.exchange(step{query("copy t from stdin")})
		dial(t, url).exchange(step{&pgproto3.CancelRequest{ProcessID: c.key.ProcessID, SecretKey: c.key.SecretKey + uint32(offset)}})
		if offset > 0 {
			c.send(step{data("1\n"), done})
		}
		expect(t, c.receive(false), want, "Ready I")
	}
}

func TestStoppingTheNodeEndsItsStatements(t *testing.T) {
	n, url := loneNode(t)
	idle, busy := connect(t, url), connect(t, url)
	busy.startEndless()
	if err := n.Stop(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []*client{idle, busy} {
		replies := c.receive(false)
		expect(t, replies[len(replies)-2:], "FATAL 57P01 at 0", "EOF")
	}
}

func TestALostClientEndsItsStatement(t *testing.T) {
	_, url := loneNode(t)
	c := connect(t, url)
	c.startEndless()
	// The server sees the end of its input, and hangs up in turn only once the statement has stopped.
	if err := c.socket.(interface{ CloseWrite() error }).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	replies := c.receive(false)
	expect(t, replies[len(replies)-1:], "EOF")
}

func TestCommandsOverBothProtocols(t *testing.T) {
	_, url := loneNode(t)
	c := connect(t, url)
	const text, row = "partition postgres t using ts by 2 days", `Row "postgres" "t" "ts" "2 days"`
	replies := c.exchange(step{query(text)})
	expect(t, replies[1:], row, "SELECT 1", "Ready I")
	expect(t, c.exchange(step{parse("", text), bind("", ""), portal(""), execute("", 0), sync})[2:], replies...)
	c.exchange(step{query("begin")})
	expect(t, c.exchange(step{query(text)}), "ERROR 25001 at 0", "Ready E")
}
