package sqlite

import (
	"fmt"
	"math"
	"strings"
	"unsafe"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	dialect "tributary/dialect/sqlite"
	"tributary/dialect/types"
	"tributary/operator/store"
	"tributary/operator/store/sqlite/driver"
)

// binder hands values of one type to statements.
type binder struct {
	class dialect.Class
	write func([]byte, types.Value) []byte // nil unless text must be made
	// written is the text of last, which the next row often repeats.
	last    types.Value
	written []byte
}

func newBinder(t types.Type) *binder {
	b := &binder{class: dialect.ClassOf(t)}
	if b.class == dialect.Text && !dialect.Verbatim(t) {
		b.write = dialect.TextWriter(t)
	}
	return b
}

func (b *binder) bind(stmt *driver.Stmt, param int, v types.Value) { stmt.Bind(param, b.datum(v)) }

// datum is a value's stored form, until the next call.
func (b *binder) datum(v types.Value) driver.Datum {
	switch {
	case v.IsNull():
		return driver.Datum{Type: driver.TypeNull}
	case b.class == dialect.Integer:
		return driver.Datum{Type: driver.TypeInteger, Bits: v.Int()}
	case b.class == dialect.Real && math.IsNaN(v.Float()):
		return driver.Datum{Type: driver.TypeText, Bytes: dialect.NaN}
	case b.class == dialect.Real:
		return driver.Datum{Type: driver.TypeFloat, Bits: int64(math.Float64bits(v.Float()))}
	case b.class == dialect.Blob:
		return driver.Datum{Type: driver.TypeBlob, Bytes: v.Str()}
	case b.write == nil:
		return driver.Datum{Type: driver.TypeText, Bytes: v.Str()}
	case v != b.last:
		b.last, b.written = v, b.write(b.written[:0], v)
	}
	return driver.Datum{Type: driver.TypeText, Bytes: unsafe.String(unsafe.SliceData(b.written), len(b.written))}
}

// maxArena bounds the blocks that short strings share, and so what keeping one of them keeps alive.
const maxArena = 16 << 10

// decoder reads result rows, and trusts nothing about what another program stored.
type decoder struct {
	table   string
	columns []decodedColumn
	arena   strings.Builder
	// bytes counts the length of the strings read.
	bytes int
}

type decodedColumn struct {
	store.Column
	class       dialect.Class
	least, most int64
	single      bool
	parse       func(string) (types.Value, error)
	// lax is set for a column of another program's table that has more forms than ours.
	lax laxReader
	// Neighbouring rows often hold the same time or tag, which is then parsed once.
	lastText string
	last     types.Value
}

func newDecoder(table string, columns []store.Column) *decoder {
	d := &decoder{table: table, columns: make([]decodedColumn, len(columns))}
	for i, column := range columns {
		c := decodedColumn{Column: column, class: dialect.ClassOf(column.Type), least: math.MinInt64, most: math.MaxInt64}
		switch t := c.Type; {
		case c.class == dialect.Text:
			c.parse = dialect.TextReader(t)
		case t.Is(types.KindBool):
			c.least, c.most = 0, 1
		case t.Is(types.KindInt2):
			c.least, c.most = math.MinInt16, math.MaxInt16
		case t.Is(types.KindInt4):
			c.least, c.most = math.MinInt32, math.MaxInt32
		case t.Is(types.KindFloat4):
			c.single = true
		}
		d.columns[i] = c
	}
	return d
}

// read fills a row of NULLs.
func (d *decoder) read(stmt *driver.Stmt, row rows.Row) error {
	for i := range d.columns {
		c, v := &d.columns[i], stmt.Column(i)
		held, ok := v.Type(), true
		switch {
		case held == driver.TypeNull:
		case c.lax != nil:
			value, err := c.lax(v)
			if err != nil {
				return d.unreadable(stmt, i, ": "+pgerr.From(err).Message)
			}
			row[i] = value
			d.bytes += len(value.Str())
		case c.class == dialect.Integer:
			n := v.Int64()
			row[i], ok = types.NewInt(n), held == driver.TypeInteger && n >= c.least && n <= c.most
		case c.class == dialect.Real && (held == driver.TypeFloat || held == driver.TypeInteger):
			f := v.Float()
			if narrow := float64(float32(f)); c.single && narrow != f {
				f, ok = narrow, !math.IsInf(narrow, 0)
			}
			row[i] = types.NewFloat(f)
		case c.class == dialect.Real:
			text := v.Borrow()
			if text == dialect.Overflow && c.Name == "" {
				return pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
			}
			row[i], ok = types.NewFloat(math.NaN()), held == driver.TypeText && text == dialect.NaN
		case c.class == dialect.Blob:
			row[i], ok = types.NewStr(d.keep(v.Borrow())), held == driver.TypeBlob
			d.bytes += len(row[i].Str())
		case held == driver.TypeBlob:
			ok = false
		default:
			if text := v.Borrow(); text != c.lastText || c.last.IsNull() {
				text = d.keep(text)
				value, err := c.parse(text)
				if err != nil {
					return d.unreadable(stmt, i, ": "+pgerr.From(err).Message)
				}
				c.lastText, c.last = text, value
			}
			row[i] = c.last
			d.bytes += len(c.lastText)
		}
		if !ok {
			return d.unreadable(stmt, i, "")
		}
	}
	return nil
}

// keep copies a borrowed string.
func (d *decoder) keep(text string) string {
	n := len(text)
	if n > maxArena/4 {
		return strings.Clone(text)
	}
	if size := d.arena.Cap(); size-d.arena.Len() < n {
		d.arena.Reset()
		d.arena.Grow(min(2*(size+n), maxArena))
	}
	d.arena.WriteString(text)
	return d.arena.String()[d.arena.Len()-n:]
}

func (d *decoder) unreadable(stmt *driver.Stmt, column int, cause string) error {
	held := stmt.ColumnType(column)
	detail := fmt.Sprintf("It is the %s %.60q%s.", held, stmt.ColumnText(column), strings.ToValidUTF8(cause, "?"))
	return store.Unreadable(d.table, d.columns[column].Column, detail)
}
