package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"tributary/dialect/jsonb"
)

var jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*["}]|^\[\s*\]$`)

func (f *File) openJSON(text opener, array bool) {
	f.note("JSON")
	f.Keyed = true
	index := map[string]int{}
	var cells []Cell
	f.Each = func(visit Visit) error {
		return eachObject(text(), array, func(line int64, object string) error {
			if err := jsonb.CheckEscapes(object); err != nil && !strings.Contains(object, `\u0000`) {
				return fmt.Errorf("line %d: %w", line, err)
			}
			cells = cells[:0]
			for key, value := range gjson.Parse(object).ForEach {
				i, known := index[key.Str]
				if !known {
					if i = len(f.Columns); i == maxColumns {
						return fmt.Errorf("line %d: the file has more than %d different keys, and a table no more columns", line, maxColumns)
					}
					name := strings.Clone(key.Str)
					index[name], f.Columns = i, append(f.Columns, Column{Name: name})
				}
				cells = append(cells, jsonCell(i, value))
			}
			return visit(Place{Number: line}, cells)
		})
	}
}

func jsonCell(column int, value gjson.Result) Cell {
	switch value.Type {
	case gjson.Null:
		return Cell{Column: column}
	case gjson.String:
		return Cell{column, String, value.Str}
	case gjson.Number:
		return Cell{column, Number, value.Raw}
	case gjson.JSON:
		// Outside its strings, where none can stand, a line end is only a space.
		return Cell{column, Nested, lineEnds.Replace(value.Raw)}
	}
	return Cell{column, Bool, value.Raw}
}

var lineEnds = strings.NewReplacer("\n", "", "\r", "")

// eachObject reads objects that follow each other, or that stand in arrays which do.
func eachObject(r io.Reader, array bool, visit func(line int64, object string) error) error {
	lines := &lineCounter{rationed: rationed{Reader: r}}
	decoder := json.NewDecoder(lines)
	var raw json.RawMessage
	for {
		if array {
			if token, err := decoder.Token(); err == io.EOF {
				return nil
			} else if err != nil || token != json.Delim('[') {
				return fmt.Errorf("line %d: text follows the end of the JSON array", lines.at(decoder.InputOffset()))
			}
		}
		for !array || decoder.More() {
			if err := decoder.Decode(&raw); err == io.EOF && !array {
				return nil
			} else if err != nil {
				return explainJSON(err, decoder, lines)
			}
			lines.used = 0
			line := lines.at(decoder.InputOffset() - int64(len(raw)))
			if raw[0] != '{' {
				return fmt.Errorf("line %d: a record must be a JSON object, and %.40s is not", line, raw)
			}
			if err := visit(line, string(raw)); err != nil {
				return err
			}
		}
		if _, err := decoder.Token(); err != nil {
			return explainJSON(err, decoder, lines)
		}
	}
}

func explainJSON(err error, decoder *json.Decoder, lines *lineCounter) error {
	rest, _ := io.ReadAll(decoder.Buffered())
	at := len(rest) - len(strings.TrimLeft(string(rest), " \t\r\n"))
	if err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("line %d: the JSON is cut short", lines.at(decoder.InputOffset()+int64(at)))
	}
	// The decoder's own offsets leave out what it read as tokens.
	if again, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(json.RawMessage))); ok && again.Error() == err.Error() {
		at = max(0, int(again.Offset)-1)
	}
	near, _, _ := strings.Cut(string(rest[at:]), "\n")
	cause := err.Error()
	for _, known := range [][2]string{
		{"/", "JSON has no comments"}, {"```", "remove the code fence"}, {"NaN", `NaN must be in quotes`}, {"Inf", "Infinity must be in quotes"},
		{"]", "a comma or a bracket too many"}, {"}", "a comma or a brace too many"}, {",", "a comma too many"},
	} {
		if strings.HasPrefix(near, known[0]) {
			cause = known[1]
		}
	}
	return fmt.Errorf("line %d: invalid JSON at %.30q: %s", lines.at(decoder.InputOffset()+int64(at)), near, cause)
}

// lineCounter gives the lines of offsets, which must be asked for in order.
type lineCounter struct {
	rationed
	read, passed int64
	ahead        []int64
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.rationed.Read(p)
	for i, b := range p[:n] {
		if b == '\n' {
			c.ahead = append(c.ahead, c.read+int64(i))
		}
	}
	c.read += int64(n)
	return n, err
}

func (c *lineCounter) at(offset int64) int64 {
	for len(c.ahead) > 0 && c.ahead[0] < offset {
		c.ahead, c.passed = c.ahead[1:], c.passed+1
	}
	return c.passed + 1
}
