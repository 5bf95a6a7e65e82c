package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/gopcua/opcua/id"
	"github.com/gopcua/opcua/ua"
	"github.com/gopcua/opcua/uacp"

	"tributary/dialect/pgerr"
)

func wantError(t *testing.T, err error, code pgerr.Code, words string) {
	t.Helper()
	if !pgerr.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, want %s with %q", err, code, words)
	}
}

var seven = replyOf(&ua.ReadResponse{}, ua.StatusOK, int32(1), []byte{ua.DataValueValue, byte(ua.TypeIDByte), 7})

func readOne(ctx context.Context, s *Session) (_ DataValue, err error) {
	defer s.explain(&err)
	return s.read(ctx, ua.NewTwoByteNodeID(1), ua.AttributeIDValue)
}

func TestFaultyRepliesAreErrors(t *testing.T) {
	const broken, away = pgerr.ProtocolViolation, pgerr.ConnectionFailure
	flipped := func(frame []byte, at int) []byte {
		frame[at] ^= 1
		return frame
	}
	for _, c := range []struct {
		name  string
		code  pgerr.Code
		words string
		reply func(*mock)
	}{
		{"changed", broken, "signature", func(m *mock) { m.send(flipped(m.chunk("MSGF", seven), 40)) }},
		{"changed header", broken, "signature", func(m *mock) { m.send(flipped(m.chunk("MSGF", seven), frameHeader)) }},
		{"unsigned", broken, "signature", func(m *mock) { m.send(framed("MSGF", uint32(0), uint32(1), uint32(1), m.request, seven)) }},
		{"other keys", broken, "not of this channel", func(m *mock) { m.send(flipped(m.chunk("MSGF", seven), frameHeader+4)) }},
		{"empty frame", broken, "not of this channel", func(m *mock) { m.send(framed("MSGF")) }},
		{"repeated chunk", broken, "missing or repeated", func(m *mock) { m.send(slices.Repeat(m.chunk("MSGC", seven[:9]), 2)) }},
		{"missing chunk", broken, "missing or repeated", func(m *mock) {
			first, _, last := m.chunk("MSGC", seven[:9]), m.chunk("MSGC", seven[9:20]), m.chunk("MSGF", seven[20:])
			m.send(first, last)
		}},
		{"endless", broken, "more than 16 MiB", func(m *mock) {
			for range largestMessage/60_000 + 1 {
				m.send(m.chunk("MSGC", make([]byte, 60_000)))
			}
		}},
		{"cut message", broken, "cut short", func(m *mock) { m.send(m.chunk("MSGF", seven[:len(seven)-1])) }},
		{"other service", broken, "another request", func(m *mock) { m.send(m.chunk("MSGF", replyOf(&ua.BrowseResponse{}, ua.StatusOK))) }},
		{"no result", broken, "more or fewer", func(m *mock) { m.send(m.chunk("MSGF", replyOf(&ua.ReadResponse{}, ua.StatusOK, int32(0)))) }},
		{"cut frame", away, "closed the connection", func(m *mock) { m.send(m.chunk("MSGF", seven)[:30]) }},
		{"aborted", away, `BadResponseTooLarge ("why")`, func(m *mock) {
			m.send(m.chunk("MSGC", seven[:9]), m.chunk("MSGA", encoded(uint32(ua.StatusBadResponseTooLarge), "why")))
		}},
		{"fault", away, "BadShutdown", func(m *mock) { m.send(m.chunk("MSGF", replyOf(&ua.ServiceFault{}, ua.StatusBadShutdown))) }},
	} {
		for _, security := range []Security{Sign, Encrypt} {
			t.Run(c.name+"/"+string(security), func(t *testing.T) {
				_, err := readOne(t.Context(), connected(t, security, uacp.Acknowledge{}, func(m *mock) {
					m.hear()
					c.reply(m)
				}))
				wantError(t, err, c.code, c.words)
			})
		}
	}
}

