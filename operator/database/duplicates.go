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

// firstDuplicate refuses the first of some whole rows that has the key of a stored row, or of one before it.
// The rows follow so many others in their stream.
func (tx *transaction) firstDuplicate(t *table, chunk []rows.Row, before int64) error {
	var refusal *pgerr.Error
	for _, x := range t.Definition.Keys() {
		k := t.key(x)
		keys := pick(chunk, k.positions)
		matches, err := k.find(tx, keys, t.segments)
		if err != nil {
			return err
		}
		seen := map[string]bool{}
		for i, name := range k.spell(keys) {
			if matches[i].row != nil || seen[name] {
				refusal = Duplicate(t.Definition, x, chunk[i])
				refusal.Row, chunk = before+int64(i)+1, chunk[:i]
				break
			}
			seen[name] = name != ""
		}
	}
	if refusal == nil {
		return nil
	}
	return refusal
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
