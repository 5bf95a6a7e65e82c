package copyformat

import (
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// textDecoder reads the text format and CSV.
type textDecoder struct {
	lineScanner
	format   plan.CopyFormat
	splitter *splitter
	cut      fieldCutter
	// parsers has nil for a column whose field, being valid text, is its value already.
	parsers []types.Reader
}

func newTextDecoder(s *source, format plan.CopyFormat) *textDecoder {
	csv := format.Encoding == plan.CopyCSV
	fields := &splitter{delimiter: format.Delimiter, quote: format.Quote, escape: format.Escape, null: format.Null}
	d := &textDecoder{lineScanner: newLineScanner(s, csv, format.Quote, format.Escape), format: format, splitter: fields, cut: fields.cutText}
	if csv {
		d.cut = fields.cutCSV
	}
	d.parsers = make([]types.Reader, len(s.fields))
	for i, field := range s.fields {
		if !field.Type.Equal(types.Text) && !field.Type.Equal(types.Varchar) {
			d.parsers[i] = types.Parser(field.Type)
		}
	}
	return d
}

func (d *textDecoder) begin() error {
	if !d.format.Header && !d.format.MatchHeader {
		return nil
	}
	line, err := d.nextLine()
	if err != nil || !d.format.MatchHeader {
		return err
	}
	return d.locate(d.matchHeader(line), showing(line))
}

func (d *textDecoder) matchHeader(line string) error {
	names := make(rows.Row, len(d.fields))
	count, err := d.split(line, names)
	if err != nil {
		return err
	}
	if count != len(names) {
		return badFormat("wrong number of fields in header line: got %d, expected %d", count, len(names))
	}
	for i, name := range names {
		switch want := d.fields[i].Name; {
		case name.IsNull():
			return badFormat(`column name mismatch in header line field %d: got null value ("%s"), expected "%s"`, i+1, d.format.Null, want)
		case name.Str() != want:
			return badFormat(`column name mismatch in header line field %d: got "%s", expected "%s"`, i+1, name.Str(), want)
		}
	}
	return nil
}

// split puts as many of a line's fields in row as fit, and counts them all.
func (d *textDecoder) split(line string, row rows.Row) (count int, err error) {
	if line == "" && len(row) == 0 {
		return 0, nil
	}
	for {
		field, end, err := d.cut(line)
		if err != nil {
			return 0, err
		}
		if count < len(row) {
			row[count] = field
		}
		if count++; end == len(line) {
			return count, nil
		}
		line = line[end+1:]
	}
}

func (d *textDecoder) decode(row rows.Row) error {
	if d.ended {
		return d.locate(d.drain(), "")
	}
	if d.takePlainLine(row) {
		return d.parse(row)
	}
	line, err := d.nextLine()
	if err != nil {
		return err
	}
	if d.ended && line == "" {
		return d.locate(d.drain(), "")
	}
	count, err := d.split(line, row)
	if err == nil && count > len(row) {
		err = badFormat("extra data after last expected column")
	}
	if err != nil {
		return d.locate(err, showing(line))
	}
	if err := d.parse(row[:count]); err != nil || count == len(row) {
		return err
	}
	return d.locate(badFormat(`missing data for column "%s"`, d.fields[count].Name), showing(line))
}

// parse turns each field's text into a value of its column's type.
func (d *textDecoder) parse(fields rows.Row) error {
	if d.format.ForceNotNull != nil || d.format.ForceNull != nil {
		d.force(fields)
	}
	for i, field := range fields {
		if field.IsNull() || d.parsers[i] == nil {
			continue
		}
		v, err := d.parsers[i](field.Str(), d.values)
		if err != nil {
			return d.locate(err, ", column "+d.fields[i].Name+showing(field.Str()))
		}
		fields[i] = v
	}
	return nil
}

func (d *textDecoder) force(fields rows.Row) {
	for i, field := range fields {
		if field.IsNull() && forced(d.format.ForceNotNull, i) {
			fields[i] = types.NewStr(d.format.Null)
		} else if field.Str() == d.format.Null && forced(d.format.ForceNull, i) {
			fields[i] = types.Null
		}
	}
}

func forced(columns []bool, i int) bool { return columns != nil && columns[i] }
