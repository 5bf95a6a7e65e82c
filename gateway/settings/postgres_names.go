package settings

import (
	_ "embed"
	"slices"
	"strings"
)

// postgresNames lists the settings of PostgreSQL 15, most of which Tributary lacks.
//
//go:embed postgres_names.txt
var postgresNames string

// IsPostgres reports whether PostgreSQL has a setting of that name.
func IsPostgres(name string) bool {
	name = strings.ToLower(name)
	return byName[name] != nil || slices.Contains(strings.Fields(postgresNames), name)
}
