package source

import (
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"tributary/dialect/jsonb"
	"tributary/dialect/types"
)

// field is a node of a Parquet schema.
type field struct {
	*parquet.Column
	children []*field
	// leaves are the indexes of the columns that hold its values.
	leaves []int
	scalar scalar
	// wrapper is a group that stands for its one child, and pair an entry of a map.
	wrapper, pair bool
}

// describe takes the elements of a column and its descendants from the front of schema.
func describe(c *parquet.Column, schema *[]format.SchemaElement) (f *field, err error) {
	element := (*schema)[0]
	*schema = (*schema)[1:]
	f = &field{Column: c}
	if c.Leaf() {
		f.leaves = []int{c.Index()}
		f.scalar = scalarOf(c.Type(), converted(element, deprecated.Interval))
		return f, nil
	}
	for _, column := range c.Columns() {
		child, err := describe(column, schema)
		if err != nil {
			return nil, err
		}
		f.children, f.leaves = append(f.children, child), append(f.leaves, child.leaves...)
	}
	isList, isMap := converted(element, deprecated.List), converted(element, deprecated.Map) || converted(element, deprecated.MapKeyValue)
	switch element.LogicalType.Value.(type) {
	case *format.ListType:
		isList = true
	case *format.MapType:
		isMap = true
	case *format.VariantType:
		return nil, fmt.Errorf("column %s is a VARIANT, which is not supported: write it as JSON", c.Name())
	}
	if (isList || isMap) && len(f.children) == 1 && f.children[0].Repeated() {
		entry := f.children[0]
		f.wrapper, entry.pair = true, isMap && len(entry.children) == 2
		// In the lists of older writers the repeated group is itself the element.
		if len(entry.children) == 1 && !entry.children[0].Repeated() && entry.Name() != "array" && entry.Name() != c.Name()+"_tuple" {
			entry.wrapper = true
		}
	}
	return f, nil
}

func converted(e format.SchemaElement, t deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && e.ConvertedType.V == t
}

// damaged turns the panic of a decoder that meets a damaged file into an error.
func damaged(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

func (f *File) openParquet() (err error) {
	defer damaged(&err)
	file, err := parquet.OpenFile(f.content.reader(), f.content.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is damaged or cut short: %w", err)
	}
	schema := []format.SchemaElement(file.Metadata().Schema)
	root, err := describe(file.Root(), &schema)
	if err != nil {
		return err
	}
	f.note("Parquet")
	for _, c := range root.children {
		column := Column{Name: c.Name(), Type: types.JSONB}
		if c.Leaf() && !c.Repeated() {
			column.Type = c.scalar.sql
		}
		f.Columns = append(f.Columns, column)
	}
	f.Each = func(visit Visit) (err error) {
		defer damaged(&err)
		at := Place{Row: true}
		for _, group := range file.RowGroups() {
			if err := eachParquetRow(group, root, &at, visit); err != nil {
				return err
			}
		}
		return nil
	}
	return nil
}

func eachParquetRow(group parquet.RowGroup, root *field, at *Place, visit Visit) error {
	rows := group.Rows()
	defer rows.Close()
	buffer, values, cells := make([]parquet.Row, 64), make(leafValues, len(root.leaves)), make([]Cell, len(root.children))
	for {
		n, err := rows.ReadRows(buffer)
		for _, row := range buffer[:n] {
			for leaf, own := range row.Range {
				values[leaf] = own
			}
			for i, c := range root.children {
				cells[i] = values.cell(c)
				cells[i].Column = i
			}
			at.Number++
			if err := visit(*at, cells); err != nil {
				return err
			}
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("the Parquet file is damaged after %s: %w", at, err)
		}
	}
}

// leafValues is what remains of a row, by leaf. Their levels say how the values nest.
type leafValues [][]parquet.Value

// cell takes a field's next value, with all its repetitions.
func (v leafValues) cell(f *field) Cell {
	first := f.leaves[0]
	absent := v[first][0].DefinitionLevel() < f.MaxDefinitionLevel()
	if absent {
		for _, leaf := range f.leaves {
			v[leaf] = v[leaf][1:]
		}
	}
	if !f.Repeated() {
		if absent {
			return Cell{}
		}
		return v.one(f)
	}
	var items []string
	for more := !absent; more; more = len(v[first]) > 0 && v[first][0].RepetitionLevel() == f.MaxRepetitionLevel() {
		items = append(items, v.one(f).JSON())
	}
	if f.pair {
		return Cell{Kind: Nested, Text: "{" + strings.Join(items, ",") + "}"}
	}
	return Cell{Kind: Nested, Text: "[" + strings.Join(items, ",") + "]"}
}

func (v leafValues) one(f *field) Cell {
	member := func(key string, value Cell) string { return string(jsonb.AppendString(nil, key)) + ":" + value.JSON() }
	switch {
	case f.Leaf():
		value := v[f.Index()][0]
		v[f.Index()] = v[f.Index()][1:]
		return f.scalar.cell(value)
	case f.pair:
		return Cell{Kind: Nested, Text: member(v.cell(f.children[0]).Text, v.cell(f.children[1]))}
	case f.wrapper:
		return v.cell(f.children[0])
	}
	members := make([]string, len(f.children))
	for i, child := range f.children {
		members[i] = member(child.Name(), v.cell(child))
	}
	return Cell{Kind: Nested, Text: "{" + strings.Join(members, ",") + "}"}
}
