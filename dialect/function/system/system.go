// Package system is the family of functions that tell about the session, the server and the catalog.
package system

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// Entries lists the family.
func Entries() []*function.Function {
	return slices.Concat(session(), server(), objects(), definitions(), privileges(), sizes(), backends())
}

func session() []*function.Function {
	user := func(s function.Session) types.Value { return types.NewStr(s.User()) }
	return []*function.Function{
		fact("current_user", types.Name, user),
		fact("session_user", types.Name, user),
		fact("current_database", types.Name, func(s function.Session) types.Value { return types.NewStr(s.Database()) }),
		fact("current_schema", types.Name, func(function.Session) types.Value { return types.NewStr("public") }),
		local("current_schemas", function.Of(types.Bool), types.ArrayOf(types.Name), currentSchemas),
		fact("pg_backend_pid", types.Int4, func(s function.Session) types.Value { return types.NewInt(int64(s.ProcessID())) }),
		fact("version", types.Text, func(s function.Session) types.Value {
			version, _ := s.Setting("server_version")
			return types.NewStr("PostgreSQL " + version)
		}),
		{Name: "current_setting", Args: function.Of(types.Text, types.Bool), Defaults: []string{"false"}, Result: types.Text, Volatility: function.Local, Eval: currentSetting},
		local("lastval", nil, types.Int8, lastNumber),
		{Name: "set_config", Args: function.Of(types.Text, types.Text, types.Bool), Result: types.Text, Volatility: function.LocalVolatile, Eval: setConfig},
	}
}

// fact is a function of the session alone.
func fact(name string, result types.Type, read func(function.Session) types.Value) *function.Function {
	return &function.Function{Name: name, Result: result, Volatility: function.Local, Safe: true,
		Eval: func(c *function.Call, _ []types.Value) (types.Value, error) { return read(c.Session), nil }}
}

// local is a function of the session and its arguments.
func local(name string, args []types.Type, result types.Type, eval function.Eval) *function.Function {
	return &function.Function{Name: name, Args: args, Result: result, Volatility: function.Local, Eval: eval}
}

func currentSchemas(_ *function.Call, args []types.Value) (types.Value, error) {
	path := []types.Value{types.NewStr("pg_catalog"), types.NewStr("public")}
	if withImplicit := args[0].Bool(); !withImplicit {
		path = path[1:]
	}
	return types.NewArray(path), nil
}

// found is a string, or NULL if there was none.
func found(text string, ok bool) (types.Value, error) {
	if !ok {
		return types.Null, nil
	}
	return types.NewStr(text), nil
}

func oidOf(v types.Value) uint32 { return uint32(v.Int()) }

func lastNumber(c *function.Call, _ []types.Value) (types.Value, error) {
	n, err := c.Session.LastNumber()
	return types.NewInt(n), err
}

func currentSetting(c *function.Call, args []types.Value) (types.Value, error) {
	value, ok := c.Session.Setting(args[0].Str())
	switch missingOK := args[1].Bool(); {
	case ok:
		return types.NewStr(value), nil
	case missingOK:
		return types.Null, nil
	}
	return types.Null, pgerr.New(pgerr.UndefinedObject, `unrecognized configuration parameter "%s"`, args[0].Str())
}

func setConfig(c *function.Call, args []types.Value) (types.Value, error) {
	if err := c.Session.Set(args[0].Str(), args[1].Str(), args[2].Bool()); err != nil {
		return types.Null, err
	}
	value, _ := c.Session.Setting(args[0].Str())
	return types.NewStr(value), nil
}
