package functiontest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

// Null stands for NULL among samples, arguments and results. No text can hold it.
const Null = "\x00NULL"

// Outcome is a result's text, or an error.
type Outcome struct {
	// Values holds each row's columns in turn.
	Values []string
	Err    *pgerr.Error
	// OIDs are the types of PostgreSQL's columns.
	OIDs []uint32
}

// OutcomeOf is the outcome of computing one value.
func OutcomeOf(t types.Type, v types.Value, err error, c types.Context) Outcome {
	if err != nil {
		return Outcome{Err: pgerr.From(err)}
	}
	return Outcome{Values: []string{show(t, v, c)}}
}

func show(t types.Type, v types.Value, c types.Context) string {
	if v.IsNull() {
		return Null
	}
	return types.Format(t, v, c)
}

// Agrees reports whether two outcomes have the same text or the same SQLSTATE.
func (o Outcome) Agrees(other Outcome) bool {
	if o.Err != nil || other.Err != nil {
		return o.Err != nil && other.Err != nil && o.Err.Code == other.Err.Code
	}
	return slices.Equal(o.Values, other.Values)
}

// Matches is Agrees, with the same message too.
func (o Outcome) Matches(other Outcome) bool {
	return o.Agrees(other) && (o.Err == nil || o.Err.Message == other.Err.Message)
}

// Refused reports whether the outcome is the error for what Tributary does not have.
func (o Outcome) Refused() bool { return o.Err != nil && o.Err.Code == pgerr.FeatureNotSupported }

func (o Outcome) String() string {
	if o.Err != nil {
		return o.Err.Error()
	}
	return quoted(o.Values)
}

func quoted(texts []string) string {
	list := make([]string, len(texts))
	for i, text := range texts {
		if list[i] = fmt.Sprintf("%.200q", text); text == Null {
			list[i] = "NULL"
		}
	}
	return "(" + strings.Join(list, ", ") + ")"
}

// Query is a statement with its arguments.
type Query struct {
	SQL   string
	Types []types.Type
	Args  []string
	// BinaryArgs and BinaryResult choose the wire's binary format.
	BinaryArgs, BinaryResult bool
}

func (q Query) sameStatement(other Query) bool {
	return q.SQL == other.SQL && slices.EqualFunc(q.Types, other.Types, types.Type.SameKind)
}

// Oracle is a session of a real PostgreSQL.
type Oracle struct {
	t    testing.TB
	conn *pgconn.PgConn
}

// NewOracle opens a session in a time zone. The test's TestMain must call pgtest.Main.
func NewOracle(t testing.TB, zone string) *Oracle {
	t.Helper()
	o := &Oracle{t: t, conn: pgtest.Connect(t, pgtest.Shared(t).URL("postgres"))}
	setup := o.Ask(Query{
		SQL: `select set_config('TimeZone', $1, false), set_config('log_min_messages', 'fatal', false),
			set_config('plan_cache_mode', 'force_generic_plan', false), set_config('statement_timeout', '20s', false)`,
		Args: []string{zone},
	})
	if setup[0].Err != nil {
		t.Fatal(setup[0].Err)
	}
	return o
}

// Ask runs each query on its own. Queries are pipelined, and a run of the same statement is prepared once.
func (o *Oracle) Ask(queries ...Query) []Outcome {
	o.t.Helper()
	outcomes := make([]Outcome, 0, len(queries))
	for batch := range slices.Chunk(queries, 1000) {
		pipeline := o.conn.StartPipeline(o.t.Context())
		for i, q := range batch {
			send(pipeline, q, i == 0 || !q.sameStatement(batch[i-1]))
		}
		o.must(pipeline.Flush())
		var statement Outcome
		for i, q := range batch {
			if i == 0 || !q.sameStatement(batch[i-1]) {
				statement = o.receive(pipeline)
			}
			outcome := o.receive(pipeline)
			if outcome.OIDs = statement.OIDs; statement.Err != nil {
				outcome = statement
			}
			outcomes = append(outcomes, outcome)
		}
		o.must(pipeline.Close())
	}
	return outcomes
}

func send(pipeline *pgconn.Pipeline, q Query, prepare bool) {
	if prepare {
		oids := make([]uint32, len(q.Types))
		for i, t := range q.Types {
			oids[i] = t.OID()
		}
		pipeline.SendPrepare("", q.SQL, oids)
		pipeline.SendPipelineSync()
	}
	args := make([][]byte, len(q.Args))
	for i, arg := range q.Args {
		if arg != Null {
			args[i] = []byte(arg)
		}
	}
	pipeline.SendQueryPrepared("", args, format(q.BinaryArgs), format(q.BinaryResult))
	pipeline.SendPipelineSync()
}

func format(binary bool) []int16 {
	if binary {
		return []int16{1}
	}
	return nil
}

// receive reads up to the next synchronisation point.
func (o *Oracle) receive(pipeline *pgconn.Pipeline) (outcome Outcome) {
	for {
		result, err := pipeline.GetResults()
		switch result := result.(type) {
		case *pgconn.PipelineSync:
			return outcome
		case *pgconn.StatementDescription:
			for _, field := range result.Fields {
				outcome.OIDs = append(outcome.OIDs, field.DataTypeOID)
			}
		case *pgconn.ResultReader:
			outcome.Values, err = readValues(result)
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			outcome = Outcome{Err: &pgerr.Error{Code: pgerr.Code(refusal.Code), Message: refusal.Message, Detail: refusal.Detail}}
		} else {
			o.must(err)
		}
	}
}

func readValues(reader *pgconn.ResultReader) (values []string, err error) {
	for reader.NextRow() {
		for _, value := range reader.Values() {
			if value == nil {
				value = []byte(Null)
			}
			values = append(values, string(value))
		}
	}
	_, err = reader.Close()
	return values, err
}

func (o *Oracle) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}
