package system

import (
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// firstUserOID is the least OID that PostgreSQL gives to something that a user made.
const firstUserOID = 16384

// objects are the functions that find and name the catalog's objects.
func objects() []*function.Function {
	formatType := local("format_type", function.Of(types.OID, types.Int4), types.Text, formatType)
	formatType.SeesNull = true
	list := []*function.Function{
		formatType,
		local("pg_get_userbyid", function.Of(types.OID), types.Name, userByID),
		local("pg_get_serial_sequence", function.Of(types.Text, types.Text), types.Text, serialSequence),
		local("pg_relation_is_publishable", function.Of(types.Regclass), types.Bool, publishable),
		visibility("pg_table_is_visible", types.KindRegclass),
		visibility("pg_type_is_visible", types.KindRegtype),
		visibility("pg_function_is_visible", types.KindRegproc),
		// There are no statistics objects, and of one that does not exist the answer is NULL.
		local("pg_statistics_obj_is_visible", function.Of(types.OID), types.Bool,
			func(*function.Call, []types.Value) (types.Value, error) { return types.Null, nil }),
	}
	for _, t := range function.Of(types.Regclass, types.Regtype, types.Regproc, types.Regnamespace, types.Regrole) {
		list = append(list, local("to_"+string(t.Kind), function.Of(types.Text), t, lookUp))
	}
	return list
}

var absences = []pgerr.Code{pgerr.UndefinedTable, pgerr.UndefinedObject, pgerr.UndefinedFunction, pgerr.AmbiguousFunction, pgerr.InvalidSchemaName}

// lookUp gives NULL where a cast would find nothing.
func lookUp(c *function.Call, args []types.Value) (types.Value, error) {
	oid, err := c.Session.ObjectID(c.Result.Kind, args[0].Str())
	if err != nil && slices.Contains(absences, pgerr.From(err).Code) {
		return types.Null, nil
	}
	return types.NewInt(int64(oid)), err
}

func visibility(name string, kind types.Kind) *function.Function {
	return local(name, function.Of(types.OID), types.Bool, func(c *function.Call, args []types.Value) (types.Value, error) {
		if visible, exists := c.Session.Visible(kind, oidOf(args[0])); exists {
			return types.NewBool(visible), nil
		}
		return types.Null, nil
	})
}

func formatType(c *function.Call, args []types.Value) (types.Value, error) {
	oid, modifier := oidOf(args[0]), args[1]
	t, builtin := types.ByOID(oid)
	switch {
	case args[0].IsNull():
		return types.Null, nil
	case oid == 0:
		return types.NewStr("-"), nil
	case builtin && !modifier.IsNull():
		if sized, err := t.WithModifier(int32(modifier.Int())); err == nil {
			t = sized
		}
		return types.NewStr(t.CastName()), nil
	}
	if name, ok := c.Session.ObjectName(types.KindRegtype, oid); ok {
		return types.NewStr(name), nil
	}
	return types.NewStr("???"), nil
}

func userByID(c *function.Call, args []types.Value) (types.Value, error) {
	if name, ok := c.Session.ObjectName(types.KindRegrole, oidOf(args[0])); ok {
		if inner, quoted := strings.CutPrefix(name, `"`); quoted {
			name = strings.ReplaceAll(inner[:len(inner)-1], `""`, `"`)
		}
		return types.NewStr(name), nil
	}
	return types.NewStr(fmt.Sprintf("unknown (OID=%d)", args[0].Int())), nil
}

func serialSequence(c *function.Call, args []types.Value) (types.Value, error) {
	relation, err := c.Session.ObjectID(types.KindRegclass, args[0].Str())
	if err == nil {
		err = checkColumn(c, relation, args[1].Str())
	}
	if err != nil {
		return types.Null, err
	}
	return found(c.Session.Sequence(relation, args[1].Str()))
}

func checkColumn(c *function.Call, relation uint32, column string) error {
	if slices.Contains(c.Session.Columns(relation), column) {
		return nil
	}
	name, _ := c.Session.ObjectName(types.KindRegclass, relation)
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, name)
}

func publishable(c *function.Call, args []types.Value) (types.Value, error) {
	oid := oidOf(args[0])
	if _, exists := c.Session.ObjectName(types.KindRegclass, oid); !exists {
		return types.Null, nil
	}
	return types.NewBool(oid >= firstUserOID && c.Session.IsTable(oid)), nil
}