func TestAnInterruptedReplyIsPassedOver(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := connected(t, Encrypt, uacp.Acknowledge{}, func(m *mock) {
		m.hear()
		late := m.chunk("MSGF", replyOf(&ua.ServiceFault{}, ua.StatusBadShutdown))
		m.send(late[:20])
		interrupt()
		m.hear()
		m.send(late[20:], m.chunk("MSGC", seven[:9]), m.chunk("MSGF", seven[9:]))
	})
	if _, err := readOne(ctx, s); !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupted request gives %v", err)
	}
	if v, err := readOne(t.Context(), s); err != nil || v.Text != "7" {
		t.Errorf("the next gives %v, %v", v, err)
	}
}

func TestWhatEndsAGreeting(t *testing.T) {
	for words, answer := range map[string][]byte{
		"is not OPC UA":      []byte("HTTP/1.1 400 Bad Request\r\n\r\n"),
		"not that of OPC UA": framed("ACKF", &uacp.Acknowledge{ReceiveBufSize: 64}),
	} {
		_, err := Open(t.Context(), Target{URL: listening(t, func(conn net.Conn) {
			_, _ = conn.Read(make([]byte, smallestFrame))
			_, _ = conn.Write(answer)
		})})
		wantError(t, err, pgerr.ProtocolViolation, words)
	}
}

func TestAServerSaysWhyItHangsUp(t *testing.T) {
	asReply := func(status ua.StatusCode) []byte {
		return framed("ERRF", uint32(0), ua.SecurityPolicyURIBasic256Sha256, "its certificate", "a thumbprint", uint32(1), uint32(1), replyOf(&ua.ServiceFault{}, status))
	}
	const untrusted = pgerr.InvalidAuthorizationSpecification
	for _, c := range []struct {
		frame []byte
		code  pgerr.Code
		words string
	}{
		{framed("ERRF", uint32(ua.StatusBadSecurityChecksFailed), "who?"), untrusted, `client's certificate: BadSecurityChecksFailed ("who?")`},
		{framed("ERRF", uint32(ua.StatusBadTCPServerTooBusy), ""), pgerr.ConnectionFailure, "TooBusy"},
		{asReply(ua.StatusBadSecurityChecksFailed), untrusted, "client's certificate: BadSecurityChecksFailed"},
		{asReply(ua.StatusBadCertificateRevocationUnknown), untrusted, "client's certificate: BadCertificateRevocationUnknown"},
		{framed("ERRF"), pgerr.ConnectionFailure, "closed the connection"},
	} {
		s := connected(t, None, uacp.Acknowledge{}, func(m *mock) {
			m.hear()
			m.send(c.frame)
		})
		err := Target{}.refused(s.readNamespaces(t.Context()))
		s.explain(&err)
		wantError(t, err, c.code, c.words)
	}
}

