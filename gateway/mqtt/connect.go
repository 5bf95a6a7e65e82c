package mqtt

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"tributary/dialect/pgerr"
	"tributary/internal/certificate"
)

const (
	// patience is how long a broker has for any one step.
	patience  = 10 * time.Second
	keepAlive = 30 * time.Second
	// inFlight is how many messages the broker may send ahead of their acknowledgements, and so the largest batch.
	inFlight = 8192
)

// How a connection begins.
type beginning int

const (
	// firstSession takes retained messages.
	firstSession beginning = iota
	// sameSession takes no retained messages, which came the first time, or as they were published.
	sameSession
	// noSession drops what the broker has, and leaves nothing.
	noSession
)

// The subscription options for retained messages.
const (
	sendRetained = 0
	noRetained   = 2
)

// connect gives a connection that the broker has accepted, and that nothing reads yet.
func connect(ctx context.Context, d definition, how beginning) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	socket, err := dial(ctx, d.settings)
	if err != nil {
		return nil, pgerr.New(pgerr.ConnectionFailure, "cannot reach the broker at %s: %v", d.address(), err)
	}
	c := &connection{socket: socket, in: bufio.NewReaderSize(socket, 64<<10), interval: keepAlive}
	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	err = c.greet(d, how)
	if !stop() {
		err = pgerr.New(pgerr.ConnectionFailure, "the broker at %s did not answer in time", d.address())
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	return c, nil
}

func dial(ctx context.Context, s settings) (net.Conn, error) {
	if !s.TLS {
		return new(net.Dialer).DialContext(ctx, "tcp", s.address())
	}
	config, err := certificate.Client{Authorities: s.CAFile, Chain: s.CertFile, Key: cmp.Or(s.KeyFile, s.CertFile)}.Config()
	if err != nil {
		return nil, err
	}
	return (&tls.Dialer{Config: config}).DialContext(ctx, "tcp", s.address())
}

func (c *connection) greet(d definition, how beginning) error {
	expiry := uint32(math.MaxUint32) // never
	if how == noSession {
		expiry = 0
	}
	err := c.send(&packets.Connect{ProtocolName: "MQTT", ProtocolVersion: 5, ClientID: d.session(), CleanStart: how == noSession,
		Username: d.User, UsernameFlag: d.User != "", Password: []byte(d.Password), PasswordFlag: d.Password != "",
		KeepAlive:  uint16(keepAlive / time.Second),
		Properties: &packets.Properties{SessionExpiryInterval: &expiry, ReceiveMaximum: new(uint16(inFlight))}})
	var answer *packets.Connack
	if err == nil {
		answer, err = c.readAnswer()
	}
	if err != nil {
		return pgerr.New(pgerr.ConnectionFailure, "%s does not answer as an MQTT 5 broker: %v", d.address(), err).
			WithHint("Check the port, and whether it needs tls = true or a cert_file. MQTT 3 is not supported.")
	}
	if answer.ReasonCode != packets.ConnackSuccess {
		code := pgerr.ConnectionFailure
		if answer.ReasonCode == packets.ConnackBadUsernameOrPassword || answer.ReasonCode == packets.ConnackNotAuthorized {
			code = pgerr.InvalidAuthorizationSpecification
		}
		return pgerr.New(code, "the broker at %s refuses the client: %s", d.address(), reason(answer.Reason(), answer.ReasonCode))
	}
	if seconds := answer.Properties.ServerKeepAlive; seconds != nil && *seconds > 0 {
		c.interval = time.Duration(*seconds) * time.Second
	}
	c.resumed, c.first = answer.SessionPresent, how == firstSession
	return nil
}

func (c *connection) readAnswer() (*packets.Connack, error) {
	// Another protocol's first bytes could pass for the length of a huge packet.
	first, err := c.in.Peek(1)
	if errors.Is(err, io.EOF) {
		return nil, errClosed
	}
	if err != nil {
		return nil, err
	}
	if first[0]>>4 != packets.CONNACK {
		return nil, errors.New("it speaks another protocol")
	}
	packet, err := packets.ReadPacket(c.in)
	if err != nil {
		return nil, err
	}
	return packet.Content.(*packets.Connack), nil
}

// reason is the name that the library's long description of a code begins with.
func reason(description string, code byte) string {
	name, _, _ := strings.Cut(description, " - ")
	return fmt.Sprintf("%s (0x%02X)", strings.ToLower(name), code)
}
