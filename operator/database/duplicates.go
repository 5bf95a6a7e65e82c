package database

import (
	"slices"
	"strings"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Duplicate is PostgreSQL's error for a row of def whose key another row has.
func Duplicate(def *schema.Table, key schema.Index, row rows.Row) *pgerr.Error {
	e := pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, key.Name)
	e.Table, e.Constraint = def.Name, key.Name
	return e.WithDetail("Key %s already exists.", showKey(def, key, pick([]rows.Row{row}, def.Positions(key))[0]))
}

func notUnique(def *schema.Table, key schema.Index) *pgerr.Error {
	e := pgerr.New(pgerr.UniqueViolation, `could not create unique index "%s"`, key.Name)
	e.Table, e.Constraint = def.Name, key.Name
	return e
}

func (k keyOf) duplicated(values rows.Row) error {
	return notUnique(k.Definition, k.index).WithDetail("Key %s is duplicated.", showKey(k.Definition, k.index, values))
}

func showKey(def *schema.Table, key schema.Index, values rows.Row) string {
	var names, texts []string
	for i, at := range def.Positions(key) {
		c := def.Columns[at]
		names = append(names, identifier.Quote(c.Name))
		texts = append(texts, types.Format(c.Type, values[i], types.Context{Zone: datetime.UTC}))
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(texts, ", ") + ")"
}

// withoutDuplicates gives those of some whole rows that have no key of a stored row, nor of one that it gives before them.
func (tx *transaction) withoutDuplicates(t *table, chunk []rows.Row, skip func(at int, duplicate *pgerr.Error) error) ([]rows.Row, error) {
	keys := t.Definition.Keys()
	spelt, taken := make([][]string, len(keys)), make([]map[string]bool, len(keys))
	for n, x := range keys {
		k := t.key(x)
		values := pick(chunk, k.positions)
		matches, err := k.find(tx, values, t.segments)
		if err != nil {
			return nil, err
		}
		spelt[n], taken[n] = k.spell(values), make(map[string]bool, len(chunk))
		for i, name := range spelt[n] {
			taken[n][name] = matches[i].row != nil
		}
	}
	free := make([]rows.Row, 0, len(chunk))
	for i, row := range chunk {
		clash := 0
		for clash < len(keys) && !taken[clash][spelt[clash][i]] {
			clash++
		}
		if clash < len(keys) {
			if err := skip(i, Duplicate(t.Definition, keys[clash], row)); err != nil {
				return nil, err
			}
			continue
		}
		for n := range keys {
			taken[n][spelt[n][i]] = spelt[n][i] != ""
		}
		free = append(free, row)
	}
	return free, nil
}

// values is the tree that reads a key's values in a segment.
func (k keyOf) values(s *segment) *tree.Rel {
	scan := k.physical(s).Scan()
	ids, items := tree.IDsAfter(scan), make([]tree.Item, len(k.positions))
	for i, at := range k.positions {
		items[i] = ids.Item("", scan.Columns[at].Ref())
	}
	return scan.Projected(items)
}

func (tx *transaction) eachOf(q *tree.Rel, visit func([]rows.Row) error) error {
	_, err := tx.each(func() (rows.Reader, error) {
		stream, _, err := tx.Query(q, datetime.UTC)
		return stream, err
	}, visit)
	return err
}

// checkWithinSegment finds out which value keeps a unique index from being built.
func (tx *transaction) checkWithinSegment(t *table, s *segment, x schema.Index) error {
	k := t.key(x)
	values := k.values(s)
	if slices.ContainsFunc(values.Output(), func(c tree.Column) bool { return !tx.traits.Dialect.Equates(c.Type) }) {
		return nil // the store cannot group them, so the index will fail without naming one
	}
	count := tree.GroupCall{Column: tree.Column{ID: tree.IDsAfter(values).Next(), Type: types.Int8}, Func: builtin.Fitting("count", nil).Signature()}
	return tx.eachOf(values.Grouped(tree.Pass(values.Output()), []tree.GroupCall{count}), func(groups []rows.Row) error {
		for _, group := range groups {
			if group[len(k.positions)].Int() > 1 && !slices.ContainsFunc(group, types.Value.IsNull) {
				return k.duplicated(group)
			}
		}
		return nil
	})
}

// checkAcrossSegments makes sure that no two segments share a value of a new key.
func (tx *transaction) checkAcrossSegments(t *table, x schema.Index) error {
	k := t.key(x)
	for i, s := range t.segments {
		rivals := k.rivals(s, t.segments[i+1:])
		if len(rivals) == 0 {
			continue
		}
		err := tx.eachOf(k.values(s), func(keys []rows.Row) error {
			matches, err := k.find(tx, keys, rivals)
			if at := firstMatch(matches); at >= 0 {
				return k.duplicated(keys[at])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
