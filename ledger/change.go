package ledger

import (
	"encoding/json"
	"unicode/utf8"

	"tributary/dialect/pgerr"
)

// maxPublishBytes bounds what is published at once, which must cross the network in one message.
const maxPublishBytes = 16 << 20

// Change is something to publish. One made by a method of View remembers what it
// replaces, and fails if that has changed since. One that changes nothing publishes nothing.
type Change struct {
	// edits sees the view that the change is about to apply to, and the clock that it will have.
	edits func(v *View, clock int64) ([]edit, error)
}

// edit is an entry before it has a place in a chain.
type edit struct {
	op    Op
	key   key
	typed typed
	plain json.RawMessage
}

func put(kind string, body typed) edit { return edit{op: Put, key: key{kind, body.id()}, typed: body} }
func drop(kind string, body typed) edit {
	return edit{op: Drop, key: key{kind, body.id()}, typed: body}
}

// With is a draft: v as it would be after the changes. A change that could not be
// published is left out, and the draft's Err says why.
func (v *View) With(changes ...Change) *View {
	if len(changes) == 0 {
		return v
	}
	draft := v.next()
	for _, change := range changes {
		records, err := draft.records(change, Entry{Clock: draft.clock})
		if draft.err == nil {
			draft.err = err
		}
		for _, r := range records {
			draft.fold(r)
		}
	}
	return draft
}

// Err is the error that publishing a draft's changes would have given when it was made.
func (v *View) Err() error { return v.err }

// records turns a change into unsigned entries that are like stamp, but later than all that v holds.
func (v *View) records(change Change, stamp Entry) ([]*record, error) {
	clock := max(stamp.Clock, v.clock+1)
	edits, err := change.edits(v, clock)
	if err != nil {
		return nil, err
	}
	var records []*record
	for _, ed := range edits {
		e := stamp
		e.Clock, e.Op, e.Type, e.ID = clock+int64(len(records)), ed.op, ed.key.kind, ed.key.id
		if e.Body, err = ed.text(); err != nil {
			return nil, err
		}
		live := v.revisions[ed.key]
		if ed.op == Drop && len(live) == 0 || ed.op == Put && len(live) == 1 && live[0].Body == e.Body {
			continue
		}
		for _, old := range live {
			e.Supersedes = append(e.Supersedes, old.hash)
		}
		r := newRecord(e)
		if (r.body == nil) != (ed.typed == nil) || !utf8.ValidString(e.Type+" "+e.ID+" "+e.Body) {
			return nil, pgerr.New(pgerr.InvalidObjectDefinition, "the ledger cannot hold this %q policy", e.Type).
				WithDetail("It is incomplete, nested too deeply or not UTF-8, or it has an id that the network keeps for itself.")
		}
		records = append(records, r)
	}
	return records, nil
}

func (ed edit) text() (string, error) {
	if ed.typed == nil {
		return string(ed.plain), nil
	}
	text, err := json.Marshal(ed.typed)
	return string(text), err
}

// sameJSON compares definitions, which are equal across drafts and restarts only by their stored form.
func sameJSON[T any](a, b T) bool { return asJSON(a) == asJSON(b) }

// asJSON leaves an error to be found when the definition is published.
func asJSON[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func overtaken(what, name string) error {
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent change of %s %q", what, name).
		WithHint("The transaction might succeed if retried.")
}
