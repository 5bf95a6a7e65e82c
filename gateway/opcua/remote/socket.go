package remote

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gopcua/opcua/ua"
	"github.com/gopcua/opcua/uacp"

	"tributary/dialect/pgerr"
)

const (
	// A frame starts with four letters for its kind, and its size.
	frameHeader = 8
	// smallestFrame is what every server must be able to take.
	smallestFrame, largestFrame = 8192, 65535
	largestMessage              = 16 << 20
	// patience is how long a server may take over a request.
	patience = 15 * time.Second
)

// Address gives the host and port of an opc.tcp URL.
func Address(location string) (string, error) {
	u, err := url.Parse(location)
	if err != nil || u.Scheme != "opc.tcp" || u.Hostname() == "" || u.User != nil {
		return "", pgerr.New(pgerr.InvalidParameterValue, "url must have the form opc.tcp://HOST[:PORT][/PATH]")
	}
	port := u.Port()
	if port == "" {
		port = "4840"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), port), nil
}

// socket carries frames.
type socket struct {
	net.Conn
	in *bufio.Reader
	// The server takes so many bytes of a request in a frame, and so many in all.
	part, whole int
}

func dial(ctx context.Context, location string) (*socket, error) {
	address, err := Address(location)
	if err != nil {
		return nil, err
	}
	conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	s := &socket{Conn: conn, in: bufio.NewReaderSize(conn, largestFrame)}
	if err := s.within(ctx, patience, func() error { return s.greet(location) }); err != nil {
		conn.Close()
		return nil, err
	}
	return s, nil
}

func (s *socket) greet(location string) error {
	hello, err := ua.Encode(&uacp.Hello{ReceiveBufSize: largestFrame, SendBufSize: largestFrame, MaxMessageSize: largestMessage, EndpointURL: location})
	if err != nil {
		return err
	}
	if _, err := s.Write(append(binary.LittleEndian.AppendUint32([]byte("HELF"), uint32(frameHeader+len(hello))), hello...)); err != nil {
		return err
	}
	frame, err := s.frame()
	if err != nil {
		return err
	}
	var ack uacp.Acknowledge
	if _, err := ack.Decode(frame[frameHeader:]); err != nil || string(frame[:4]) != "ACKF" || ack.ReceiveBufSize < smallestFrame {
		return malformed("its greeting is not that of OPC UA")
	}
	s.part = int(min(ack.ReceiveBufSize, largestFrame)) - overhead
	// A limit of zero is none.
	s.whole = int(min(int64(cmp.Or(ack.MaxMessageSize, math.MaxInt32)), int64(cmp.Or(ack.MaxChunkCount, math.MaxInt32))*int64(s.part)))
	return nil
}

// within breaks off an exchange when the time is up or ctx ends.
func (s *socket) within(ctx context.Context, limit time.Duration, exchange func() error) (err error) {
	defer pgerr.Recover(&err)
	if err := s.SetDeadline(time.Now().Add(limit)); err != nil {
		return err
	}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = s.SetDeadline(time.Now()) // it fails only if the socket is closed
		close(interrupted)
	})
	if err = exchange(); !stop() {
		<-interrupted
		return context.Cause(ctx)
	}
	return err
}

// frame takes nothing from the stream until it has a whole one, so that it can go on after an interruption.
func (s *socket) frame() ([]byte, error) {
	header, err := s.in.Peek(frameHeader)
	if err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(header[4:])
	if size < frameHeader || size > largestFrame {
		return nil, malformed("what it sends is not OPC UA")
	}
	frame, err := s.in.Peek(int(size))
	if err != nil {
		return nil, err
	}
	frame = slices.Clone(frame)
	if _, err := s.in.Discard(len(frame)); err != nil {
		return nil, err
	}
	if string(frame[:3]) == "ERR" {
		return nil, farewellIn(frame[frameHeader:])
	}
	return frame, nil
}

// refusal is a bad status with which a server answered.
type refusal struct {
	status Status
	reason string
}

func (r refusal) Error() string {
	if r.reason == "" {
		return r.status.String()
	}
	return fmt.Sprintf("%s (%q)", r.status, r.reason)
}

func refusalIn(body []byte) refusal {
	in := ua.NewBuffer(body)
	return refusal{Status(in.ReadUint32()), in.ReadString()}
}

// farewellIn gives the reason for which a server hangs up. node-opcua lays it out as a reply to OpenSecureChannel in clear,
// which has the channel's number where the status belongs.
func farewellIn(body []byte) error {
	if plain := refusalIn(body); plain.status.Bad() {
		return plain
	}
	var fault struct {
		Channel                         uint32
		Policy, Certificate, Thumbprint []byte
		Number, Request                 uint32
		Type                            *ua.NodeID
		Header                          *ua.ResponseHeader
	}
	if decode(body, &fault) != nil || !Status(fault.Header.ServiceResult).Bad() {
		return io.EOF
	}
	return refusal{status: Status(fault.Header.ServiceResult)}
}

func refusedWith(err error, codes ...ua.StatusCode) bool {
	var r refusal
	return errors.As(err, &r) && slices.Contains(codes, r.status.code())
}

func malformed(why string) error {
	return pgerr.New(pgerr.ProtocolViolation, "the server breaks the protocol: %s", why)
}
