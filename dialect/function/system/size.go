package system

import (
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// sizes are the functions that tell how much space something takes.
func sizes() []*function.Function {
	const table = function.StoredRows | function.StoredCopies
	relation := function.Of(types.Regclass)
	return []*function.Function{
		changing("pg_relation_size", relation, types.Int8, sizeOf(function.StoredRows)),
		changing("pg_relation_size", function.Of(types.Regclass, types.Text), types.Int8, forkSize),
		changing("pg_table_size", relation, types.Int8, sizeOf(table)),
		changing("pg_indexes_size", relation, types.Int8, sizeOf(function.StoredIndexes)),
		changing("pg_total_relation_size", relation, types.Int8, sizeOf(table|function.StoredIndexes)),
		changing("pg_database_size", function.Of(types.Name), types.Int8, databaseSize),
		changing("pg_database_size", function.Of(types.OID), types.Int8, databaseSize),
	}
}

// changing is a function of the session whose every call counts.
func changing(name string, args []types.Type, result types.Type, eval function.Eval) *function.Function {
	return &function.Function{Name: name, Args: args, Result: result, Volatility: function.LocalVolatile, Eval: eval}
}

func sizeOf(parts function.Storage) function.Eval {
	return func(c *function.Call, args []types.Value) (types.Value, error) {
		return measured(c.Session.RelationSize(c.Context, oidOf(args[0]), parts))
	}
}

// forkSize counts all of a relation's rows as its main fork.
func forkSize(c *function.Call, args []types.Value) (types.Value, error) {
	switch args[1].Str() {
	case "main":
		return sizeOf(function.StoredRows)(c, args)
	case "fsm", "vm", "init":
		return sizeOf(0)(c, args)
	}
	return types.Null, pgerr.New(pgerr.InvalidParameterValue, "invalid fork name").WithHint(`Valid fork names are "main", "fsm", "vm", and "init".`)
}

func databaseSize(c *function.Call, args []types.Value) (types.Value, error) {
	if !c.Args[0].IsString() {
		return measured(c.Session.DatabaseSize(c.Context, "", oidOf(args[0])))
	}
	if _, _, err := find(c, "", c.Args[0], args[0]); err != nil {
		return types.Null, err
	}
	return measured(c.Session.DatabaseSize(c.Context, args[0].Str(), 0))
}

func measured(bytes int64, exists bool, err error) (types.Value, error) {
	if !exists || err != nil {
		return types.Null, err
	}
	return types.NewInt(bytes), nil
}
