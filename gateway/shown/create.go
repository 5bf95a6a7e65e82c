package shown

import (
	"fmt"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/identifier"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gateway/catalog/deparse"
)

// style is the same on every node and in every session.
var style = deparse.Style{Context: types.Context{Zone: datetime.UTC}, Pretty: true}

var serialNames = map[types.Kind]string{types.KindInt2: "smallserial", types.KindInt4: "serial", types.KindInt8: "bigserial"}

// Create is the statements that define t: CREATE TABLE, and CREATE INDEX for each index that is no constraint.
func Create(t *schema.Table) string {
	var elements []string
	var indexes strings.Builder
	for _, c := range t.Columns {
		elements = append(elements, identifier.Quote(c.Name)+" "+column(c))
	}
	for _, x := range t.Indexes {
		if x.Constraint {
			elements = append(elements, "CONSTRAINT "+identifier.Quote(x.Name)+" "+indexKind(x)+" "+indexColumns(t, x))
			continue
		}
		kind := "INDEX"
		if x.Unique {
			kind = "UNIQUE INDEX"
		}
		fmt.Fprintf(&indexes, " CREATE %s %s ON %s %s;", kind, identifier.Quote(x.Name), identifier.Quote(t.Name), indexColumns(t, x))
	}
	for _, c := range t.Checks {
		elements = append(elements, "CONSTRAINT "+identifier.Quote(c.Name)+" "+check(t, c))
	}
	return fmt.Sprintf("CREATE TABLE %s (%s);%s", identifier.Quote(t.Name), strings.Join(elements, ", "), &indexes)
}

// column is what follows a column's name.
func column(c schema.Column) string {
	text := c.Type.String()
	switch c.Serial {
	case "":
	case schema.SerialType:
		return serialNames[c.Type.Kind]
	default:
		return text + " GENERATED " + strings.ToUpper(string(c.Serial)) + " AS IDENTITY"
	}
	if c.NotNull {
		text += " NOT NULL"
	}
	if c.Default == nil || c.Default.Op == tree.OpConst && c.Default.Value.IsNull() {
		return text
	}
	// Parentheses stay, as DEFAULT takes only some expressions without them.
	return text + " DEFAULT " + deparse.Default(c.Default, deparse.Style{Context: style.Context})
}

func indexKind(x schema.Index) string {
	switch {
	case x.Primary:
		return "PRIMARY KEY"
	case x.Unique:
		return "UNIQUE"
	}
	return "INDEX"
}

func indexColumns(t *schema.Table, x schema.Index) string {
	names := make([]string, len(x.Columns))
	for i, c := range x.Columns {
		names[i] = identifier.Quote(t.Columns[t.Position(c.ID)].Name)
		switch {
		case c.Descending && c.NullsMoved:
			names[i] += " DESC NULLS LAST"
		case c.Descending:
			names[i] += " DESC"
		case c.NullsMoved:
			names[i] += " NULLS FIRST"
		}
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func check(t *schema.Table, c schema.Check) string {
	names := make([]string, len(c.Reads))
	for i, id := range c.Reads {
		names[i] = t.Columns[t.Position(id)].Name
	}
	return "CHECK (" + deparse.Expr(c.Expr, names, style) + ")"
}
