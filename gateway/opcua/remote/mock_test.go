package remote

import (
	"bufio"
	"encoding/binary"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gopcua/opcua/ua"
	"github.com/gopcua/opcua/uacp"
	"github.com/gopcua/opcua/uapolicy"
)

// These tests have a server do what no sound one does. testsql/commands has those against a real one.

// encoded lays values out one after another. Bytes go in as they are.
func encoded(values ...any) []byte {
	out := ua.NewBuffer(nil)
	for _, v := range values {
		if raw, ok := v.([]byte); ok {
			out.Write(raw)
		} else {
			out.WriteStruct(v)
		}
	}
	if out.Error() != nil {
		panic(out.Error())
	}
	return out.Bytes()
}

func framed(kind string, values ...any) []byte {
	body := encoded(values...)
	return encoded([]byte(kind), uint32(frameHeader+len(body)), body)
}

// replyOf is a message of the type of that gopcua struct, with a status and then the fields.
func replyOf(kind any, status ua.StatusCode, fields ...any) []byte {
	return encoded(ua.NewFourByteNodeID(0, ua.ServiceTypeID(kind)), int64(0), uint32(0), uint32(status), make([]byte, 1+4+3), encoded(fields...))
}

// mock is the server's end of a channel.
type mock struct {
	socket
	seal            seal
	number, request uint32
}

// connected gives a session whose keys are made. serve plays the server, which then hangs up.
func connected(t *testing.T, security Security, limits uacp.Acknowledge, serve func(*mock)) *Session {
	t.Helper()
	agreed := terms{mode: ua.MessageSecurityMode(slices.Index(modes, security)), policy: ua.SecurityPolicyURIBasic256Sha256}
	if security == None {
		agreed = unsecured
	}
	keys := func(own, other string) seal {
		algorithm, err := uapolicy.Symmetric(agreed.policy, []byte(own), []byte(other))
		if err != nil {
			t.Fatal(err)
		}
		return seal{algorithm, security == Encrypt}
	}
	m := &mock{seal: keys("server", "client")}
	s, err := dial(t.Context(), listening(t, func(conn net.Conn) {
		m.socket = socket{Conn: conn, in: bufio.NewReaderSize(conn, largestFrame)}
		if _, err := m.frame(); err == nil {
			limits.ReceiveBufSize = smallestFrame
			m.send(framed("ACKF", &limits))
			serve(m)
		}
	}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	c := &channel{socket: s, terms: agreed, token: token{1, keys("client", "server")}, session: ua.NewTwoByteNodeID(0), renewal: time.Now().Add(keyLifetime)}
	return &Session{channel: c, url: "the mock", namespaces: []string{"http://opcfoundation.org/UA/", "urn:mock"}}
}

// listening gives the URL of a server for one connection.
func listening(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			serve(conn)
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return "opc.tcp://" + listener.Addr().String()
}

// hear gives the next request with its size and the number of its frames, or nil once the client has gone.
func (m *mock) hear() (request any, size, frames int) {
	var body []byte
	for final := false; !final; frames++ {
		frame, err := m.frame()
		if err != nil || len(frame) > smallestFrame {
			return nil, 0, 0
		}
		payload, err := m.seal.open(frame, frameHeader+8)
		if err != nil {
			return nil, 0, 0
		}
		body, m.request, final = append(body, payload[sequenceHeader:]...), binary.LittleEndian.Uint32(payload[4:]), frame[3] == 'F'
	}
	_, request, _ = ua.DecodeService(body)
	return request, len(body), frames
}

// chunk seals the next frame of the reply to the last request.
func (m *mock) chunk(kind string, part []byte) []byte {
	m.number++
	frame, err := m.seal.close(framed(kind, uint32(0), uint32(1)), encoded(m.number, m.request, part))
	if err != nil {
		panic(err)
	}
	return frame
}

func (m *mock) send(frames ...[]byte) {
	_, _ = m.Write(slices.Concat(frames...)) // a client may hang up at the first fault
}
