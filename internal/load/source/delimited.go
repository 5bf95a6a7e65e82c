package source

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// row is a record of a CSV file that is not empty.
type row struct {
	line  int64
	cells []string
	// apart says that an empty row lies above it.
	apart bool
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func (r row) String() string { return fmt.Sprintf("%.60q", strings.Join(r.cells, ",")) }

// dialect is how a CSV file is cut into cells.
type dialect struct {
	Options
	delimiter rune
	// bareQuotes lets a quote stand inside a cell, as in 5" pipe.
	bareQuotes bool
}

func (d dialect) eachRow(text io.Reader, visit func(row) error) error {
	input := &rationed{Reader: text}
	r := csv.NewReader(input)
	r.Comma, r.FieldsPerRecord, r.LazyQuotes = d.delimiter, -1, d.bareQuotes
	r.TrimLeadingSpace = !d.KeepSpaces && d.delimiter != '\t' && d.delimiter != ' '
	for end := 0; ; {
		cells, err := r.Read()
		if err == io.EOF {
			return nil
		}
		input.used = 0
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			if int64(bad.StartLine) < d.Header || slices.Contains(d.Skip, int64(bad.StartLine)) && bad.Line == bad.StartLine {
				continue
			}
			return fmt.Errorf("line %d: %w: a cell with a quote must be in quotes, with its own doubled", bad.StartLine, bad.Err)
		} else if err != nil {
			return fmt.Errorf("after line %d: %w", end, err)
		}
		line, _ := r.FieldPos(0)
		next := row{line: int64(line), cells: cells, apart: line > end+1}
		last := line
		for i, cell := range cells {
			last += strings.Count(cell, "\n")
			if trimmed := strings.TrimSpace(cell); !d.KeepSpaces || trimmed == "" && len(cells) == 1 {
				cells[i] = trimmed
			}
		}
		if d.bareQuotes && last > line {
			return fmt.Errorf("line %d: a quote runs over the line's end, in a file that also has bare quotes: put each cell with a quote in quotes, with its own doubled", line)
		}
		if next.filled() == 0 || slices.Contains(d.Skip, next.line) {
			continue
		}
		end = last
		if err := visit(next); err != nil {
			return err
		}
	}
}

// sample is the first rows, as far as they can be read.
func (d dialect) sample(head []byte) (rows []row) {
	const enough = 200
	if len(head) == headSize {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	read := func() error {
		rows = nil
		return d.eachRow(bytes.NewReader(head), func(r row) error {
			if r.line >= d.Header {
				rows = append(rows, r)
			}
			if len(rows) == enough {
				return io.EOF
			}
			return nil
		})
	}
	if errors.Is(read(), csv.ErrBareQuote) {
		d.bareQuotes = true
		_ = read()
	}
	return rows
}

var separatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t]*\r?\n`)

func findDialect(head []byte, o Options) (dialect, error) {
	d := dialect{Options: o}
	if named := separatorLine.FindSubmatch(head); named != nil {
		d.Skip = append(slices.Clone(o.Skip), 1)
		if d.Delimiter == "" {
			d.Delimiter = string(named[1])
		}
	}
	switch d.Delimiter {
	case "":
		return d.withLikeliestDelimiter(head)
	case "tab", `\t`:
		d.Delimiter = "\t"
	}
	if d.delimiter, _ = utf8.DecodeRuneInString(d.Delimiter); string(d.delimiter) != d.Delimiter || strings.ContainsAny(d.Delimiter, "\"\r\n") {
		return d, fmt.Errorf("--delimiter takes one character other than a quote, or tab, and not %q", d.Delimiter)
	}
	return d, nil
}

// withLikeliestDelimiter chooses the one that gives the most rows the same number of cells.
func (d dialect) withLikeliestDelimiter(head []byte) (dialect, error) {
	best, rival, most := ',', rune(0), 0
	var example row
	for _, d.delimiter = range ",;\t|" {
		rows, widths, agreeing := d.sample(head), map[int]int{}, 0
		for _, r := range rows {
			if len(r.cells) > 1 {
				widths[len(r.cells)]++
				agreeing = max(agreeing, widths[len(r.cells)])
			}
		}
		if agreeing > most {
			best, rival, most, example = d.delimiter, 0, agreeing, rows[0]
		} else if agreeing == most && most > 0 {
			rival = d.delimiter
		}
	}
	if d.delimiter = best; rival != 0 {
		return d, fmt.Errorf("line %d: the cells of %s may be separated by %q or by %q: say which with --delimiter", example.line, example, best, rival)
	}
	return d, nil
}
