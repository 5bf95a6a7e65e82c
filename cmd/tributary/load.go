package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"tributary/internal/load"
	"tributary/internal/load/column"
	"tributary/internal/load/source"
)

type loadFile struct {
	File    string        `arg:"" env:"-" help:"CSV, TSV, JSON, JSON lines or Parquet, perhaps in gzip, or - for standard input."`
	DBMS    string        `name:"dbms" required:"" env:"-" placeholder:"NAME" help:"The database."`
	Table   string        `required:"" env:"-" placeholder:"NAME" help:"The table, which is made if need be."`
	Cluster string        `env:"-" placeholder:"NAME" help:"Where the rows go. By default the node chooses."`
	Again   string        `env:"-" placeholder:"LABEL" help:"Load a file that has been loaded before, once for each label."`
	Retry   time.Duration `default:"1m" env:"-" placeholder:"TIME" help:"How long to try a batch while the node or its operator is away: 1m."`
	nodeOverHTTP

	Format     *string           `group:"Reading" env:"-" enum:"csv,json,parquet" placeholder:"NAME" help:"csv, json or parquet."`
	Encoding   string            `group:"Reading" env:"-" placeholder:"NAME" help:"Such as utf-8, windows-1251 or shift_jis."`
	Delimiter  string            `group:"Reading" env:"-" placeholder:"CHAR" help:"What separates cells: one character, or tab."`
	Header     int64             `group:"Reading" env:"-" xor:"names" placeholder:"LINE" help:"The line that has the columns' names."`
	Columns    []string          `group:"Reading" env:"-" xor:"names" placeholder:"NAME" help:"The names, for a file that has no header."`
	Skip       []int64           `group:"Reading" env:"-" placeholder:"LINE" help:"Lines of a CSV file to leave out."`
	AllRows    bool              `group:"Reading" env:"-" help:"Load short rows, and those that look like units or a footer."`
	KeepSpaces bool              `group:"Reading" env:"-" help:"Keep the spaces around text in a CSV file."`
	Type       map[string]string `group:"Reading" env:"-" placeholder:"COLUMN=TYPE" help:"The SQL type of a new column. May be repeated."`
	Null       []string          `group:"Reading" env:"-" sep:"none" placeholder:"TEXT" help:"A spelling of NULL, in place of the usual ones. May be repeated."`
	Decimal    *string           `group:"Reading" env:"-" enum:"point,comma" placeholder:"MARK" help:"point or comma."`
	Dates      *string           `group:"Reading" env:"-" enum:"dmy,mdy,ymd" placeholder:"ORDER" help:"dmy, mdy or ymd."`
	Epoch      *string           `group:"Reading" env:"-" enum:"s,ms,us,ns,excel" placeholder:"UNIT" help:"What a number in a time column counts: s, ms, us, ns, or excel for a spreadsheet's days."`
}

func (f *loadFile) Run(ctx context.Context, parser *kong.Context) error {
	chosen := func(flag *string) string {
		if flag == nil {
			return ""
		}
		return *flag
	}
	address, client, err := f.connect()
	if err != nil {
		return err
	}
	err = load.Run(ctx, load.Config{
		Path: f.File, Stdin: os.Stdin, Node: address, HTTP: client, Database: f.DBMS, Table: f.Table, Cluster: f.Cluster, Patience: f.Retry, Again: f.Again,
		Source: source.Options{Format: chosen(f.Format), Encoding: f.Encoding, Delimiter: f.Delimiter, Header: f.Header, Columns: f.Columns,
			Skip: f.Skip, AllRows: f.AllRows, KeepSpaces: f.KeepSpaces},
		Cells: column.Options{Decimal: chosen(f.Decimal), Dates: chosen(f.Dates), Epoch: chosen(f.Epoch), Nulls: f.Null}, Types: f.Type,
		Out: os.Stdout, Log: os.Stderr, Bar: term.IsTerminal(int(os.Stderr.Fd())),
	})
	if errors.Is(err, load.ErrRefused) {
		parser.Exit(1)
	}
	return err
}
