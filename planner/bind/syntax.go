package bind

import (
	"strconv"
	"strings"
	"unicode"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// names reads a list of identifiers.
func names(nodes []*pg.Node) []string {
	list := make([]string, len(nodes))
	for i, n := range nodes {
		list[i] = n.GetString_().GetSval()
	}
	return list
}

// builtinName reads the name of a function, an operator, a type or a collation, all of which live in a system schema.
func builtinName(nodes []*pg.Node, at location) (name string, inSystem bool) {
	parts := names(nodes)
	name = parts[len(parts)-1]
	if len(parts) == 1 {
		return name, true
	}
	schema := parts[len(parts)-2]
	checkSchema(schema, at)
	return name, schema != publicSchema
}

func options(nodes []*pg.Node) []*pg.DefElem {
	list := make([]*pg.DefElem, len(nodes))
	for i, n := range nodes {
		list[i] = n.GetDefElem()
	}
	return list
}

// wordOf gives the text of a bare word, a string or a number.
func wordOf(node *pg.Node) (string, bool) {
	if c := node.GetAConst(); c != nil {
		node = &pg.Node{}
		switch v := c.Val.(type) {
		case *pg.A_Const_Sval:
			return v.Sval.Sval, true
		case *pg.A_Const_Ival:
			node.Node = &pg.Node_Integer{Integer: v.Ival}
		case *pg.A_Const_Fval:
			return v.Fval.Fval, true
		}
	}
	switch v := node.GetNode().(type) {
	case *pg.Node_String_:
		return v.String_.Sval, true
	case *pg.Node_Integer:
		return strconv.Itoa(int(v.Integer.Ival)), true
	case *pg.Node_Float:
		return v.Float.Fval, true
	case *pg.Node_Boolean:
		return strconv.FormatBool(v.Boolean.Boolval), true
	}
	return "", false
}

func optionText(option *pg.DefElem) string {
	text, ok := wordOf(option.Arg)
	if !ok {
		fail(option.Location, pgerr.SyntaxError, "%s requires a parameter", option.Defname)
	}
	return text
}

func optionBool(option *pg.DefElem) bool {
	if option.Arg == nil {
		return true
	}
	v, err := types.Parse(types.Bool, optionText(option), types.Context{})
	if err != nil {
		fail(nowhere, pgerr.SyntaxError, "%s requires a Boolean value", option.Defname)
	}
	return v.Bool()
}

// bareName gives the name of a column reference that has no qualifier.
func bareName(node *pg.Node) (string, bool) {
	fields := node.GetColumnRef().GetFields()
	if len(fields) != 1 || fields[0].GetString_() == nil {
		return "", false
	}
	return fields[0].GetString_().Sval, true
}

// constructName spells a kind of syntax node as SQL words: CreateRoleStmt is CREATE ROLE.
func constructName(node *pg.Node) string {
	message := node.ProtoReflect()
	kind := string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Message().Name())
	return abbreviations.Replace(camelWords(strings.TrimSuffix(kind, "Stmt")))
}

func camelWords(name string) string {
	var words strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToUpper(r))
	}
	return words.String()
}

var abbreviations = strings.NewReplacer("CREATE TRIG", "CREATE TRIGGER", " SEQ", " SEQUENCE", "MAT VIEW", "MATERIALIZED VIEW")

// enumWords spells a constant of the parser's, such as OBJECT_FOREIGN_TABLE, without its prefix.
func enumWords(name string) string {
	_, words, _ := strings.Cut(name, "_")
	return strings.ReplaceAll(words, "_", " ")
}
