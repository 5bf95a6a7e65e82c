package pgwire

import (
	"encoding/binary"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/session"
)

const (
	// flushAt is how much output gathers before it is written unasked.
	flushAt = 64 << 10
	// keptBuffer is the largest buffer that a connection keeps between writes.
	keptBuffer = 4 * flushAt
)

// output buffers messages. After a failure it drops them, and every flush says so.
type output struct {
	socket io.Writer
	buffer []byte
	failed bool
}

func (o *output) send(m pgproto3.BackendMessage) {
	buffer, err := m.Encode(o.buffer)
	if err != nil {
		o.failed = true
		return
	}
	o.buffer = buffer
}

// open starts a message, whose length close fills in.
func (o *output) open(kind byte) (buffer []byte, start int) {
	return append(o.buffer, kind, 0, 0, 0, 0), len(o.buffer) + 1
}

func (o *output) close(buffer []byte, start int) error {
	binary.BigEndian.PutUint32(buffer[start:], uint32(len(buffer)-start))
	o.buffer = buffer
	return o.flushIfFull()
}

func (o *output) flushIfFull() error {
	if len(o.buffer) < flushAt {
		return nil
	}
	return o.flush()
}

func (o *output) flush() error {
	if !o.failed && len(o.buffer) > 0 {
		_, err := o.socket.Write(o.buffer)
		o.failed = err != nil
	}
	if o.buffer = o.buffer[:0]; cap(o.buffer) > keptBuffer {
		o.buffer = nil
	}
	if o.failed {
		return errGone
	}
	return nil
}

// response spells out an error or a notice. A message may quote bytes that the protocol cannot carry.
func response(severity string, e *pgerr.Error) *pgproto3.ErrorResponse {
	clean := func(s string) string { return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", ""), "?") }
	return &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(e.Code),
		Message: clean(e.Message), Detail: clean(e.Detail), Hint: clean(e.Hint), Where: clean(e.Where),
		Position: int32(e.Position), TableName: e.Table, ColumnName: e.Column, ConstraintName: e.Constraint, Routine: e.Routine,
	}
}

func formatCode(isBinary bool) int16 {
	if isBinary {
		return pgproto3.BinaryFormat
	}
	return pgproto3.TextFormat
}

// Describe sends a RowDescription.
func (c *conn) Describe(shape session.Shape) {
	fields := make([]pgproto3.FieldDescription, len(shape.Columns))
	for i, column := range shape.Columns {
		t := column.Type
		relation, number := c.session.Origin(shape, i)
		fields[i] = pgproto3.FieldDescription{Name: []byte(column.Name), TableOID: relation, TableAttributeNumber: uint16(number), DataTypeOID: t.OID(),
			DataTypeSize: t.Length(), TypeModifier: t.Modifier(), Format: formatCode(shape.Formats.Binary(i))}
	}
	c.out.send(&pgproto3.RowDescription{Fields: fields})
}

// Rows sends DataRows, printing each value straight into the buffer.
func (c *conn) Rows(shape session.Shape, chunk []rows.Row) error {
	printing := c.session.Types()
	for _, row := range chunk {
		buffer, start := c.out.open('D')
		buffer = binary.BigEndian.AppendUint16(buffer, uint16(len(row)))
		for i, v := range row {
			buffer = append(buffer, 0xff, 0xff, 0xff, 0xff)
			if v.IsNull() {
				continue
			}
			at := len(buffer)
			if shape.Formats.Binary(i) {
				buffer = types.AppendBinary(buffer, shape.Columns[i].Type, v)
			} else {
				buffer = types.AppendText(buffer, shape.Columns[i].Type, v, printing)
			}
			binary.BigEndian.PutUint32(buffer[at-4:], uint32(len(buffer)-at))
		}
		if err := c.out.close(buffer, start); err != nil {
			return err
		}
	}
	return nil
}

// Complete sends CommandComplete, or EmptyQueryResponse.
func (c *conn) Complete(tag string) {
	if tag == "" {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return
	}
	c.out.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
}

// Notice sends a NoticeResponse.
func (c *conn) Notice(severity session.Severity, notice *pgerr.Error) {
	c.out.send((*pgproto3.NoticeResponse)(response(string(severity), notice)))
}
