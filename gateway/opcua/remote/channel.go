package remote

import (
	"context"
	"crypto/sha1"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/gopcua/opcua/id"
	"github.com/gopcua/opcua/ua"
	"github.com/gopcua/opcua/uapolicy"
)

const (
	// A payload starts with its number in the channel, and that of its request.
	sequenceHeader = 8
	// overhead is more than the headers, padding and signature of a frame take.
	overhead = 128
	// Numbers may start again within so many of the greatest.
	wrapping    = 1024
	keyLifetime = time.Hour
)

// channel is a secure channel.
type channel struct {
	*socket
	terms
	// asymmetric seals the exchanges that make keys.
	asymmetric seal

	id uint32
	// The server may go on with the previous token for a while.
	token, previous token
	renewal         time.Time

	sent, received, request uint32
	// session is what the server knows the session by, once there is one.
	session *ua.NodeID
}

type token struct {
	id uint32
	seal
}

func openChannel(ctx context.Context, location string, t terms) (*channel, error) {
	algorithm, err := t.algorithm(t.policy)
	if err != nil {
		return nil, err
	}
	s, err := dial(ctx, location)
	if err != nil {
		return nil, err
	}
	c := &channel{socket: s, terms: t, asymmetric: seal{algorithm, t.secured()}, session: ua.NewTwoByteNodeID(0)}
	if err := c.makeKeys(ctx, ua.SecurityTokenRequestTypeIssue); err != nil {
		s.Close()
		return nil, err
	}
	return c, nil
}

func (c *channel) makeKeys(ctx context.Context, kind ua.SecurityTokenRequestType) error {
	nonce, err := c.asymmetric.MakeNonce()
	if err != nil {
		return err
	}
	var reply ua.OpenSecureChannelResponse
	err = c.exchange(ctx, patience, "OPN", &ua.OpenSecureChannelRequest{RequestType: kind, SecurityMode: c.mode, ClientNonce: nonce,
		RequestedLifetime: uint32(keyLifetime.Milliseconds())}, &reply)
	if err != nil {
		return err
	}
	if len(reply.ServerNonce) < len(nonce) {
		return malformed("its nonce is too short")
	}
	symmetric, err := uapolicy.Symmetric(c.policy, nonce, reply.ServerNonce)
	given := reply.SecurityToken
	c.id, c.previous, c.token = given.ChannelID, c.token, token{given.TokenID, seal{symmetric, c.mode == ua.MessageSecurityModeSignAndEncrypt}}
	c.renewal = time.Now().Add(time.Duration(given.RevisedLifetime) * time.Millisecond / 2)
	return err
}

// call sends a request and decodes its reply, first renewing the keys if they are old.
func (c *channel) call(ctx context.Context, limit time.Duration, request ua.Request, reply any) error {
	if time.Now().After(c.renewal) {
		if err := c.makeKeys(ctx, ua.SecurityTokenRequestTypeRenew); err != nil {
			return err
		}
	}
	return c.exchange(ctx, limit, "MSG", request, reply)
}

func (c *channel) exchange(ctx context.Context, limit time.Duration, kind string, request ua.Request, reply any) error {
	return c.within(ctx, limit, func() error {
		if err := c.send(kind, request, limit); err != nil {
			return err
		}
		body, err := c.receive()
		if err != nil {
			return err
		}
		return decodeReply(body, request, reply)
	})
}

func (c *channel) send(kind string, request ua.Request, limit time.Duration) error {
	c.request++
	header := &ua.RequestHeader{AuthenticationToken: c.session, Timestamp: time.Now(), RequestHandle: c.request, TimeoutHint: uint32(limit.Milliseconds())}
	if kind != "MSG" {
		header.AuthenticationToken = ua.NewTwoByteNodeID(0)
	}
	request.SetHeader(header)
	body := ua.NewBuffer(nil)
	body.WriteStruct(ua.NewFourByteNodeID(0, ua.ServiceTypeID(request)))
	if body.WriteStruct(request); body.Error() != nil {
		return body.Error()
	}
	// The server would hang up, whereas the caller can ask for less at once.
	if body.Len() > c.whole {
		return refusal{status: Status(ua.StatusBadRequestTooLarge)}
	}
	parts := slices.Collect(slices.Chunk(body.Bytes(), c.part))
	for i, part := range parts {
		if c.sent++; c.sent > math.MaxUint32-wrapping {
			c.sent = 1
		}
		header, seal := c.header(kind, i == len(parts)-1)
		frame, err := seal.close(header, append(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, c.sent), c.request), part...))
		if err != nil {
			return err
		}
		if _, err := c.Write(frame); err != nil {
			return err
		}
	}
	return nil
}

