package mapping

import (
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// typeNamed gives the wide type for one of AnyLog's names, or PostgreSQL's.
func typeNamed(name string) (types.Type, error) {
	switch strings.ToLower(name) {
	case "str", "string", "text", "varchar", "char", "character varying":
		return types.Text, nil
	case "int", "integer", "smallint", "bigint", "long":
		return types.Int8, nil
	case "float", "double", "double precision", "real", "decimal", "numeric":
		return types.Float8, nil
	case "bool", "boolean":
		return types.Bool, nil
	case "timestamp", "datetime":
		return types.Timestamp, nil
	case "date":
		return types.Date, nil
	case "time":
		return types.Time, nil
	case "uuid":
		return types.UUID, nil
	case "json", "jsonb":
		return types.JSONB, nil
	}
	return types.Type{}, pgerr.New(pgerr.UndefinedObject, "there is no type %q", name).
		WithHint("The types are str, int, float, decimal, bool, timestamp, date, time, uuid and json.")
}
