package mqtttest

import (
	"bufio"
	"net"
	"slices"
	"time"

	"github.com/eclipse/paho.golang/packets"
)

// window is how many messages are sent before their acknowledgements are read.
const window = 1000

// Publish sends payloads at QoS 1, and returns once the broker has them.
func (b *Broker) Publish(topic string, payloads ...string) {
	b.t.Helper()
	b.publish(topic, false, payloads)
}

// Retain publishes a retained message.
func (b *Broker) Retain(topic, payload string) {
	b.t.Helper()
	b.publish(topic, true, []string{payload})
}

// HasSession reports whether the broker keeps a session for a client id that is not connected, and ends that session.
func (b *Broker) HasSession(clientID string) bool {
	b.t.Helper()
	socket, _, answer := b.connect(clientID)
	check(b.t, socket.Close())
	return answer.SessionPresent
}

func (b *Broker) connect(clientID string) (net.Conn, *bufio.Reader, *packets.Connack) {
	b.t.Helper()
	socket, err := net.Dial("tcp", b.Address())
	check(b.t, err)
	check(b.t, socket.SetDeadline(time.Now().Add(patience)))
	_, err = (&packets.Connect{ProtocolName: "MQTT", ProtocolVersion: 5, ClientID: clientID, CleanStart: clientID == "", KeepAlive: 60,
		Properties: new(packets.Properties)}).WriteTo(socket)
	check(b.t, err)
	in := bufio.NewReader(socket)
	packet, err := packets.ReadPacket(in)
	check(b.t, err)
	answer, ok := packet.Content.(*packets.Connack)
	if !ok || answer.ReasonCode != packets.ConnackSuccess {
		b.t.Fatalf("the broker answers %v", packet)
	}
	return socket, in, answer
}

func (b *Broker) publish(topic string, retain bool, payloads []string) {
	b.t.Helper()
	socket, in, _ := b.connect("")
	defer socket.Close()
	out := bufio.NewWriter(socket)
	for chunk := range slices.Chunk(payloads, window) {
		check(b.t, socket.SetDeadline(time.Now().Add(patience)))
		for i, payload := range chunk {
			_, err := (&packets.Publish{Topic: topic, Payload: []byte(payload), QoS: 1, Retain: retain, PacketID: uint16(i + 1),
				Properties: new(packets.Properties)}).WriteTo(out)
			check(b.t, err)
		}
		check(b.t, out.Flush())
		for range chunk {
			packet, err := packets.ReadPacket(in)
			check(b.t, err)
			if answer, ok := packet.Content.(*packets.Puback); !ok || answer.ReasonCode >= packets.PubackUnspecifiedError {
				b.t.Fatalf("the broker answers %v", packet)
			}
		}
	}
}
