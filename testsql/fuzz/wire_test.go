package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
)

// spoken is all that FuzzWire can have run, since a text of its own making might be a command that reaches a file or a host.
var spoken = []string{"select $1::int4, $2::text[]", "select n from generate_series(1, 5) n", "", "begin", "commit", "rollback", "savepoint s; rollback to s",
	"copy t from stdin", "copy t from stdin (format binary)", "copy (select 1) to stdout", "insert into t values ($1, $2) returning *", "select 1/0",
	"declare c cursor for select * from t", "fetch 2 from c", "set timezone = 'Asia/Tokyo'", "prepare p as select $1::numeric", "execute p(1)", "discard all", "help help", "select $1"}

// frames makes messages of a script, in which each is its kind, one byte of length, and its body.
// The text of a Query or a Parse is the one of spoken that its first byte chooses.
func frames(script string) (data []byte) {
	for len(script) >= 2 {
		kind, end := script[0], min(len(script), 2+int(script[1]))
		body := script[2:end]
		script = script[end:]
		if parts := strings.SplitN(body, "\x00", 3); kind == 'Q' {
			body = choose(body) + "\x00"
		} else if kind == 'P' && len(parts) > 1 {
			parts[1] = choose(parts[1])
			body = strings.Join(parts, "\x00")
		}
		data = append(binary.BigEndian.AppendUint32(append(data, kind), uint32(4+len(body))), body...)
	}
	return data
}

func choose(text string) string {
	if text == "" {
		return ""
	}
	return spoken[int(text[0]-'a')%len(spoken)]
}

func scriptOf(f *testing.F, messages ...pgproto3.FrontendMessage) (script string) {
	for _, m := range messages {
		data, err := m.Encode(nil)
		must(f, err)
		script += string([]byte{data[0], byte(len(data) - 5)}) + string(data[5:])
	}
	return script
}

// Whatever a client sends, from its start-up packet on, the node answers in well-formed messages, none of them
// an internal error, and hangs up when it is told to.
func FuzzWire(f *testing.F) {
	n := startNode(f)
	query := func(text string) *pgproto3.Query { return &pgproto3.Query{String: text} }
	sync, execute := &pgproto3.Sync{}, &pgproto3.Execute{}
	scripts := []string{
		scriptOf(f, &pgproto3.Parse{Name: "s", Query: "a", ParameterOIDs: []uint32{23, 0}}, &pgproto3.Describe{ObjectType: 'S', Name: "s"},
			&pgproto3.Bind{PreparedStatement: "s", ParameterFormatCodes: []int16{1, 0}, Parameters: [][]byte{{0, 0, 0, 7}, []byte("{a}")}, ResultFormatCodes: []int16{1}},
			&pgproto3.Describe{ObjectType: 'P'}, execute, &pgproto3.Close{ObjectType: 'S', Name: "s"}, sync),
		scriptOf(f, query("d"), &pgproto3.Parse{Query: "b"}, &pgproto3.Bind{DestinationPortal: "c"}, &pgproto3.Execute{Portal: "c", MaxRows: 2},
			&pgproto3.Flush{}, sync, query("n"), query("g"), query("l"), &pgproto3.Execute{Portal: "c"}, sync, query("e")),
		scriptOf(f, query("h"), &pgproto3.CopyData{Data: []byte("1\ta\n")}, &pgproto3.CopyDone{}, &pgproto3.Parse{Query: "i"}, &pgproto3.Bind{}, execute, sync,
			&pgproto3.CopyFail{Message: "no"}, sync, query("j")),
		scriptOf(f, query("p"), query("q"), query("o"), query("s"), &pgproto3.FunctionCall{Function: 1, Arguments: [][]byte{nil}}, query("r")),
		scriptOf(f, &pgproto3.Parse{Query: "t", ParameterOIDs: []uint32{1700}}, &pgproto3.Bind{Parameters: [][]byte{[]byte("1.5")}}, execute,
			&pgproto3.Parse{Query: "k"}, &pgproto3.Bind{Parameters: [][]byte{nil, {}}}, execute, sync),
		// The Sync behind a COPY's Execute is malformed.
		scriptOf(f, &pgproto3.Parse{Query: "h"}, &pgproto3.Bind{}, execute) + "S\x01x",
	}
	const version = "\x00\x03\x00\x00"
	startups := []string{version + "user\x00admin\x00database\x00d\x00\x00",
		version + "user\x00u\x00database\x00d\x00options\x00-c DateStyle=ISO --extra_float_digits=3\x00TimeZone\x00UTC\x00_pq_.x\x001\x00\x00"}
	farewell := frames(scriptOf(f, &pgproto3.CopyFail{}, sync, &pgproto3.Terminate{}))
	fuzzPairs(f, scripts, startups, func(t *testing.T, script, startup string) {
		socket, err := net.Dial("tcp", n.PG)
		must(t, err)
		defer socket.Close()
		// A reset leaves no port waiting, of which a long run would have too many.
		must(t, errors.Join(socket.(*net.TCPConn).SetLinger(0), socket.SetDeadline(time.Now().Add(time.Minute))))
		sent := append(binary.BigEndian.AppendUint32(nil, uint32(4+len(startup))), startup...)
		go func() { _, _ = socket.Write(bytes.Join([][]byte{sent, frames(script), farewell}, nil)) }() // The node may hang up first.
		replies, err := io.ReadAll(socket)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("the node does not hang up after %q", replies)
		}
		// A request for encryption is answered with one byte that is no message.
		if strings.HasPrefix(startup, "\x04\xd2") {
			return
		}
		checkReplies(t, replies, err == nil)
	})
}

func checkReplies(t *testing.T, replies []byte, whole bool) {
	frontend := pgproto3.NewFrontend(bytes.NewReader(replies), io.Discard)
	for left := len(replies); left > 0; {
		m, err := frontend.Receive()
		if err != nil && (whole || !errors.Is(err, io.ErrUnexpectedEOF)) {
			t.Fatalf("%v in the replies %q", err, replies)
		} else if err != nil {
			return
		}
		left -= 1 + int(binary.BigEndian.Uint32(replies[len(replies)-left+1:]))
		if e, ok := m.(*pgproto3.ErrorResponse); ok && (len(e.Code) != 5 || e.Code == string(pgerr.InternalError) && !asInPostgres(errors.New(e.Message))) {
			t.Fatalf("%+v", e)
		}
	}
}
