package query

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gateway/fanout"
	"tributary/gateway/session"
	"tributary/internal/spool"
	"tributary/ledger"
)

// remote is a command that runs on other nodes.
type remote struct {
	*destination
	gateway *session.Gateway
	caller  command.Caller
	request request
	bare    bool
}

func readRunClient(a *command.Args, g *session.Gateway) command.Call {
	// A look-up is read whole, as are the replies of several nodes.
	caller := a.Caller
	a.Caller.Door = command.Wire
	to := readDestination(a)
	text := a.Peek()
	if a.Keyword("sql") {
		a.HandTo(text)
		// Each node has its own rows of a node-local database, and no plan reaches them.
		if database := a.Name("a database"); !to.named() || !ledger.IsLocal(database) {
			a.Caller = caller
			return readStatement(a, g, database).call(a, to)
		}
	}
	if a.Rest("a command"); !to.named() {
		a.Failf("only the sql command finds its own nodes: name them in the parentheses")
	}
	one := len(to.nodes) == 1 && len(to.lookUps) == 0
	if one {
		a.Caller = caller
	}
	inner := a.Command(text)
	r := &remote{destination: to, gateway: g, caller: caller, bare: one && inner.Media != "", request: request{
		Text: text, User: caller.User, Door: a.Caller.Door, ReadOnly: caller.ReadOnly, Depth: caller.Depth,
		Variables: inner.Variables, Columns: inner.Columns, Changes: inner.Changes,
	}}
	if r.bare {
		return command.Call{Columns: inner.Columns, Media: inner.Media, Changes: inner.Changes, Run: r.run}
	}
	return command.Call{Columns: append(command.TextColumns("node"), inner.Columns...), Changes: inner.Changes, Run: r.run}
}

// outcome is what one node made of a request.
type outcome struct {
	target
	rows    *spool.Spool
	notices []*pgerr.Error
	err     *pgerr.Error
	// silent says that the node did not answer, and unsure that it may have run the command all the same.
	silent, unsure bool
}

func (r *remote) run(ctx context.Context) (rows.Reader, error) {
	targets, err := r.targets(ctx, r.gateway.View())
	if err != nil {
		return nil, err
	}
	if r.request.Changes {
		check := r.request
		check.OnlyCheck = true
		checked := r.callAll(ctx, targets, check)
		release(checked)
		if checked, err = r.answered(checked); err != nil {
			return nil, fanout.AddDetail(err, "The command was run on no node.")
		}
		targets = targets[:0]
		for _, o := range checked {
			targets = append(targets, o.target)
		}
	}
	all := r.callAll(ctx, targets, r.request)
	kept := all
	if r.request.Changes {
		err = account(all)
	} else {
		kept, err = r.answered(all)
	}
	if err != nil {
		release(all)
		return nil, err
	}
	sources := make([]rows.Source, len(kept))
	for i, o := range kept {
		sources[i] = o.rows.Open
		for _, notice := range o.notices {
			notice.Message = o.name + ": " + notice.Message
			r.notify(notice)
		}
	}
	reply := rows.Concat(sources...)
	return rows.Func(reply.Next, func() {
		reply.Close()
		release(all)
	}), nil
}

func (r *remote) notify(notice *pgerr.Error) {
	if r.caller.Notice != nil {
		r.caller.Notice(notice)
	}
}

func (r *remote) callAll(ctx context.Context, targets []target, q request) []*outcome {
	all := make([]*outcome, len(targets))
	var calling sync.WaitGroup
	for i, t := range targets {
		calling.Go(func() { all[i] = r.call(ctx, t, q) })
	}
	calling.Wait()
	return all
}

func release(all []*outcome) {
	for _, o := range all {
		o.rows.Close()
	}
}

// answered gives the outcomes that count, or the first failure. A subset leaves out silent nodes, unless all are.
func (r *remote) answered(all []*outcome) ([]*outcome, error) {
	silent := func(o *outcome) bool { return o.silent }
	kept := all
	if some := slices.DeleteFunc(slices.Clone(all), silent); r.subset && len(some) > 0 {
		kept = some
	}
	for _, o := range kept {
		if o.err != nil && o.silent && names(all, silent) != strconv.Quote(o.name) {
			return nil, fanout.AddDetail(o.err, "The nodes that do not answer are "+names(all, silent)+".")
		} else if o.err != nil {
			return nil, o.err
		}
	}
	if len(kept) < len(all) {
		r.notify(pgerr.New(pgerr.Warning, "left out, as unreachable: %s", names(all, silent)))
	}
	return kept, nil
}

// account is the error, if there is one, of a command that changes things.
func account(all []*outcome) error {
	at := slices.IndexFunc(all, func(o *outcome) bool { return o.err != nil })
	if at < 0 {
		return nil
	}
	sentence := "The command ran on " + names(all, func(o *outcome) bool { return o.err == nil }) + "."
	if unsure := func(o *outcome) bool { return o.unsure }; slices.ContainsFunc(all, unsure) {
		sentence += " It may have run on " + names(all, unsure) + "."
	}
	return fanout.PartlyApplied(all[at].err, sentence)
}

func names(all []*outcome, which func(*outcome) bool) string {
	var quoted []string
	for _, o := range all {
		if which(o) {
			quoted = append(quoted, strconv.Quote(o.name))
		}
	}
	if len(quoted) == 0 {
		return "no node"
	}
	return strings.Join(quoted, ", ")
}
