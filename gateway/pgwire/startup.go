package pgwire

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/binary"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/session"
)

// The codes that stand in a first packet where its protocol version would.
const (
	cancelRequest = 1234<<16 | 5678
	sslRequest    = 1234<<16 | 5679
	gssRequest    = 1234<<16 | 5680
)

const maxStartupPacket = 10_000

// start reads the first packets and opens the session.
func (c *conn) start(ctx context.Context) error {
	declined := map[uint32]bool{}
	var shown *x509.Certificate
	for {
		code, body, err := readStartupPacket(c.socket)
		switch {
		case err != nil:
			return err
		case code == sslRequest && shown == nil && c.server.entrance.Certificate != nil:
			if shown, err = c.encrypt(); err != nil {
				return err
			}
		case (code == sslRequest || code == gssRequest) && shown == nil && !declined[code]:
			declined[code] = true
			if _, err := c.socket.Write([]byte{'N'}); err != nil {
				return errGone
			}
		case code == cancelRequest:
			if len(body) > 4 {
				c.server.cancel(int32(binary.BigEndian.Uint32(body)), body[4:])
			}
			return errGone
		case code>>16 != pgproto3.ProtocolVersion30>>16:
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.0", code>>16, code&0xffff)
		default:
			return c.open(ctx, code, body, shown)
		}
	}
}

func readStartupPacket(r io.Reader) (code uint32, body []byte, err error) {
	header, err := readBody(r, 4)
	if err != nil {
		return 0, nil, errGone
	}
	size := binary.BigEndian.Uint32(header)
	if size < 8 || size > maxStartupPacket {
		return 0, nil, violation("invalid length of startup packet")
	}
	if body, err = readBody(r, int64(size)-4); err != nil {
		return 0, nil, errGone
	}
	return binary.BigEndian.Uint32(body), body[4:], nil
}

func (c *conn) open(ctx context.Context, version uint32, packet []byte, shown *x509.Certificate) error {
	options, extensions, err := readParameters(string(packet))
	if err != nil {
		return err
	}
	if version != pgproto3.ProtocolVersion30 || len(extensions) > 0 {
		// Despite its name, clients read the field as a whole version.
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: extensions})
	}
	if options.User.Name == "" {
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, "no PostgreSQL user name specified in startup packet")
	}
	if options.User, err = c.logIn(ctx, options.User.Name, shown); err != nil {
		return err
	}
	c.out.send(&pgproto3.AuthenticationOk{})
	options.Database, options.ProcessID, options.Client, options.Connection = cmp.Or(options.Database, options.User.Name), c.id, c, c
	if err := c.admit(access.IsAdmin(c.server.gateway.View(), options.User)); err != nil {
		return err
	}
	if c.session, err = c.server.gateway.Open(options); err != nil {
		return err
	}
	c.reportSettings()
	c.out.send(&pgproto3.BackendKeyData{ProcessID: uint32(c.id), SecretKey: c.secret[:]})
	return c.ready()
}

// readParameters reads a start-up packet's names and values. It also lists the protocol extensions that were asked for.
func readParameters(packet string) (options session.Options, extensions []string, err error) {
	words := strings.Split(packet, "\x00")
	pairs := len(words) - 2
	if pairs < 0 || pairs%2 != 0 || words[pairs] != "" || words[pairs+1] != "" {
		return options, nil, violation("invalid startup packet layout: expected terminator as last byte")
	}
	options.Settings = map[string]string{}
	var switches string
	for i := 0; i < pairs; i += 2 {
		switch name, value := words[i], words[i+1]; {
		case name == "user":
			options.User.Name = value
		case name == "database":
			options.Database = value
		case name == "options":
			switches = value
		case strings.HasPrefix(name, "_pq_."):
			extensions = append(extensions, name)
		default:
			options.Settings[strings.ToLower(name)] = value
		}
	}
	asked, err := readSwitches(switches)
	for name, value := range asked {
		if _, given := options.Settings[name]; !given {
			options.Settings[name] = value
		}
	}
	return options, extensions, err
}

// readSwitches reads the settings in PGOPTIONS: "-c name=value" or "--name=value".
func readSwitches(text string) (map[string]string, error) {
	asked, words := map[string]string{}, splitEscaped(text)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, ok := strings.Cut(word, "=")
		if !ok || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, pgerr.New(pgerr.SyntaxError, "invalid command-line argument for server process: %s", word)
		}
		asked[strings.ToLower(strings.ReplaceAll(name[2:], "-", "_"))] = value
	}
	return asked, nil
}

// splitEscaped splits at the spaces that no backslash precedes.
func splitEscaped(text string) []string {
	var words []string
	var word []byte
	for i := 0; i <= len(text); i++ {
		if i == len(text) || text[i] == ' ' || text[i] == '\t' || text[i] == '\n' {
			if len(word) > 0 {
				words, word = append(words, string(word)), nil
			}
			continue
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		word = append(word, text[i])
	}
	return words
}
