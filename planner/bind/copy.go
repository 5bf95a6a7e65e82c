package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

func (b *binder) copy(n *pg.CopyStmt) plan.Statement {
	if n.Filename != "" || n.IsProgram {
		raise(nowhere, pgerr.Unsupported("COPY with a file or a program on the server").WithHint(`Use STDIN or STDOUT, as psql's \copy does.`))
	}
	if n.Query != nil {
		if n.Query.GetSelectStmt() == nil {
			unsupported(nowhere, "COPY of a statement that is not a query")
		}
		query := b.top().query(n.Query.GetSelectStmt())
		return &plan.CopyTo{Query: query, Format: copyFormat(n, query.Output())}
	}
	t := b.ownTable(n.Relation)
	in := b.newInsertion(t)
	for _, name := range names(n.Attlist) {
		in.list(name, nowhere)
	}
	copied := make([]schema.Column, len(in.positions))
	for i, position := range in.positions {
		copied[i] = t.Columns[position]
	}
	if !n.IsFrom {
		scan := b.scan(t.Ref(), copied)
		return &plan.CopyTo{Query: scan, Format: copyFormat(n, scan.Columns)}
	}
	in.override = pg.OverridingKind_OVERRIDING_SYSTEM_VALUE
	input := &tree.Rel{Op: tree.Input, Ref: plan.Copied, Columns: b.columnsFor(copied)}
	rows := in.from(input, tree.Refs(input.Columns))
	if n.WhereClause != nil {
		level := b.top().seeing([]*source{sourceOver(t.Name, rows, rows.Output())}, nil)
		rows = rows.Filtered(level.condition(copyWhere, "WHERE", n.WhereClause))
	}
	return &plan.CopyFrom{
		Insert: &plan.Modify{Query: rows, Write: in.write}, Fields: plan.Fields(input.Columns),
		Format: copyFormat(n, input.Columns), Filtered: n.WhereClause != nil,
	}
}

var copyOptions = []string{"format", "freeze", "delimiter", "null", "header", "quote", "escape", "force_quote", "force_not_null", "force_null", "encoding"}

