package session

import (
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/access"
	"tributary/ledger"
	"tributary/planner/plan"
	"tributary/planner/split"
)

// define adds a statement's definitions to the transaction's draft.
func (x *execution) define(st *plan.Define) (tag string, err error) {
	if err := x.refuseIfReadOnly(st.Tag); err != nil {
		return "", err
	}
	if err := ledger.RefuseLocal(x.identity.database); err != nil {
		return "", err
	}
	for _, notice := range st.Notices {
		x.notify(Notice, notice)
	}
	if err := x.verify(st.Verify); err != nil {
		return "", err
	}
	view := x.against
	for _, dropped := range st.DropViews {
		x.tx.draft.add(step{change: view.DropView(dropped)})
	}
	for _, t := range st.DropTables {
		x.tx.draft.add(step{change: view.DropTable(t), table: t.Generation, drops: true})
		if tied := view.Namespace().TiedTo(t.Database, t.Name); len(tied) > 0 {
			x.notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, "the namespace is still tied to table %q, first at %q", t.Name, tied[0].Path).
				WithHint("Reading those nodes fails until they are dropped with drop uns, or the table is made again."))
		}
	}
	for _, t := range st.Alter {
		x.tx.draft.add(step{change: view.PutTable(t), table: t.Generation, restricts: onlyRestricts(view.TableOf(t.Generation), t)})
		if rule, moves := view.RuleAfterRenaming(t); moves {
			x.tx.draft.add(step{change: ledger.PutPartitionRule(rule), table: t.Generation})
		}
	}
	created := st.Create
	if created != nil {
		created = created.Clone()
		created.Generation = view.NewGeneration(created)
		x.tx.draft.add(step{change: view.PutTable(created), table: created.Generation})
		for _, change := range access.Owning(view, x.identity.user, created) {
			x.tx.draft.add(step{change: change, table: created.Generation})
		}
	}
	for _, put := range st.PutViews {
		x.putView(put)
	}
	x.against = x.view()
	if err := x.against.Err(); err != nil || st.Fill == nil {
		return st.Tag, err
	}
	// The rows cannot commit before the table is published.
	x.alone = false
	written, err := x.write(plan.InsertInto(created, st.Fill))
	return withCount("SELECT", written.Count), err
}

func (x *execution) verify(all []plan.Verification) error {
	for _, v := range all {
		// A constraint must hold on every cluster, whatever tributary.subset says.
		s := x.statement()
		p, err := split.Query(v.Query, x.splitting(s))
		if err != nil {
			return err
		}
		reader, err := s.Query(p)
		if err == nil {
			err = rows.Each(reader, func([]rows.Row) error { return v.Failure })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refuseLasting guards a change that no transaction can hold back.
func (s *Session) refuseLasting(what string) error {
	if err := s.refuseIfReadOnly(what); err != nil {
		return err
	}
	return s.refuseInBlock(what)
}

func (x *execution) createDatabase(st *plan.CreateDatabase) error {
	if err := x.refuseLasting("CREATE DATABASE"); err != nil {
		return err
	}
	return x.gateway.Publish(x.env.Context, ledger.CreateDatabase(st.Name))
}

func (x *execution) dropDatabase(st *plan.DropDatabase) error {
	if err := x.refuseLasting("DROP DATABASE"); err != nil {
		return err
	}
	switch exists := x.against.HasDatabase(st.Name); {
	case ledger.IsLocal(st.Name):
		return ledger.RefuseLocal(st.Name)
	case !exists && st.IfExists:
		x.notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, "database %q does not exist, skipping", st.Name))
		return nil
	case !exists:
		return ledger.NoDatabase(st.Name)
	case st.Name == x.identity.database:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	if !st.Force && !x.gateway.connected.awaitNone(x.env.Context, st.Name) {
		return pgerr.New(pgerr.ObjectInUse, "database %q is being accessed by other users", st.Name).
			WithHint("Close the other sessions, or use DROP DATABASE ... WITH (FORCE).")
	}
	defer x.gateway.connected.forget(st.Name)
	return x.gateway.Publish(x.env.Context, ledger.DropDatabase(st.Name))
}
