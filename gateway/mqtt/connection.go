package mqtt

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"golang.org/x/sync/semaphore"

	"tributary/dialect/pgerr"
)

// queueBytes bounds the payloads that wait for a batch. Beyond it the socket is not read.
const queueBytes = 8 << 20

var errClosed = errors.New("it closed the connection")

// connection uses the library's packets and not its client, which acknowledges on a timer
// and cannot tell when the broker has seen an acknowledgement.
type connection struct {
	socket   net.Conn
	in       *bufio.Reader
	interval time.Duration
	// resumed says that the broker still had the session.
	resumed bool
	// first says that there was none to have.
	first bool

	writing sync.Mutex
	// pings and pongs count those sent and answered. An answer shows that the broker has read all that came before.
	pings int64
	pongs atomic.Int64

	// queue is closed once nothing more can be read, and err then says why.
	queue chan message
	room  *semaphore.Weighted
	err   error
	// subscribed has the first sign of whether the broker takes the subscriptions.
	subscribed chan error
	stop       context.CancelFunc
	running    sync.WaitGroup
}

type message struct {
	*packets.Publish
	// arrived is in microseconds since 1970.
	arrived int64
}

func (m message) weight() int64 { return min(int64(len(m.Topic)+len(m.Payload)), queueBytes) }

// subscribe starts the goroutines that read and keep the connection alive, until close.
func (c *connection) subscribe(topics []topic, how beginning) {
	list := subscriptions(topics)
	for i := range list {
		if list[i].RetainHandling = noRetained; how == firstSession {
			list[i].RetainHandling = sendRetained
		}
	}
	c.queue, c.room, c.subscribed = make(chan message, inFlight), semaphore.NewWeighted(queueBytes), make(chan error, 1)
	ctx, stop := context.WithCancel(context.Background())
	c.stop = stop
	c.running.Go(func() {
		defer close(c.queue)
		if c.err = c.send(&packets.Subscribe{PacketID: 1, Properties: new(packets.Properties), Subscriptions: list}); c.err == nil {
			c.err = c.read(ctx, list)
		}
		c.settle(c.err)
	})
	c.running.Go(func() {
		for tick := time.Tick(c.interval / 2); ; {
			select {
			case <-tick:
				c.acknowledge(nil)
			case <-ctx.Done():
				return
			}
		}
	})
}

func (c *connection) settle(err error) {
	select {
	case c.subscribed <- err:
	default:
	}
}

// arrival gives messages that are read within one microsecond times of their own, so that the newest can be told.
// It follows a clock that has been set back by more than a second.
func arrival(now, previous int64) int64 {
	if now <= previous && previous-now < time.Second.Microseconds() {
		return previous + 1
	}
	return now
}

func (c *connection) read(ctx context.Context, asked []packets.SubOptions) (err error) {
	defer pgerr.Recover(&err)
	var arrived int64
	for {
		_ = c.socket.SetReadDeadline(time.Now().Add(c.interval + patience))
		packet, err := packets.ReadPacket(c.in)
		if errors.Is(err, io.EOF) {
			return errClosed
		}
		if err != nil {
			return err
		}
		switch p := packet.Content.(type) {
		case *packets.Publish:
			arrived = arrival(time.Now().UnixMicro(), arrived)
			err = c.enqueue(ctx, message{p, arrived})
		case *packets.Pingresp:
			c.pongs.Add(1)
		case *packets.Suback:
			err = refusedSubscription(p, asked)
			c.settle(err)
		case *packets.Disconnect:
			err = fmt.Errorf("it disconnected the client: %s", reason(p.Reason(), p.ReasonCode))
		default:
			err = fmt.Errorf("it sent an unexpected %s", packet.PacketType())
		}
		if err != nil {
			return err
		}
	}
}

func (c *connection) enqueue(ctx context.Context, m message) error {
	if m.QoS > 1 {
		return errors.New("it sent a message at QoS 2, which was not asked for")
	}
	if len(c.queue) == cap(c.queue) || !c.room.TryAcquire(m.weight()) {
		c.settle(nil) // messages may come before the answer to a subscription, and must not wait for it
		if err := c.room.Acquire(ctx, m.weight()); err != nil {
			return err
		}
	}
	select {
	case c.queue <- m:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func refusedSubscription(answer *packets.Suback, asked []packets.SubOptions) error {
	for i, code := range answer.Reasons[:min(len(answer.Reasons), len(asked))] {
		if code > packets.SubackGrantedQoS2 {
			return fmt.Errorf("it refuses the topic %q: %s", asked[i].Topic, reason(answer.Reason(i), code))
		}
	}
	return nil
}

// acknowledge gives the number of the ping that follows the acknowledgements.
func (c *connection) acknowledge(ids []uint16) (ping int64) {
	list := make([]io.WriterTo, 0, len(ids)+1)
	for _, id := range ids {
		list = append(list, &packets.Puback{PacketID: id, Properties: new(packets.Properties)})
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.write(append(list, new(packets.Pingreq))...) != nil {
		_ = c.socket.Close() // the reader reports it
	}
	c.pings++
	return c.pings
}

func (c *connection) send(packet io.WriterTo) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.write(packet)
}

func (c *connection) write(list ...io.WriterTo) error {
	var text bytes.Buffer
	for _, packet := range list {
		if _, err := packet.WriteTo(&text); err != nil {
			return err
		}
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(patience))
	_, err := c.socket.Write(text.Bytes())
	return err
}

// close leaves the session with the broker.
func (c *connection) close() {
	_ = c.send(&packets.Disconnect{Properties: new(packets.Properties)})
	_ = c.socket.Close()
	if c.stop != nil {
		c.stop()
		c.running.Wait()
	}
}