func copyFormat(n *pg.CopyStmt, columns []tree.Column) plan.CopyFormat {
	given := map[string]*pg.DefElem{}
	for _, option := range options(n.Options) {
		switch {
		case !slices.Contains(copyOptions, option.Defname):
			fail(option.Location, pgerr.SyntaxError, `option "%s" not recognized`, option.Defname)
		case given[option.Defname] != nil:
			fail(option.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
		given[option.Defname] = option
	}
	f := plan.CopyFormat{Encoding: plan.CopyText, Delimiter: '\t', Null: `\N`}
	if option := given["format"]; option != nil {
		f.Encoding = plan.CopyEncoding(optionText(option))
	}
	switch f.Encoding {
	case plan.CopyCSV:
		f.Delimiter, f.Null, f.Quote = ',', "", '"'
	case plan.CopyText, plan.CopyBinary:
	default:
		fail(given["format"].Location, pgerr.InvalidParameterValue, `COPY format "%s" not recognized`, f.Encoding)
	}
	for _, option := range options(n.Options) {
		checkCopyOption(option.Defname, f.Encoding, n.IsFrom)
		applyCopyOption(&f, option, columns)
	}
	if given["escape"] == nil {
		f.Escape = f.Quote
	}
	if f.MatchHeader && !n.IsFrom {
		fail(nowhere, pgerr.FeatureNotSupported, `cannot use "match" with HEADER in COPY TO`)
	}
	checkCopyCharacters(f)
	return f
}

func checkCopyOption(name string, encoding plan.CopyEncoding, isFrom bool) {
	words, forces := strings.ReplaceAll(name, "_", " "), strings.HasPrefix(name, "force_")
	switch {
	case encoding == plan.CopyBinary && (name == "delimiter" || name == "null"):
		fail(nowhere, pgerr.SyntaxError, "cannot specify %s in BINARY mode", strings.ToUpper(name))
	case encoding != plan.CopyCSV && (forces || name == "quote" || name == "escape"):
		fail(nowhere, pgerr.FeatureNotSupported, "COPY %s available only in CSV mode", words)
	case name == "force_quote" && isFrom:
		fail(nowhere, pgerr.FeatureNotSupported, "COPY force quote only available using COPY TO")
	case forces && name != "force_quote" && !isFrom:
		fail(nowhere, pgerr.FeatureNotSupported, "COPY %s only available using COPY FROM", words)
	}
}

func applyCopyOption(f *plan.CopyFormat, option *pg.DefElem, columns []tree.Column) {
	switch option.Defname {
	case "delimiter":
		f.Delimiter = optionByte(option)
	case "quote":
		f.Quote = optionByte(option)
	case "escape":
		f.Escape = optionByte(option)
	case "null":
		f.Null = optionText(option)
	case "header":
		word, _ := wordOf(option.Arg)
		f.MatchHeader = strings.EqualFold(word, "match")
		f.Header = f.MatchHeader || optionBool(option)
	case "force_quote":
		f.ForceQuote = optionColumns(option, columns)
	case "force_not_null":
		f.ForceNotNull = optionColumns(option, columns)
	case "force_null":
		f.ForceNull = optionColumns(option, columns)
	case "encoding":
		checkUTF8(option)
	}
}

func checkUTF8(option *pg.DefElem) {
	if name := strings.ToUpper(strings.ReplaceAll(optionText(option), "-", "")); name != "UTF8" && name != "UNICODE" {
		unsupported(option.Location, "encoding %q", optionText(option))
	}
}

func optionByte(option *pg.DefElem) byte {
	text := optionText(option)
	if len(text) != 1 {
		fail(nowhere, pgerr.FeatureNotSupported, "COPY %s must be a single one-byte character", option.Defname)
	}
	return text[0]
}

func optionColumns(option *pg.DefElem, columns []tree.Column) []bool {
	all := option.Arg.GetAStar() != nil
	if !all && option.Arg.GetList() == nil {
		fail(option.Location, pgerr.InvalidParameterValue, `argument to option "%s" must be a list of column names`, option.Defname)
	}
	chosen := slices.Repeat([]bool{all}, len(columns))
	for _, name := range names(option.Arg.GetList().GetItems()) {
		at := slices.IndexFunc(columns, func(c tree.Column) bool { return c.Name == name })
		if at < 0 {
			fail(nowhere, pgerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, strings.ToUpper(option.Defname), name)
		}
		chosen[at] = true
	}
	return chosen
}

func checkCopyCharacters(f plan.CopyFormat) {
	isCSV := f.Encoding == plan.CopyCSV
	switch {
	case f.Header && f.Encoding == plan.CopyBinary:
		fail(nowhere, pgerr.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
	case f.Delimiter == '\r' || f.Delimiter == '\n':
		fail(nowhere, pgerr.InvalidParameterValue, "COPY delimiter cannot be newline or carriage return")
	case strings.ContainsAny(f.Null, "\r\n"):
		fail(nowhere, pgerr.InvalidParameterValue, "COPY null representation cannot use newline or carriage return")
	case !isCSV && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, f.Delimiter) >= 0:
		fail(nowhere, pgerr.InvalidParameterValue, `COPY delimiter cannot be "%c"`, f.Delimiter)
	case isCSV && f.Delimiter == f.Quote:
		fail(nowhere, pgerr.InvalidParameterValue, "COPY delimiter and quote must be different")
	case strings.IndexByte(f.Null, f.Delimiter) >= 0:
		fail(nowhere, pgerr.FeatureNotSupported, "COPY delimiter must not appear in the NULL specification")
	case isCSV && strings.IndexByte(f.Null, f.Quote) >= 0:
		fail(nowhere, pgerr.FeatureNotSupported, "CSV quote character must not appear in the NULL specification")
	}
}
