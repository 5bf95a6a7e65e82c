package ingest

import (
	"context"
	"errors"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/gateway/ingest/infer"
	"tributary/gateway/ingest/record"
	"tributary/gateway/ingest/rejected"
	"tributary/gateway/intake"
	"tributary/gateway/replicas"
	"tributary/gateway/session"
	"tributary/ledger"
)

// Path is the Sink that stores records as rows. It reads a body once if the table fits it. If not, it
// reads it to the end to learn what the table lacks, publishes that, and reads it again to store it.
type Path struct {
	Gateway *session.Gateway
	// Rules is nil on a node that is no operator.
	Rules    *intake.Rules
	Rejected *rejected.Store

	traffic traffic
}

// maxAttempts bounds how often a request starts again because another changed its table.
const maxAttempts = 100

// errOutgrown ends a write whose records need a change to the table.
var errOutgrown = errors.New("the records have outgrown the table")

// Store implements Sink. A receipt with a sequence of 0 stores nothing, and only asks for the source's last note.
func (p *Path) Store(ctx context.Context, r Request) (result Result, err error) {
	defer pgerr.Recover(&err)
	now := p.Gateway.Now().UnixMicro()
	j := &job{Path: p, Request: r, env: &function.Env{Context: ctx, Zone: datetime.UTC, Now: now, StatementStart: now}}
	if j.Arrived == 0 {
		j.Arrived = now
	}
	if r.Database == "" || r.Table == "" {
		return result, pgerr.New(pgerr.InvalidName, "the records have no database or no table to go to")
	}
	if r.Receipt.Source != "" && r.Receipt.Sequence == 0 {
		return j.lastNote(ctx)
	}
	for range maxAttempts {
		if result, err = j.attempt(ctx); !overtaken(err) {
			break
		}
	}
	if result.Doubted = j.doubt != nil; err != nil && result.Doubted {
		err = j.doubt
	}
	p.traffic.count(j, result, err)
	return result, err
}

// overtaken reports whether someone else changed, made or dropped what an attempt relied on.
func overtaken(err error) bool {
	return err != nil && slices.Contains([]pgerr.Code{pgerr.SerializationFailure, pgerr.DuplicateTable, pgerr.DuplicateDatabase}, pgerr.From(err).Code)
}

// job is a request on its way.
type job struct {
	*Path
	Request
	env *function.Env

	// view, table and cluster are those of the present attempt. table is nil until there is one.
	view    *ledger.View
	table   *schema.Table
	cluster string
	// failed lists the replicas that did not take it, and doubt is the error of one that may have.
	failed replicas.Failures
	doubt  error
}

func (j *job) attempt(ctx context.Context) (Result, error) {
	if err := j.locate(); err != nil {
		return Result{}, err
	}
	if j.table != nil {
		if result, err := j.write(ctx, true); !errors.Is(err, errOutgrown) {
			return result, err
		}
		if repeated, err := j.isRepeated(ctx); err != nil {
			return Result{}, err
		} else if repeated {
			return j.write(ctx, false)
		}
	} else if err := j.mayCreate(ctx); err != nil {
		return Result{}, err
	}
	if err := j.evolve(ctx); err != nil {
		return Result{}, err
	}
	return j.write(ctx, false)
}

// mayCreate goes by the rule of the operator that is to store the rows, whichever node they came through.
func (j *job) mayCreate(ctx context.Context) error {
	if allowed, err := j.Gateway.Network.CreatesTables(ctx, j.cluster); err != nil || allowed {
		return err
	}
	return pgerr.New(pgerr.UndefinedTable, "table %q does not exist in database %q, and cluster %q creates none", j.Table, j.Database, j.cluster).
		WithHint("Create the table, or give its operator the command: run operator where create_table = true")
}

// Resolve gives the names that a request goes to: those given if they exist, or else their plain forms.
func Resolve(view *ledger.View, database, table string) (string, string) {
	if !view.HasDatabase(database) {
		database = infer.Name(database)
	}
	if view.Table(database, table) == nil && view.View(database, table) == nil {
		table = infer.Name(table)
	}
	return database, table
}

// locate finds the table and the cluster in the ledger as it is now.
func (j *job) locate() error {
	j.view = j.Gateway.View()
	j.Database, j.Table = Resolve(j.view, j.Database, j.Table)
	if err := ledger.RefuseLocal(j.Database); err != nil {
		return err
	}
	if j.view.View(j.Database, j.Table) != nil {
		return pgerr.New(pgerr.WrongObjectType, "cannot store rows in view %q", j.Table).WithHint("Send them to the table that it reads.")
	}
	j.table = j.view.Table(j.Database, j.Table)
	if err := j.admit(); err != nil {
		return err
	}
	var hosts []string
	if j.table != nil {
		if err := errors.Join(j.table.Changeable(), j.view.Conflict(j.table.Generation)); err != nil {
			return pgerr.From(err)
		}
		hosts = j.view.Hosts(j.table.Generation)
	}
	clusters := j.view.Clusters()
	if j.Cluster != "" && !slices.Contains(clusters, j.Cluster) {
		return pgerr.New(pgerr.UndefinedObject, "cluster %q does not exist", j.Cluster)
	}
	for _, j.cluster = range slices.Concat([]string{j.Cluster, j.Gateway.Cluster}, hosts, clusters) {
		if j.cluster != "" {
			return nil
		}
	}
	return pgerr.New(pgerr.CannotConnectNow, "the network has no operator to store rows in").WithHint("Start a node with the operator role.")
}

// isRepeated lets a request that will store nothing change no table either.
func (j *job) isRepeated(ctx context.Context) (bool, error) {
	if j.Receipt.Source == "" {
		return false, nil
	}
	last, err := j.Gateway.Network.LastReceipt(ctx, j.table.Ref(), j.cluster, j.Receipt.Source)
	return last.Sequence >= j.Receipt.Sequence, err
}

func (j *job) lastNote(ctx context.Context) (Result, error) {
	if err := j.locate(); err != nil || j.table == nil {
		return Result{Repeated: true}, err
	}
	last, err := j.Gateway.Network.LastReceipt(ctx, j.table.Ref(), j.cluster, j.Receipt.Source)
	return Result{Repeated: true, Note: last.Note}, err
}

// eachRecord reads the body from its start.
func (j *job) eachRecord(ctx context.Context, visit func(*record.Record) error) error {
	body, err := j.Body()
	if err != nil {
		return err
	}
	defer body.Close()
	return record.Each(body, func(r *record.Record) error {
		if r.Position%1024 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return visit(r)
	})
}
