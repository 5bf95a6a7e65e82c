package operator

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/remote"
	"tributary/operator/write"
	"tributary/operator/writeset"
)

// transaction is what a conversation has written and not committed. A statement outside a transaction uses one by itself.
type transaction struct {
	operator *Operator
	writes   *writeset.Set
	// caller is the gateway's peer address.
	caller string
	// last is the last statement that wrote.
	last *statement
	// checked gives for each table the revision whose rules its added rows have met, or nil if there were several.
	checked  map[tree.Generation]*schema.Table
	restarts []restart
	drafts   []draft
	// discarded lists the tables that the transaction itself dropped.
	discarded []tree.Generation
	// committed is the batch that the current request has made.
	committed remote.Position
	// broken is set once the write set could not be rolled back.
	broken error
}

func newTransaction(o *Operator) *transaction {
	return &transaction{
		operator: o,
		writes:   writeset.New(writeset.Scratch{Dir: o.config.TempDir}),
		checked:  map[tree.Generation]*schema.Table{},
	}
}

// enter admits a statement that writes.
func (t *transaction) enter(s *statement) error {
	if t.savepoint() != 0 && t.last.Database != s.Database {
		return pgerr.Unsupported("a transaction over two databases")
	}
	t.last = s
	return t.broken
}

func (t *transaction) savepoint() remote.Savepoint { return remote.Savepoint(t.writes.Mark()) }

func (t *transaction) rollbackTo(to remote.Savepoint) error {
	if to < 0 || to > t.savepoint() {
		return pgerr.New(pgerr.InvalidSavepointSpecification, "savepoint does not exist on node %q", t.operator.config.Node.Name)
	}
	if to == 0 {
		t.reset()
	}
	t.restarts = slices.DeleteFunc(t.restarts, func(r restart) bool { return r.made > to })
	if t.broken == nil {
		t.broken = t.writes.RollbackTo(writeset.Mark(to))
	}
	return t.broken
}

// reset forgets everything.
func (t *transaction) reset() {
	t.writes.Clear()
	t.releaseDrafts()
	clear(t.checked)
	t.restarts, t.discarded, t.broken = nil, nil, nil
}

func (t *transaction) checkedBy(def *schema.Table) {
	earlier, written := t.checked[def.Generation]
	if written && (earlier == nil || !write.SameRules(earlier, def)) {
		t.checked[def.Generation] = nil
		return
	}
	t.checked[def.Generation] = def
}

// recheck holds a table's added rows to rules that may be newer than they are.
func (t *transaction) recheck(def *schema.Table, env *function.Env) error {
	writes := t.writes.Table(def.Generation)
	if met := t.checked[def.Generation]; !writes.Adds() || met != nil && write.SameRules(met, def) {
		return nil
	}
	rules, err := write.NewRules(def, env)
	if err != nil {
		return err
	}
	return rows.Each(writes.Added(def.Columns), func(chunk []rows.Row) error {
		for _, row := range chunk {
			if err := rules.Check(row); err != nil {
				return err
			}
		}
		return nil
	})
}
