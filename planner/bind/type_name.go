package bind

import (
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/planner/parse"
)

// TypeNamed reads a type's name as a cast would, such as "double precision[]".
func TypeNamed(text string) (t types.Type, err error) {
	defer func() {
		if err != nil {
			// A position would count in a text that the client never saw.
			e := *pgerr.From(err)
			e.Position = 0
			err = &e
		}
	}()
	defer catch(&err)
	statements, err := parse.Parse("SELECT CAST(NULL AS " + text + "\n)")
	if err != nil {
		return t, err
	}
	targets := statements[0].Node.GetSelectStmt().GetTargetList()
	if len(statements) == 1 && len(targets) == 1 {
		if cast := targets[0].GetResTarget().GetVal().GetTypeCast(); cast.GetArg().GetAConst() != nil {
			return builtinType(cast.TypeName), nil
		}
	}
	return t, pgerr.New(pgerr.SyntaxError, `invalid type name "%s"`, text)
}

// ColumnTypeNamed is TypeNamed for a type that a column may have.
func ColumnTypeNamed(text string) (t types.Type, err error) {
	defer catch(&err)
	if t, err = TypeNamed(text); err == nil {
		checkStorable(t, nowhere)
	}
	return t, err
}
