package opcua

import "sync"

const (
	// queueBytes is what may wait to be stored before the subscriber stops fetching, and batchBytes about what one commit takes.
	queueBytes, batchBytes = 32 << 20, 4 << 20
	// readingBytes is about what a reading takes beside its texts.
	readingBytes = 100
)

// queue takes readings from a subscriber to its recorder.
type queue struct {
	changed  sync.Cond
	readings []reading
	bytes    int
	closed   bool
}

func newQueue() *queue { return &queue{changed: sync.Cond{L: new(sync.Mutex)}} }

func (r reading) size() int { return readingBytes + len(r.tag) + len(r.text.Str()) }

// put adds readings, and then waits while the queue is full. The recorder empties it even when it is stopped.
func (q *queue) put(readings []reading) {
	q.changed.L.Lock()
	defer q.changed.L.Unlock()
	for _, r := range readings {
		q.readings, q.bytes = append(q.readings, r), q.bytes+r.size()
	}
	for q.changed.Broadcast(); q.bytes > queueBytes; {
		q.changed.Wait()
	}
}

// take waits for readings. It gives none once the queue is closed and empty.
func (q *queue) take() []reading {
	q.changed.L.Lock()
	defer q.changed.L.Unlock()
	for len(q.readings) == 0 && !q.closed {
		q.changed.Wait()
	}
	count, bytes := 0, 0
	for ; count < len(q.readings) && bytes < batchBytes; count++ {
		bytes += q.readings[count].size()
	}
	batch := q.readings[:count:count]
	if q.readings, q.bytes = q.readings[count:], q.bytes-bytes; len(q.readings) == 0 {
		q.readings = nil
	}
	q.changed.Broadcast()
	return batch
}

func (q *queue) close() {
	q.changed.L.Lock()
	defer q.changed.L.Unlock()
	q.closed = true
	q.changed.Broadcast()
}
