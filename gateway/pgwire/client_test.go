package pgwire_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"
	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

// step is messages that are sent together.
type step []pgproto3.FrontendMessage

// client speaks the protocol through a codec that the server does not use.
type client struct {
	t        *testing.T
	socket   net.Conn
	frontend *pgproto3.Frontend
	startup  *pgproto3.StartupMessage
	key      pgproto3.BackendKeyData
}

func dial(t *testing.T, url string) *client {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	socket, err := net.Dial("tcp", net.JoinHostPort(config.Host, fmt.Sprint(config.Port)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(time.Minute))
	return &client{t: t, socket: socket, frontend: pgproto3.NewFrontend(pgproto3.NewChunkReader(socket), socket),
		startup: &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber,
			Parameters: map[string]string{"user": config.User, "database": config.Database, "timezone": "UTC"}}}
}

func connect(t *testing.T, url string) *client {
	t.Helper()
	c := dial(t, url)
	if replies := c.exchange(step{c.startup}); replies[len(replies)-1] != "Ready I" {
		t.Fatalf("start-up gave %q", replies)
	}
	return c
}

func (c *client) write(data []byte) {
	c.t.Helper()
	if _, err := c.socket.Write(data); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) send(messages step) {
	c.t.Helper()
	var data []byte
	for _, m := range messages {
		var err error
		if data, err = m.Encode(data); err != nil {
			c.t.Fatal(err)
		}
	}
	c.write(data)
}

func (c *client) exchange(messages step) []string {
	c.t.Helper()
	c.send(messages)
	_, flushed := messages[len(messages)-1].(*pgproto3.Flush)
	return c.receive(flushed)
}

// receive reads until the server waits for the client, or hangs up. Settings, whose order means nothing, come last.
func (c *client) receive(flushed bool) (replies []string) {
	c.t.Helper()
	var settings []string
	for {
		m, err := c.frontend.Receive()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			c.t.Fatalf("no reply after %q", replies)
		} else if err != nil {
			return append(replies, io.EOF.Error())
		}
		ends := false
		switch m := m.(type) {
		case *pgproto3.BackendKeyData:
			c.key = *m
		case *pgproto3.ParameterStatus:
			settings = append(settings, m.Name+"="+m.Value)
			continue
		case *pgproto3.ReadyForQuery, *pgproto3.CopyInResponse:
			ends = true
		case *pgproto3.PortalSuspended, *pgproto3.CommandComplete, *pgproto3.ErrorResponse:
			ends = flushed
		}
		if ends {
			slices.Sort(settings)
			return slices.Concat(replies, settings, []string{spell(m)})
		}
		replies = append(replies, spell(m))
	}
}

// spell gives the parts of a reply in which a server must agree with PostgreSQL.
func spell(m pgproto3.BackendMessage) string {
	switch m := m.(type) {
	case *pgproto3.ReadyForQuery:
		return fmt.Sprintf("Ready %c", m.TxStatus)
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.DataRow:
		cells := make([]string, len(m.Values))
		for i, v := range m.Values {
			if cells[i] = "NULL"; v != nil {
				cells[i] = fmt.Sprintf("%q", v)
			}
		}
		return "Row " + strings.Join(cells, " ")
	case *pgproto3.RowDescription:
		text := "Columns"
		for _, f := range m.Fields {
			text += fmt.Sprintf(" %s:%d:%d:%d:%d", f.Name, f.DataTypeOID, f.DataTypeSize, f.TypeModifier, f.Format)
		}
		return text
	case *pgproto3.ErrorResponse:
		line := ""
		if strings.HasPrefix(m.Where, "COPY") {
			line = m.Where
		}
		return strings.TrimSpace(fmt.Sprintf("%s %s at %d %s", m.Severity, m.Code, m.Position, line))
	case *pgproto3.NoticeResponse:
		return m.Severity + " " + m.Code
	case *pgproto3.BackendKeyData:
		return "Key"
	case *pgproto3.CopyData:
		return fmt.Sprintf("CopyData %q", m.Data)
	}
	return fmt.Sprintf("%T%+[1]v", m)
}
