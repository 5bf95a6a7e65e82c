package shell

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/rivo/uniseg"

	"tributary/dialect/types"
	"tributary/gateway/reply"
)

// result prints one result set.
type result struct {
	out   *bufio.Writer
	table *reply.Table
	count int
	// single says that the result is a command's, of one column. If it has one row too, only is printed bare.
	single, noColumns bool
	only              []byte
}

func newResult(out *bufio.Writer, columns []pgproto3.FieldDescription, ofCommand bool) *result {
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i].Name = string(column.Name)
		fields[i].Type, _ = types.ByOID(column.DataTypeOID)
	}
	return &result{out: out, table: reply.NewTable(fields, types.Context{}),
		single: ofCommand && len(fields) == 1, noColumns: ofCommand && len(fields) == 0}
}

func (r *result) add(cells [][]byte) error {
	if r.count++; r.single && r.count == 1 {
		r.only = bytes.Clone(cells[0])
		return nil
	}
	text := r.out.AvailableBuffer()
	if r.single && r.count == 2 {
		text = r.table.AppendCells(text, [][]byte{r.only})
	}
	_, err := r.out.Write(r.table.AppendCells(text, cells))
	return err
}

// end prints the rest. The writer keeps a failure for its Flush.
func (r *result) end() {
	switch {
	case r.noColumns:
	case r.single && r.count == 1:
		fmt.Fprintf(r.out, "%s\n", bare(r.only))
	case r.count == 1:
		fmt.Fprintf(r.out, "%s(1 row)\n", r.table.AppendEnd(nil))
	default:
		fmt.Fprintf(r.out, "%s(%d rows)\n", r.table.AppendEnd(nil), r.count)
	}
}

// bare indents a value that is JSON. A pipe gets any other as it is.
func bare(value []byte) []byte {
	var indented bytes.Buffer
	if json.Indent(&indented, value, "", "  ") == nil {
		value = indented.Bytes()
	}
	if isTerminal(os.Stdout) {
		value = reply.Visible(value)
	}
	return bytes.TrimSuffix(value, []byte("\n"))
}

// report prints an error or a notice about a statement.
func (s *shell) report(e *pgconn.PgError, text string) {
	_ = s.out.Flush()
	message := e.Severity + ":  " + e.Message + "\n" + pointAt(text, int(e.Position))
	for _, part := range []struct{ label, text string }{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Where}} {
		if part.text != "" {
			message += part.label + ":  " + part.text + "\n"
		}
	}
	_, _ = os.Stderr.Write(reply.Visible([]byte(message)))
}

// pointAt shows the line of text that has a position, counted in characters from 1, with a mark under it.
func pointAt(text string, position int) string {
	const reach = 60
	characters := []rune(strings.NewReplacer("\t", " ", "\r", " ").Replace(text))
	if position < 1 || position > len(characters)+1 {
		return ""
	}
	before := string(characters[:position-1])
	after, _, _ := strings.Cut(string(characters[position-1:]), "\n")
	label := fmt.Sprintf("LINE %d: ", 1+strings.Count(before, "\n"))
	before = before[strings.LastIndexByte(before, '\n')+1:]
	if all := []rune(before); len(all) > reach {
		before = "..." + string(all[len(all)-reach:])
	}
	if all := []rune(after); len(all) > reach {
		after = string(all[:reach]) + "..."
	}
	return label + before + after + "\n" + strings.Repeat(" ", uniseg.StringWidth(label+before)) + "^\n"
}
