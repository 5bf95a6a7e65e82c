package mapping

import (
	"bytes"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/ledger/lookup"
	"tributary/ledger/uns"
)

// maxMapped bounds what one message becomes, as each of its readings may repeat a large part of it.
const maxMapped = 64 << 20

// mapped is one record.
type mapped struct {
	destination
	mapping *Mapping
	text    []byte
	// types are those of the columns that have to be made, where they are not to be inferred.
	types []types.Field
}

// at is the mapping for one topic.
func (m *Mapping) at(topic string) *Mapping {
	if !m.dynamic {
		return m
	}
	placed := *m
	if placed.path, placed.broken = pathOf(topic); placed.broken == nil {
		placed.table.text = uns.TableName(placed.path)
	}
	return &placed
}

// apply maps all of a message, or none.
func (m *Mapping) apply(message lookup.Value, arrived int64) (records []mapped, err error) {
	if m.broken != nil {
		return nil, m.broken
	}
	readings, err := m.readingsOf(message)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, reading := range readings {
		r := mapped{mapping: m, types: m.types}
		if r.database, err = m.database.of(message, reading); err != nil {
			return nil, err
		}
		if r.table, err = m.table.of(message, reading); err != nil {
			return nil, err
		}
		if m.dynamic && len(m.columns) == 0 {
			r.text, r.types = stamped(reading, arrived), bareType(reading)
		} else if r.text, err = m.record(message, reading, arrived); err != nil {
			return nil, err
		}
		if size += len(r.text); size > maxMapped {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, "the message maps to more than %d bytes", maxMapped)
		}
		records = append(records, r)
	}
	return records, nil
}

func (m *Mapping) readingsOf(message lookup.Value) (readings []lookup.Value, _ error) {
	if m.readings == nil {
		return []lookup.Value{message}, nil
	}
	found := m.readings.Value(message)
	if isObject(found) {
		return []lookup.Value{found}, nil
	}
	if !isList(found) {
		return nil, pgerr.New(pgerr.DataException, "the message has no list of readings at %q", m.readingsKey)
	}
	for _, reading := range found.Members() {
		readings = append(readings, reading)
	}
	return readings, nil
}

func (m *Mapping) record(message, reading lookup.Value, arrived int64) ([]byte, error) {
	if len(m.columns) == 0 {
		if !isObject(reading) {
			return nil, pgerr.New(pgerr.DataException, "the message is not a JSON object, and its topic maps no columns").
				WithHint(`column.value.float = "bring []" takes a bare value.`)
		}
		return []byte(reading.JSON()), nil
	}
	var record object
	sought, found := false, false
	for i := range m.columns {
		c, from := &m.columns[i], reading
		if c.root {
			from = message
		}
		sought = sought || c.bring != nil || c.under != nil
		brought, err := m.fill(&record, c, from, arrived)
		if err != nil {
			return nil, within(err, "column", c.name)
		}
		found = found || brought
	}
	if sought && !found {
		return nil, pgerr.New(pgerr.DataException, "the message has none of the values that its mapping brings")
	}
	return record.end(), nil
}

// fill adds a column to a record, and reports whether the message had something for it.
func (m *Mapping) fill(record *object, c *column, from lookup.Value, arrived int64) (brought bool, err error) {
	if c.under != nil {
		return m.fillEvery(record, c, from)
	}
	var v lookup.Value
	if c.bring != nil {
		v = c.bring.Value(from)
	}
	if brought = !v.IsNull(); !brought {
		v = c.otherwise
	}
	text := "null"
	switch {
	case !brought && c.now:
		text = moment(arrived)
	case !v.IsNull():
		text = v.JSON()
	case c.required:
		err = pgerr.New(pgerr.NullValueNotAllowed, "the message has no value for it")
	}
	record.add(c.key, text)
	return brought, err
}

// fillEvery gives each field its own name or, if that is taken, that name after the key that it is under.
func (m *Mapping) fillEvery(record *object, c *column, from lookup.Value) (brought bool, _ error) {
	taken := map[string]bool{}
	for i := range m.columns {
		taken[m.columns[i].name] = true
	}
	for _, n := range c.under {
		fields := n.bring.Value(from)
		if !fields.IsNull() && !isObject(fields) {
			return false, pgerr.New(pgerr.DataException, "%.40s is not an object, so it has no fields", fields.JSON())
		}
		for key, v := range fields.Members() {
			if taken[key] && n.key == "" {
				continue // a column of that name says how it is mapped
			}
			for taken[key] {
				key = n.key + "_" + key
			}
			taken[key], brought = true, true
			record.add(quote(key), v.JSON())
		}
	}
	return brought, nil
}

// object is the text of a JSON object that is being written.
type object struct{ bytes.Buffer }

func (o *object) add(key, value string) {
	if o.Len() == 0 {
		o.WriteByte('{')
	} else {
		o.WriteByte(',')
	}
	o.WriteString(key)
	o.WriteByte(':')
	o.WriteString(value)
}

func (o *object) end() []byte { return append(o.Bytes(), '}') }
