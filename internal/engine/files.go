package engine

import (
	"tributary/dialect/duckdb"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
)

// FilesOf picks out the inputs that are files.
func FilesOf(inputs map[int]Input) (files duckdb.Files) {
	for ref, input := range inputs {
		if len(input.Files) == 0 {
			continue
		}
		if files == nil {
			files = duckdb.Files{}
		}
		files[ref] = input.Files
	}
	return files
}

// Save computes q, and writes its rows in their order to a new Parquet file under FileDir.
func (e *Engine) Save(env *function.Env, q *tree.Rel, inputs map[int]Input, path string) (err error) {
	defer pgerr.Recover(&err)
	sources := newSources(env, inputs, e.config.TempDir)
	defer sources.close()
	r, err := e.start(env, q, sources)
	if err != nil {
		return err
	}
	r.query.SQL, r.columns = duckdb.Saving(r.query.SQL, len(r.columns), path), []duckdb.Physical{{Storage: duckdb.BigInt}}
	_, err = rows.Collect(r)
	return err
}
