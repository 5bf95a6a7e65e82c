package function

import (
	"strconv"
	"strings"
	"unicode"
)

// AsInPostgres gives each entry that has no PostgreSQL form the one that calls it by its own name or symbol.
func AsInPostgres(entries ...*Function) []*Function {
	for _, f := range entries {
		if f.Postgres == nil && !f.Variadic {
			f.Postgres = Always(f.ownCall())
		}
	}
	return entries
}

// IsOperator reports whether f is named by a symbol.
func (f *Function) IsOperator() bool {
	return !strings.ContainsFunc(f.Name, unicode.IsLetter)
}

func (f *Function) ownCall() string {
	switch {
	case f.IsOperator() && len(f.Args) == 1:
		return f.Name + " $1"
	case f.IsOperator():
		return "$1 " + f.Name + " $2"
	}
	args := make([]string, len(f.Args))
	for i := range args {
		args[i] = "$" + strconv.Itoa(i+1)
	}
	return "pg_catalog." + f.Name + "(" + strings.Join(args, ", ") + ")"
}
