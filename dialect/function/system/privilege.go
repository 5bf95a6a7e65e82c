package system

import (
	"slices"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// inquiry is a function that asks whether a role has a privilege.
type inquiry struct {
	name string
	// kind is the sort of object. It is empty for a database, which has no kin of regclass.
	kind       types.Kind
	privileges string
	// columns are the ways to name a column after the object, if one must be.
	columns []types.Type
}

const columnPrivileges = "SELECT INSERT UPDATE REFERENCES"

var inquiries = []inquiry{
	{name: "has_table_privilege", kind: types.KindRegclass, privileges: columnPrivileges + " DELETE TRUNCATE TRIGGER"},
	{name: "has_any_column_privilege", kind: types.KindRegclass, privileges: columnPrivileges},
	{name: "has_column_privilege", kind: types.KindRegclass, privileges: columnPrivileges, columns: function.Of(types.Text, types.Int2)},
	{name: "has_sequence_privilege", kind: types.KindRegclass, privileges: "USAGE SELECT UPDATE"},
	{name: "has_schema_privilege", kind: types.KindRegnamespace, privileges: "USAGE CREATE"},
	{name: "has_database_privilege", privileges: "CREATE CONNECT TEMPORARY TEMP"},
	{name: "has_type_privilege", kind: types.KindRegtype, privileges: "USAGE"},
	{name: "has_function_privilege", kind: types.KindRegproc, privileges: "EXECUTE"},
	{name: "pg_has_role", kind: types.KindRegrole, privileges: "USAGE MEMBER"},
}

func privileges() (list []*function.Function) {
	for _, q := range inquiries {
		named, rests := types.Text, [][]types.Type{{types.Text}}
		if q.kind == types.KindRegrole {
			named = types.Name
		}
		if q.columns != nil {
			rests = [][]types.Type{{q.columns[0], types.Text}, {q.columns[1], types.Text}}
		}
		for _, role := range [][]types.Type{nil, {types.Name}, {types.OID}} {
			for _, object := range function.Of(named, types.OID) {
				for _, rest := range rests {
					list = append(list, local(q.name, slices.Concat(role, function.Of(object), rest), types.Bool, q.answer(len(role))))
				}
			}
		}
	}
	return list
}

// answer makes the function whose object is argument at, after the role if there is one.
func (q inquiry) answer(at int) function.Eval {
	return func(c *function.Call, args []types.Value) (types.Value, error) {
		question := function.Inquiry{Kind: q.kind, Database: args[at].Str()}
		if at > 0 {
			role, err := q.role(c, args[0])
			if err != nil {
				return types.Null, err
			}
			question.Role = &role
		}
		oid, exists, err := find(c, q.kind, c.Args[at], args[at])
		var questions []function.Inquiry
		if question.Object = oid; err == nil {
			questions, err = q.forEachPrivilege(question, args[len(args)-1].Str())
		}
		switch {
		case q.columns == nil || !exists || err != nil:
		case c.Args[at+1].IsString():
			err = checkColumn(c, oid, args[at+1].Str())
		default:
			number := args[at+1].Int()
			exists = number > 0 && number <= int64(len(c.Session.Columns(oid)))
		}
		if err != nil || !exists {
			return types.Null, err
		}
		return types.NewBool(slices.ContainsFunc(questions, c.Session.Allows)), nil
	}
}

// role gives 0 for PUBLIC.
func (q inquiry) role(c *function.Call, v types.Value) (uint32, error) {
	if c.Args[0].IsString() && v.Str() == "public" && q.kind != types.KindRegrole {
		return 0, nil
	}
	oid, _, err := find(c, types.KindRegrole, c.Args[0], v)
	return oid, err
}

// find is identify for arguments in which only relations, types and functions are written as in SQL.
func find(c *function.Call, kind types.Kind, t types.Type, v types.Value) (oid uint32, exists bool, err error) {
	switch {
	case kind == "":
		exists = c.Session.HasDatabase(v.Str(), oidOf(v))
		if !exists && t.IsString() {
			err = pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, v.Str())
		}
		return oidOf(v), exists, err
	case t.IsString() && (kind == types.KindRegrole || kind == types.KindRegnamespace):
		v = types.NewStr(identifier.Quote(v.Str()))
	case t.IsString() && kind == types.KindRegproc:
		return 0, false, pgerr.Unsupported("naming a function by its signature")
	}
	return identify(c, kind, t, v)
}

func (q inquiry) forEachPrivilege(question function.Inquiry, list string) (questions []function.Inquiry, err error) {
	for asked := range strings.SplitSeq(list, ",") {
		asked = strings.TrimSpace(asked)
		privilege := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(asked), " WITH GRANT OPTION"), " WITH ADMIN OPTION")
		if !slices.Contains(strings.Fields(q.privileges), privilege) {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, asked)
		}
		question.Privilege, question.Grantable = privilege, len(privilege) < len(asked)
		questions = append(questions, question)
	}
	return questions, nil
}
