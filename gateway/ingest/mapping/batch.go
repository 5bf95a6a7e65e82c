package mapping

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/ledger/lookup"
	"tributary/ledger/uns"
)

const blanks = " \t\r\n"

var byteOrderMark = []byte("\ufeff")

// Batch gathers what payloads map to.
type Batch struct {
	// Resolve gives the names that records really go to, so that two spellings of a table are one.
	Resolve func(database, table string) (string, string) `json:"-"`
	// Tables are in the order of their first records.
	Tables   []*Table   `json:"tables,omitempty"`
	Unmapped []Unmapped `json:"unmapped,omitempty"`

	messages int64
	size     int
	tables   map[destination]*Table
}

type destination struct{ database, table string }

// Table is the records for one table.
type Table struct {
	Database string        `json:"database"`
	Name     string        `json:"table"`
	Types    []types.Field `json:"types,omitempty"`
	// Records are JSON objects, each followed by a line's end.
	Records []byte `json:"records"`
	// Messages says of each record which of the batch's messages it came from, counting from 1.
	Messages []int64 `json:"-"`
	// Path and Topic are empty unless the table is a dynamic topic's own.
	Path  uns.Path `json:"path,omitempty"`
	Topic string   `json:"-"`

	typedBy *Mapping
}

// Unmapped is a message that a mapping refused.
type Unmapped struct {
	Position int64  `json:"position"`
	Topic    string `json:"topic"`
	// Database and Table are empty unless the mapping names them outright.
	Database string       `json:"database,omitempty"`
	Table    string       `json:"table,omitempty"`
	Message  []byte       `json:"message"`
	Err      *pgerr.Error `json:"error"`
}

// Payload is a JSON value, a list of objects or JSON lines. Each of these objects or lines is a message.
type Payload struct {
	Topic string
	Text  []byte
	// Arrived is in microseconds since 1970.
	Arrived int64
}

// Add puts a payload through each of the mappings. A table takes a message only from the first that leads to it.
func (b *Batch) Add(p Payload, mappings ...*Mapping) {
	messages, err := split(p.Text)
	placed := make([]*Mapping, 0, len(mappings))
	for _, m := range mappings {
		if err == nil || m.dynamic {
			placed = append(placed, m.at(p.Topic))
		}
	}
	if err != nil && len(placed) > 0 {
		messages, err = bareText(p.Text, err)
	}
	if err != nil {
		b.messages++
		b.refuse(p.Topic, p.Text, mappings[0].at(p.Topic), err)
		return
	}
	for _, message := range messages {
		b.messages++
		b.addMessage(p, message, placed)
	}
}

// Size is about how many bytes the batch holds.
func (b *Batch) Size() int { return b.size }

func (b *Batch) addMessage(p Payload, message lookup.Value, mappings []*Mapping) {
	var reachedBy map[destination]*Mapping
	if len(mappings) > 1 {
		reachedBy = map[destination]*Mapping{}
	}
	for _, m := range mappings {
		records, err := m.apply(message, p.Arrived)
		if err != nil {
			b.refuse(p.Topic, []byte(message.JSON()), m, err)
		}
		for _, r := range records {
			r.database, r.table = b.Resolve(r.database, r.table)
			if first := reachedBy[r.destination]; first != nil && first != m {
				continue
			}
			if reachedBy != nil {
				reachedBy[r.destination] = m
			}
			if t := b.addRecord(r); m.dynamic {
				t.Path, t.Topic = m.path, p.Topic
			}
		}
	}
}

func (b *Batch) addRecord(r mapped) *Table {
	t := b.tables[r.destination]
	if t == nil {
		if b.tables == nil {
			b.tables = map[destination]*Table{}
		}
		t = &Table{Database: r.database, Name: r.table}
		b.tables[r.destination], b.Tables = t, append(b.Tables, t)
	}
	if t.typedBy != r.mapping {
		t.typedBy = r.mapping
		for _, field := range r.types {
			if !slices.ContainsFunc(t.Types, func(f types.Field) bool { return f.Name == field.Name }) {
				t.Types = append(t.Types, field)
			}
		}
	}
	t.Records, t.Messages = append(append(t.Records, r.text...), '\n'), append(t.Messages, b.messages)
	b.size += len(r.text)
	return t
}

// Refuse takes out each table for which why gives a reason, and makes its records unmapped messages. They name no
// table, so that those of many are kept in one commit. Nothing may be added afterwards.
func (b *Batch) Refuse(why func(*Table) *pgerr.Error) {
	b.Tables = slices.DeleteFunc(b.Tables, func(t *Table) bool {
		err := why(t)
		if err == nil {
			return false
		}
		records := json.NewDecoder(bytes.NewReader(t.Records))
		for _, position := range t.Messages {
			var record json.RawMessage
			_ = records.Decode(&record) // each was parsed before it was added
			b.Unmapped = append(b.Unmapped, Unmapped{Position: position, Topic: t.Topic, Database: t.Database, Message: record, Err: err})
		}
		return true
	})
}

func (b *Batch) refuse(topic string, message []byte, m *Mapping, err error) {
	b.Unmapped = append(b.Unmapped, Unmapped{Position: b.messages, Topic: topic,
		Database: m.database.fixed(), Table: m.table.fixed(), Message: message, Err: pgerr.From(err)})
	b.size += len(message)
}

func split(payload []byte) (messages []lookup.Value, _ error) {
	payload = bytes.TrimPrefix(payload, byteOrderMark)
	whole, err := lookup.Parse(payload)
	if err != nil {
		return splitLines(payload, err)
	}
	if !isList(whole) {
		return []lookup.Value{whole}, nil
	}
	for _, item := range whole.Members() {
		messages = append(messages, item)
	}
	if len(messages) > 0 && !slices.ContainsFunc(messages, isObject) {
		return []lookup.Value{whole}, nil
	}
	return messages, nil
}

// splitLines fails with asOne unless the payload is several objects.
func splitLines(payload []byte, asOne error) (messages []lookup.Value, _ error) {
	for lines := json.NewDecoder(bytes.NewReader(payload)); ; {
		var line json.RawMessage
		if err := lines.Decode(&line); errors.Is(err, io.EOF) && len(messages) > 0 {
			return messages, nil
		}
		message, err := lookup.Parse(line)
		if err != nil || !isObject(message) {
			return nil, asOne
		}
		messages = append(messages, message)
	}
}
