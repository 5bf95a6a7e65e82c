package pgwire_test

import (
	"crypto/tls"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgproto3/v2"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
)

func TestABrokenLoginOpensNoSession(t *testing.T) {
	url := nodetest.URL(nodetest.Start(t, node.Config{Name: "locked", AdminPassword: "right"}), "postgres")
	first := func(mechanism, data string) pgproto3.FrontendMessage {
		return &pgproto3.SASLInitialResponse{AuthMechanism: mechanism, Data: []byte(data)}
	}
	const plain, bound = "SCRAM-SHA-256", "SCRAM-SHA-256-PLUS"
	for name, c := range map[string]struct {
		encrypted bool
		messages  step
		code      string
	}{
		"a query":                {false, step{query("select 1")}, "08P01"},
		"the password itself":    {false, step{&pgproto3.PasswordMessage{Password: "right"}}, "08P01"},
		"another mechanism":      {false, step{first("PLAIN", "n,,n=,r=x")}, "08P01"},
		"no nonce":               {false, step{first(plain, "n,,")}, "08P01"},
		"a binding without TLS":  {false, step{first(bound, "p=tls-server-end-point,,n=,r=x")}, "08P01"},
		"no binding with PLUS":   {true, step{first(bound, "n,,n=,r=x")}, "08P01"},
		"an offer that was lost": {true, step{first(plain, "y,,n=,r=x")}, "08P01"},
		"an empty proof":         {true, step{first(plain, "n,,n=,r=x"), &pgproto3.SASLResponse{Data: []byte("c=biws,r=x,p=")}}, "28P01"},
	} {
		client := dial(t, url)
		if c.encrypted {
			client.send(step{&pgproto3.SSLRequest{}})
			expect(t, []string{string(client.read(1))}, "S")
			client.socket = tls.Client(client.socket, &tls.Config{InsecureSkipVerify: true})
			client.frontend = pgproto3.NewFrontend(pgproto3.NewChunkReader(client.socket), client.socket)
		}
		replies := client.exchange(append(step{client.startup}, c.messages...))
		if want := []string{"FATAL " + c.code + " at 0", "EOF"}; !slices.Equal(replies[max(0, len(replies)-2):], want) {
			t.Errorf("%s gives %q", name, replies)
		}
	}
}

func TestAMissingNameHasOneSaltInANetwork(t *testing.T) {
	salt := func(secret string) string {
		n := nodetest.Start(t, node.Config{Name: "locked", AdminPassword: "right", Secret: secret})
		c := dial(t, nodetest.URL(n, "postgres"))
		c.startup.Parameters["user"] = "nobody"
		c.send(step{c.startup, &pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=x")}})
		for {
			m, err := c.frontend.Receive()
			if err != nil {
				t.Fatal(err)
			}
			if challenge, ok := m.(*pgproto3.AuthenticationSASLContinue); ok {
				_ = c.socket.Close()
				return strings.Split(string(challenge.Data), ",")[1]
			}
		}
	}
	if a, b, other := salt("one"), salt("one"), salt("another"); a != b || a == other {
		t.Errorf("two nodes with one secret show %s and %s, and a third %s", a, b, other)
	}
}
