package system

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/types"
)

// encodings are PostgreSQL's, by number.
var encodings = strings.Fields(`
	SQL_ASCII EUC_JP EUC_CN EUC_KR EUC_TW EUC_JIS_2004 UTF8 MULE_INTERNAL LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6
	LATIN7 LATIN8 LATIN9 LATIN10 WIN1256 WIN1258 WIN866 WIN874 KOI8R WIN1251 WIN1252 ISO_8859_5 ISO_8859_6 ISO_8859_7
	ISO_8859_8 WIN1250 WIN1253 WIN1254 WIN1255 WIN1257 KOI8U SJIS BIG5 GBK UHC GB18030 JOHAB SHIFT_JIS_2004`)

func server() []*function.Function {
	setting := func(name string) func(function.Session) types.Value {
		return func(s function.Session) types.Value {
			value, _ := s.Setting(name)
			return types.NewStr(value)
		}
	}
	return []*function.Function{
		fact("pg_is_in_recovery", types.Bool, func(function.Session) types.Value { return types.NewBool(false) }),
		fact("pg_my_temp_schema", types.OID, func(function.Session) types.Value { return types.NewInt(0) }),
		fact("getdatabaseencoding", types.Name, setting("server_encoding")),
		fact("pg_client_encoding", types.Name, setting("client_encoding")),
		{Name: "pg_encoding_to_char", Args: function.Of(types.Int4), Result: types.Name, Safe: true, Eval: encodingName},
		{Name: "pg_get_keywords", Result: types.Record, Rows: keywords, Columns: []types.Field{
			{Name: "word", Type: types.Text}, {Name: "catcode", Type: types.Char}, {Name: "barelabel", Type: types.Bool},
			{Name: "catdesc", Type: types.Text}, {Name: "baredesc", Type: types.Text}}},
		{Name: "pg_timezone_names", Result: types.Record, Volatility: function.Stable, Rows: zoneNames, Columns: []types.Field{
			{Name: "name", Type: types.Text}, {Name: "abbrev", Type: types.Text}, {Name: "utc_offset", Type: types.Interval},
			{Name: "is_dst", Type: types.Bool}}},
		// There are only the built-in tablespaces, which have no location of their own.
		local("pg_tablespace_location", function.Of(types.OID), types.Text,
			func(*function.Call, []types.Value) (types.Value, error) { return types.NewStr(""), nil }),
	}
}

func encodingName(_ *function.Call, args []types.Value) (types.Value, error) {
	if n := args[0].Int(); n >= 0 && n < int64(len(encodings)) {
		return types.NewStr(encodings[n]), nil
	}
	return types.NewStr(""), nil
}

var categoryDescriptions = map[identifier.Category]string{
	identifier.Unreserved: "unreserved", identifier.ColumnName: "unreserved (cannot be function or type name)",
	identifier.Reserved: "reserved", identifier.FunctionName: "reserved (can be function or type name)",
}

func keywords(*function.Call, []types.Value) iter.Seq2[[]types.Value, error] {
	return func(yield func([]types.Value, error) bool) {
		for _, word := range slices.Sorted(maps.Keys(identifier.Keywords)) {
			category, bare, label := identifier.Keywords[word], identifier.IsBareLabel(word), "requires AS"
			if bare {
				label = "can be bare label"
			}
			if !yield([]types.Value{types.NewStr(word), types.NewStr(string(rune(category))), types.NewBool(bare),
				types.NewStr(categoryDescriptions[category]), types.NewStr(label)}, nil) {
				return
			}
		}
	}
}

func zoneNames(c *function.Call, _ []types.Value) iter.Seq2[[]types.Value, error] {
	return func(yield func([]types.Value, error) bool) {
		for _, z := range datetime.Zones() {
			offset := datetime.Interval{Micros: z.Offset(c.Now) * time.Second.Microseconds()}
			if !yield([]types.Value{types.NewStr(z.Name()), types.NewStr(z.Abbreviation(c.Now)), types.NewInterval(offset),
				types.NewBool(z.IsDaylight(c.Now))}, nil) {
				return
			}
		}
	}
}
