package operator

import (
	"context"
	"slices"
	"strconv"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/internal/spool"
	"tributary/operator/database"
	"tributary/operator/limits"
	"tributary/operator/refusal"
	"tributary/operator/write"
)

// The columns that say which operator stored a row, and in which of its batches.
const memberColumn, batchColumn = "tsd_name", "tsd_id"

// sieve completes the rows of an Ingest, and parts them from those that break a rule by themselves.
type sieve struct {
	session *session
	ctx     context.Context
	// source gives the rows that are left: def's columns, and then a position.
	def     *schema.Table
	source  rows.Source
	passed  *spool.Spool
	refused []*refusal.List
	// batch is the value for batchColumn, once a row has needed it.
	batch int64
}

func (s *sieve) newList() *refusal.List {
	s.refused = append(s.refused, refusal.New(s.session.operator.config.TempDir))
	return s.refused[len(s.refused)-1]
}

// sift takes the rows to the latest revision of their table.
func (s *sieve) sift() error {
	def, err := s.session.current(s.def)
	if err != nil {
		return err
	}
	rules, err := write.NewRules(def, s.session.statement.env(s.ctx))
	if err != nil {
		return err
	}
	sizes, conform, width := limits.NewSizes(def), database.Conformer(s.def, def), len(s.def.Columns)+1
	earlier, passed, refused := s.passed, spool.New(s.session.operator.config.TempDir), s.newList()
	if earlier != nil {
		defer earlier.Close()
	}
	stream := rows.Concat(s.source)
	s.def, s.source, s.passed = def, passed.Open, passed
	return rows.Each(stream, func(chunk []rows.Row) (err error) {
		if len(chunk[0]) != width {
			return pgerr.New(pgerr.ProtocolViolation, "malformed request: a row of %d values, not %d", len(chunk[0]), width)
		}
		// Rows that have just been unpacked are nobody else's, nor are those of a spool that is about to go.
		if chunk, err = conform(chunk); err == nil {
			err = s.complete(chunk)
		}
		if err != nil {
			return err
		}
		good := make([]rows.Row, 0, len(chunk))
		for _, row := range chunk {
			broken := rules.Check(row)
			if broken == nil {
				broken = sizes.Check(row)
			}
			if broken == nil {
				good = append(good, row)
			} else if err := refused.Add(row[len(def.Columns)].Int(), pgerr.From(broken)); err != nil {
				return err
			}
		}
		// A check that was interrupted has refused a row for no fault of its own.
		if err := s.ctx.Err(); err != nil || len(good) == 0 {
			return err
		}
		return passed.Append(good)
	})
}

// complete fills in the NULLs of the columns whose values the operator gives.
func (s *sieve) complete(chunk []rows.Row) error {
	for at, c := range s.def.Columns {
		if c.Serial == "" && c.Name != memberColumn && c.Name != batchColumn {
			continue
		}
		wanting := slices.DeleteFunc(slices.Clone(chunk), func(row rows.Row) bool { return !row[at].IsNull() })
		if len(wanting) == 0 {
			continue
		}
		if c.Serial != "" {
			numbers := make([]int64, len(wanting))
			if err := s.session.transaction.draw(s.ctx, s.def, c.ID, numbers); err != nil {
				return err
			}
			for i, row := range wanting {
				row[at] = types.NewInt(numbers[i])
			}
			continue
		}
		v, err := s.stamp(c)
		if err != nil {
			return err
		}
		for _, row := range wanting {
			row[at] = v
		}
	}
	return nil
}

// stamp gives the value of memberColumn or batchColumn, or NULL if the column's type cannot hold it.
func (s *sieve) stamp(c schema.Column) (types.Value, error) {
	o := s.session.operator
	number := int64(o.config.Ledger.View().Member(o.config.Node.Name))
	if c.Name == batchColumn {
		if s.batch == 0 {
			h, err := o.databases.create(s.ctx, s.def.Database)
			if err == nil {
				err = h.use(s.ctx, func(ctx context.Context) (err error) {
					s.batch, err = h.db.Reserve(ctx, "", batchColumn, 1) // the database's counter, and no table's
					return err
				})
			}
			if err != nil {
				return types.Null, err
			}
		}
		number = s.batch
	}
	if c.Type.Array || !c.Type.IsInteger() && !c.Type.IsString() {
		return types.Null, nil
	}
	if v, err := types.Parse(c.Type, strconv.FormatInt(number, 10), types.Context{}); err == nil {
		return v, nil
	}
	return types.Null, nil
}

func (s *sieve) close() {
	if s.passed != nil {
		s.passed.Close()
	}
	for _, list := range s.refused {
		list.Close()
	}
}
