package route

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"tributary/gateway/distribution"
	"tributary/gateway/ingest"
)

// note is what is kept with a receipt: a line of JSON, and then the door's own note.
type note struct {
	Sequence int64 `json:"sequence"`
	distribution.Layout
	door []byte
}

func (n note) bytes() []byte {
	line, _ := json.Marshal(n)
	return slices.Concat(line, []byte("\n"), n.door)
}

// readNote gives the zero note if there is none.
func readNote(stored []byte) (n note) {
	line, door, _ := bytes.Cut(stored, []byte("\n"))
	if json.Unmarshal(line, &n) != nil || len(n.Clusters) == 0 {
		return note{}
	}
	if len(door) > 0 {
		n.door = door
	}
	return n
}

// settles reports whether a request with that receipt has nothing to store: it is not the source's latest, or not the one that had its sequence.
func (n note) settles(r ingest.Receipt) bool {
	return r.Sequence == 0 || n.Sequence > r.Sequence || n.Sequence == r.Sequence && !bytes.Equal(n.door, r.Note)
}

// Mismatch takes the note that a part was sent with and the one in its result.
// It reports whether the cluster has that receipt from another request, or from one that was dealt otherwise.
func Mismatch(sent, held []byte) bool {
	return len(held) > 0 && !bytes.Equal(sent, held) && readNote(sent).Sequence == readNote(held).Sequence
}

// lastNote finds the latest note of r's source that the clusters of the layout might not find by themselves.
// An operator asks nobody, as it must take rows while it is cut off, and always chooses alike.
func (rt *Router) lastNote(ctx context.Context, r ingest.Request, layout distribution.Layout) (last note, _ error) {
	fixed, asks := rt.Cluster != "" || r.Cluster != "", r.Receipt.Sequence == 0
	if fixed && !asks {
		return last, nil
	}
	notes, err := rt.Carrier.Notes(ctx, r, func() []string {
		if fixed {
			return layout.Clusters
		}
		view := rt.View()
		hosts := hostsOf(view, view.Table(r.Database, r.Table))
		if len(hosts) == 1 && slices.Equal(hosts, layout.Clusters) && !asks {
			return nil
		}
		return hosts
	})
	for _, stored := range notes {
		if n := readNote(stored); n.Sequence > last.Sequence {
			last = n
		}
	}
	return last, err
}