// A small device takes small requests, and hangs up on others.
func TestRequestsKeepToTheServersLimits(t *testing.T) {
	const count = 300
	name := func(i int) string { return fmt.Sprintf("%s%03d", strings.Repeat("long\xe9", 40), i) }
	for _, limits := range []uacp.Acknowledge{{}, {MaxChunkCount: 1}, {MaxChunkCount: 2}, {MaxMessageSize: 10_000}} {
		t.Run(fmt.Sprintf("%d frames, %d bytes", limits.MaxChunkCount, limits.MaxMessageSize), func(t *testing.T) {
			watched := make(chan string, count)
			s := connected(t, Encrypt, limits, func(m *mock) {
				for {
					request, size, frames := m.hear()
					if limits.MaxChunkCount > 0 && frames > int(limits.MaxChunkCount) || limits.MaxMessageSize > 0 && size > int(limits.MaxMessageSize) {
						return
					}
					var reply []byte
					switch r := request.(type) {
					case *ua.ReadRequest:
						reply = seven
					case *ua.BrowseRequest:
						reply = replyOf(&ua.BrowseResponse{}, ua.StatusOK, int32(len(r.NodesToBrowse)))
						for _, asked := range r.NodesToBrowse {
							var result ua.BrowseResult
							for i := 0; i < count && asked.NodeID.IntID() == id.ObjectsFolder; i++ {
								result.References = append(result.References, variableNamed(fmt.Sprintf("%03d", i), ua.NewStringExpandedNodeID(1, name(i))))
							}
							reply = append(reply, encoded(&result)...)
						}
						reply = encoded(reply, int32(0))
					case *ua.CreateSubscriptionRequest:
						reply = replyOf(&ua.CreateSubscriptionResponse{}, ua.StatusOK, make([]byte, 20))
					case *ua.CreateMonitoredItemsRequest:
						for _, item := range r.ItemsToCreate {
							watched <- fmt.Sprint(item.RequestedParameters.ClientHandle, item.ItemToMonitor.NodeID.StringID())
						}
						reply = replyOf(&ua.CreateMonitoredItemsResponse{}, ua.StatusOK, int32(len(r.ItemsToCreate)), make([]byte, 23*len(r.ItemsToCreate)+4))
					default:
						return
					}
					m.send(m.chunk("MSGC", reply[:len(reply)/2]), m.chunk("MSGF", reply[len(reply)/2:]))
				}
			})
			nodes, err := s.Browse(t.Context(), Scope{Node: Objects, MaxNodes: 1 + count})
			if err != nil || len(nodes) != 1+count {
				t.Fatalf("%d nodes are found: %v", len(nodes), err)
			}
			if printed, want := nodes[1].PrintedID(), fmt.Sprintf(`\x%x`, "nsu=urn:mock;s="+name(0)); printed != want {
				t.Errorf("an id in Latin-1 is printed as %q", printed)
			}
			if _, err := s.Subscribe(t.Context(), nodes[1:], keepAlive); err != nil || len(watched) != count {
				t.Fatalf("%d variables are watched: %v", len(watched), err)
			}
			for i := range count {
				if got, want := <-watched, fmt.Sprint(i+1, name(i)); got != want {
					t.Fatalf("%q is watched, want %q", got, want)
				}
			}
		})
	}
}

func variableNamed(name string, node *ua.ExpandedNodeID) *ua.ReferenceDescription {
	return &ua.ReferenceDescription{ReferenceTypeID: ua.NewNumericNodeID(0, id.HasComponent), NodeID: node, NodeClass: ua.NodeClassVariable,
		BrowseName: &ua.QualifiedName{Name: name}, DisplayName: ua.NewLocalizedText(name), TypeDefinition: ua.NewTwoByteExpandedNodeID(0)}
}

func TestWhatAPublicationTells(t *testing.T) {
	next := func(kind uint16, body ...any) ([]Change, error) {
		s := connected(t, None, uacp.Acknowledge{}, func(m *mock) {
			m.hear()
			m.send(m.chunk("MSGF", publication(kind, encoded(body...))))
		})
		return (&Subscription{session: s, variables: 2}).Next(t.Context())
	}
	const changed, overflow = id.DataChangeNotification_Encoding_DefaultBinary, uint32(0x480)
	changes, err := next(changed, int32(1), uint32(2), byte(ua.DataValueStatusCode), overflow)
	if err != nil || len(changes) != 1 || changes[0].Variable != 1 || !changes[0].Status.Overflowed() || changes[0].Status.String() != "Good" {
		t.Errorf("an overflow gives %v, %v", changes, err)
	}
	for _, handle := range []uint32{0, 3} {
		_, err = next(changed, int32(1), handle, byte(0))
		wantError(t, err, pgerr.ProtocolViolation, "not asked for")
	}
	_, err = next(id.StatusChangeNotification_Encoding_DefaultBinary, uint32(ua.StatusBadTimeout))
	wantError(t, err, pgerr.ConnectionFailure, "the subscription has ended")
}

func publication(kind uint16, body []byte) []byte {
	return replyOf(&ua.PublishResponse{}, ua.StatusOK, uint32(1), int32(0), false, uint32(1), int64(0),
		int32(1), ua.NewFourByteNodeID(0, kind), byte(ua.ExtensionObjectBinary), string(body), int32(0), int32(0))
}
