package mqtt

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"
)

// mark is a message's packet id, and a hash of its topic and payload.
type mark [10]byte

func markOf(m message) (k mark) {
	binary.BigEndian.PutUint16(k[:], m.PacketID)
	binary.BigEndian.PutUint64(k[2:], xxh3.HashSeed(m.Payload, xxh3.HashString(m.Topic)))
	return k
}

// unconfirmed holds the marks of the messages that have been taken, until the broker is known to have their acknowledgements.
type unconfirmed map[mark]int64

// earlier stands in place of a batch's number for what an earlier connection took.
const earlier = 0

func unconfirmedOf(text []byte) unconfirmed {
	u := unconfirmed{}
	for k := range slices.Chunk(text, len(mark{})) {
		u[mark(k)] = earlier
	}
	return u
}

func (u unconfirmed) bytes() (text []byte) {
	for k := range u {
		text = append(text, k[:]...)
	}
	return text
}

// delivery follows one connection's batches, which it numbers from 1.
type delivery struct {
	marks unconfirmed
	batch int64
	// caughtUp says that a message has come for the first time. A broker sends all that it repeats before any such.
	caughtUp bool
	// pings follow the acknowledgements of the last batches, the oldest first.
	pings []int64
}

func newDelivery(marks unconfirmed) *delivery {
	for k := range marks {
		marks[k] = earlier
	}
	return &delivery{marks: marks, batch: 1}
}

// take notes a message of the present batch, and reports whether an earlier connection took it. A broker repeats none within one.
func (d *delivery) take(m message) (repeated bool) {
	k := markOf(m)
	batch, known := d.marks[k]
	d.marks[k] = d.batch
	d.caughtUp = d.caughtUp || !m.Duplicate
	return known && batch == earlier && m.Duplicate
}

// acknowledged ends the present batch.
func (d *delivery) acknowledged(ping int64) {
	d.pings = append(d.pings, ping)
	d.batch++
}

// confirm forgets the messages that cannot come again, now that so many pings are answered.
func (d *delivery) confirm(pongs int64) {
	for len(d.pings) > 0 && d.pings[0] <= pongs {
		d.pings = d.pings[1:]
	}
	oldest := d.batch - int64(len(d.pings))
	for k, batch := range d.marks {
		if batch < oldest && (batch != earlier || d.caughtUp) {
			delete(d.marks, k)
		}
	}
}
