package ingest

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
)

// Stream is what a node's doors have sent to one table on one cluster since it started.
type Stream struct {
	Database, Table, Cluster string
	// Failed counts the requests that ended in an error, and Repeated those that had been done before.
	Requests, Failed, Repeated int64
	Stored, Rejected           int64
	// Last is when the last request came, in microseconds since 1970.
	Last int64
	// Problem is the last failure or refusal.
	Problem string
}

// maxStreams bounds those that are counted. The one that has been idle longest makes room.
const maxStreams = 10000

type traffic struct {
	mu      sync.Mutex
	streams map[[3]string]*Stream
}

func (t *traffic) count(j *job, result Result, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.stream([3]string{j.Database, j.Table, j.cluster})
	s.Requests, s.Last = s.Requests+1, j.env.Now
	switch {
	case err != nil:
		s.Failed, s.Problem = s.Failed+1, pgerr.From(err).Message
	case result.Repeated:
		s.Repeated++
	default:
		if s.Stored, s.Rejected = s.Stored+result.Stored, s.Rejected+result.Rejected; len(result.Refusals) > 0 {
			s.Problem = result.Refusals[0].Err.Message
		}
	}
}

func (t *traffic) stream(key [3]string) *Stream {
	if s := t.streams[key]; s != nil {
		return s
	}
	if t.streams == nil {
		t.streams = map[[3]string]*Stream{}
	}
	if len(t.streams) == maxStreams {
		idle := slices.MinFunc(slices.Collect(maps.Values(t.streams)), func(a, b *Stream) int { return cmp.Compare(a.Last, b.Last) })
		delete(t.streams, [3]string{idle.Database, idle.Table, idle.Cluster})
	}
	t.streams[key] = &Stream{Database: key[0], Table: key[1], Cluster: key[2]}
	return t.streams[key]
}

// Streams lists them by database, table and cluster.
func (p *Path) Streams() []Stream {
	p.traffic.mu.Lock()
	defer p.traffic.mu.Unlock()
	var list []Stream
	for _, key := range slices.SortedFunc(maps.Keys(p.traffic.streams), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }) {
		list = append(list, *p.traffic.streams[key])
	}
	return list
}
