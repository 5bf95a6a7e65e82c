// Package tidy writes the SQL by which a trigger gives another program's row its defaults and our
// stored forms, or refuses it. It runs in that program, so it keeps to what SQLite 3.40 has built in,
// and is a list of short statements: that version's parser allows little nesting.
package tidy

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"tributary/dialect/identifier"
	"tributary/dialect/render"
	dialect "tributary/dialect/sqlite"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// Omitted is the DEFAULT of a column that has one. SQLite cannot alter a default, so the rules put the present one in its place.
var Omitted = blob(store.OwnPrefix + "default")

// Slot names the bench's column for a row's value at that position.
func Slot(position int) string { return "v" + strconv.Itoa(position) }

// Slots lists those of a row of that width.
func Slots(width int) string {
	slots := make([]string, width)
	for i := range slots {
		slots[i] = Slot(i)
	}
	return strings.Join(slots, ", ")
}

// Columns defines a bench: a table that holds a row while the rules work on it. The single letters are for their interim results.
func Columns(width int) string {
	return "id INTEGER PRIMARY KEY, identity, inserted, changed, a, b, c, d, e, " + Slots(width)
}

// Refuse is an expression that undoes the program's statement.
func Refuse(message string) string { return "RAISE(ABORT, " + identifier.SingleQuoted(message) + ")" }

// Rules is the body of the bench's AFTER INSERT trigger. It sets changed if the row is no longer as it came.
func Rules(g store.Guard, bench, serialBook string) (body []string) {
	update := func(assignments, condition string) {
		body = append(body, "UPDATE "+bench+" SET "+assignments+" WHERE id = NEW.id"+condition)
	}
	differences := make([]string, len(g.Columns))
	for i, c := range g.Columns {
		slot, name := Slot(i), "column "+render.Quote(c.Name)
		omitted := "NEW." + slot + " IS " + Omitted
		if c.NotNull { // which it may have become after it was made without Omitted
			omitted = "(" + omitted + " OR NEW.inserted AND NEW." + slot + " IS NULL)"
		}
		value := defaultOf(c)
		if c.Fill == store.FillSerial {
			body = append(body, fmt.Sprintf("UPDATE %s SET last = last - 1 WHERE id = %d AND %s", serialBook, g.ID, omitted))
			value = fmt.Sprintf("(SELECT last FROM %s WHERE id = %d)", serialBook, g.ID)
		}
		update(slot+" = "+value, " AND "+omitted)
		if c.NotNull {
			update("a = "+Refuse(name+" must not be null"), " AND "+slot+" IS NULL")
		}
		f, given := formOf(c.Type), " AND "+slot+" NOT NULL"
		for _, step := range f.steps {
			update(strings.ReplaceAll(step, "$", slot), given)
		}
		refusal := Refuse(fmt.Sprintf("invalid value for %s of type %s: expected %s", name, c.Type, f.expected))
		update(slot+" = coalesce("+strings.ReplaceAll(f.result, "$", slot)+", "+refusal+")", given)
		differences[i] = fmt.Sprintf("%s IS NOT NEW.%[1]s OR typeof(%[1]s) <> typeof(NEW.%[1]s)", slot)
	}
	update("changed = 1 IN ("+strings.Join(differences, ", ")+")", "")
	return body
}

func defaultOf(c store.GuardedColumn) string {
	switch {
	case c.Fill == store.FillConstant:
		return literal(c.Type, c.Constant)
	case c.Fill == store.FillClock && c.Type.Is(types.KindTime):
		return "strftime('%H:%M:%f')"
	case c.Fill == store.FillClock:
		return "strftime('%Y-%m-%d %H:%M:%f')"
	}
	return "NULL"
}

func literal(t types.Type, v types.Value) string {
	switch dialect.ClassOf(t) {
	case dialect.Integer:
		return strconv.FormatInt(v.Int(), 10)
	case dialect.Real:
		return exactFloat(v.Float())
	case dialect.Blob:
		return blob(v.Str())
	}
	return identifier.SingleQuoted(string(dialect.TextWriter(t)(nil, v)))
}

// exactFloat scales an integer by powers of two, as SQLite does not read every decimal to the nearest float.
func exactFloat(f float64) string {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return identifier.SingleQuoted(strconv.FormatFloat(f, 'g', -1, 64))
	}
	fraction, exponent := math.Frexp(f)
	sql, operator, shift := "CAST("+strconv.FormatInt(int64(math.Ldexp(fraction, 53)), 10)+" AS REAL)", " * ", exponent-53
	if shift < 0 {
		operator, shift = " / ", -shift
	}
	for ; shift > 0; shift -= 62 {
		sql += operator + "(1 << " + strconv.Itoa(min(shift, 62)) + ")"
	}
	return "(" + sql + ")"
}

func blob(s string) string { return "x'" + hex.EncodeToString([]byte(s)) + "'" }