// header leaves the frame's size to the seal.
func (c *channel) header(kind string, final bool) ([]byte, seal) {
	out := ua.NewBuffer([]byte(kind))
	if final {
		out.WriteUint8('F')
	} else {
		out.WriteUint8('C')
	}
	out.WriteUint32(0)
	out.WriteUint32(c.id)
	if kind != "OPN" {
		out.WriteUint32(c.token.id)
		return out.Bytes(), c.token.seal
	}
	var own, thumbprint []byte
	if c.secured() {
		sum := sha1.Sum(c.server.Raw)
		own, thumbprint = c.own.Leaf.Raw, sum[:]
	}
	out.WriteString(c.policy)
	out.WriteByteString(own)
	out.WriteByteString(thumbprint)
	return out.Bytes(), c.asymmetric
}

// receive gives the reply to the last request, and passes over those to requests that were broken off.
func (c *channel) receive() (body []byte, err error) {
	for {
		frame, err := c.frame()
		if err != nil {
			return nil, err
		}
		payload, err := c.unseal(frame)
		switch {
		case err != nil:
			return nil, err
		case binary.LittleEndian.Uint32(payload[4:]) != c.request:
			continue
		case frame[3] == 'A':
			return nil, refusalIn(payload[sequenceHeader:])
		}
		if body = append(body, payload[sequenceHeader:]...); len(body) > largestMessage {
			return nil, malformed("a message has more than 16 MiB")
		}
		if frame[3] == 'F' {
			return body, nil
		}
	}
}

// unseal goes by the terms alone, whatever policy and certificate the frame names.
func (c *channel) unseal(frame []byte) ([]byte, error) {
	in, with := ua.NewBuffer(frame), c.asymmetric
	in.ReadN(frameHeader + 4)
	if string(frame[:3]) == "OPN" {
		for range 3 {
			in.ReadBytes()
		}
	} else if named := in.ReadUint32(); named == c.token.id {
		with = c.token.seal
	} else if with = c.previous.seal; named != c.previous.id {
		with = seal{}
	}
	if in.Error() != nil || with.EncryptionAlgorithm == nil {
		return nil, malformed("a message is not of this channel")
	}
	payload, err := with.open(frame, in.Pos())
	if err != nil {
		return nil, err
	}
	number := binary.LittleEndian.Uint32(payload)
	follows := number == c.received+1 || c.received >= math.MaxUint32-wrapping && number < wrapping
	if c.secured() && c.token.EncryptionAlgorithm != nil && !follows {
		return nil, malformed("a message is missing or repeated")
	}
	c.received = number
	return payload, nil
}

// close takes leave, if the server still listens.
func (c *channel) close() {
	_ = c.within(context.Background(), parting, func() error { return c.send("CLO", &ua.CloseSecureChannelRequest{}, parting) })
	c.Close()
}

func decodeReply(body []byte, request ua.Request, reply any) error {
	var start struct {
		Type   *ua.NodeID
		Header *ua.ResponseHeader
	}
	if err := decode(body, &start); err != nil {
		return err
	}
	if status := Status(start.Header.ServiceResult); status.Bad() || start.Type.IntID() == id.ServiceFault_Encoding_DefaultBinary {
		return refusal{status: status}
	}
	// Each service's reply is numbered three after its request.
	if start.Type.IntID() != uint32(ua.ServiceTypeID(request))+3 {
		return malformed("it answered another request")
	}
	return decode(body, new(ua.NodeID), reply)
}
