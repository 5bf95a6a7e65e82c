package catalog

import (
	"fmt"
	"strconv"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

func (s *Snapshot) infoSchemata(*function.Env) []infoSchemata {
	return each(namespaces, func(n namespace) infoSchemata {
		return infoSchemata{CatalogName: s.database, SchemaName: n.name, SchemaOwner: name(s.administrator().Name)}
	})
}

func (s *Snapshot) infoCharacterSets(*function.Env) []infoCharacterSets {
	return []infoCharacterSets{{CharacterSetName: "UTF8", CharacterRepertoire: "UCS", FormOfUse: "UTF8",
		DefaultCollateCatalog: s.database, DefaultCollateSchema: pgCatalog.name, DefaultCollateName: "C"}}
}

func (s *Snapshot) infoTables(*function.Env) []infoTables {
	return each(s.accessible(tableKind, viewKind), func(r *relation) infoTables {
		return infoTables{TableCatalog: s.database, TableSchema: r.in.name, TableName: r.name,
			TableType: either[varchar](r.kind == viewKind, "VIEW", "BASE TABLE"), IsInsertableInto: r.table != nil}
	})
}

func (s *Snapshot) infoViews(*function.Env) []infoViews {
	return each(s.accessible(viewKind), func(r *relation) infoViews {
		return infoViews{TableCatalog: s.database, TableSchema: r.in.name, TableName: r.name,
			ViewDefinition: varchar(s.viewDefinition(r)), CheckOption: "NONE"}
	})
}

func (s *Snapshot) infoColumns(*function.Env) (list []infoColumns) {
	for _, r := range s.accessible(tableKind, viewKind) {
		for _, c := range r.columns {
			row := infoColumns{TableCatalog: s.database, TableSchema: r.in.name, TableName: r.name, ColumnName: name(c.Name),
				OrdinalPosition: int32(c.number), ColumnDefault: varchar(c.defaultText(s.printing(), false)), IsNullable: yesOrNo(!c.NotNull),
				DataType:   either(c.Type.AsArray().Array, "ARRAY", varchar(c.Type.Bare().String())),
				UdtCatalog: s.database, UdtSchema: pgCatalog.name, UdtName: typeRow(c.Type).Typname,
				DtdIdentifier: name(strconv.Itoa(int(c.number))), IsGenerated: "NEVER", IsUpdatable: r.table != nil}
			if c.isIdentity() {
				_, greatest := c.Type.Range()
				row.IsIdentity, row.IdentityGeneration = true, either[varchar](c.Serial == schema.IdentityAlways, "ALWAYS", "BY DEFAULT")
				row.IdentityStart, row.IdentityIncrement, row.IdentityMinimum = "1", "1", "1"
				row.IdentityMaximum = varchar(strconv.FormatInt(greatest, 10))
			}
			row.measure(c.Type)
			list = append(list, row)
		}
	}
	return list
}

var binaryDigits = map[types.Kind]int32{types.KindInt2: 16, types.KindInt4: 32, types.KindInt8: 64, types.KindFloat4: 24, types.KindFloat8: 53}

// measure fills in a column's length, precision and scale.
func (row *infoColumns) measure(t types.Type) {
	const longestText, bytesPerCharacter, timeDigits = 1 << 30, 4, 6
	switch {
	case t.Is(types.KindText, types.KindVarchar, types.KindBpchar):
		row.CharacterMaximumLength = either(t.Sized, &t.Size, nil)
		row.CharacterOctetLength = new(either(t.Sized, t.Size*bytesPerCharacter, longestText))
	case t.IsInteger(), t.IsFloat():
		row.NumericPrecision, row.NumericPrecisionRadix = new(binaryDigits[t.Kind]), new(int32(2))
		row.NumericScale = either(t.IsInteger(), new(int32), nil)
	case t.Is(types.KindNumeric):
		row.NumericPrecision, row.NumericPrecisionRadix, row.NumericScale = either(t.Sized, &t.Size, nil), new(int32(10)), either(t.Sized, &t.Scale, nil)
	case t.Is(types.KindDate):
		row.DatetimePrecision = new(int32)
	case t.Is(types.KindTime, types.KindTimestamp, types.KindTimestamptz, types.KindInterval):
		row.DatetimePrecision = new(either(t.Sized && t.Size >= 0, t.Size, timeDigits))
		if fields, ok := strings.CutPrefix(t.String(), "interval "); ok {
			row.IntervalType = varchar(strings.ToUpper(fields))
		}
	}
}

// notNulls gives each NOT NULL of the users' tables, under the name of the check that the standard takes it for.
func (s *Snapshot) notNulls(visit func(r *relation, c *column, called name)) {
	for _, r := range s.objects().relations {
		for _, c := range r.columns {
			if r.table != nil && c.NotNull {
				visit(r, c, name(fmt.Sprintf("%d_%d_%d_not_null", r.in.oid, r.oid, c.number)))
			}
		}
	}
}

var constraintTypes = map[char]varchar{primaryKey: "PRIMARY KEY", uniqueKey: "UNIQUE", check: "CHECK"}

func (s *Snapshot) infoTableConstraints(*function.Env) []infoTableConstraints {
	row := func(r *relation, called name, kind char) infoTableConstraints {
		return infoTableConstraints{ConstraintCatalog: s.database, ConstraintSchema: r.in.name, ConstraintName: called,
			TableCatalog: s.database, TableSchema: r.in.name, TableName: r.name, ConstraintType: constraintTypes[kind],
			Enforced: true, NullsDistinct: either(kind == uniqueKey, new(yesOrNo(true)), nil)}
	}
	list := each(s.objects().constraints, func(c *constraint) infoTableConstraints { return row(c.table, c.name, c.kind) })
	s.notNulls(func(r *relation, _ *column, called name) { list = append(list, row(r, called, check)) })
	return list
}

func (s *Snapshot) infoCheckConstraints(*function.Env) (list []infoCheckConstraints) {
	add := func(called name, clause string) {
		list = append(list, infoCheckConstraints{ConstraintCatalog: s.database, ConstraintSchema: public.name, ConstraintName: called, CheckClause: varchar(clause)})
	}
	for _, c := range s.objects().constraints {
		if c.kind == check {
			add(c.name, "("+c.condition(s.printing(), false)+")")
		}
	}
	s.notNulls(func(_ *relation, c *column, called name) { add(called, c.Name+" IS NOT NULL") })
	return list
}

func (s *Snapshot) infoKeyColumnUsage(*function.Env) (list []infoKeyColumnUsage) {
	for _, c := range s.objects().constraints {
		if c.kind == check {
			continue
		}
		for _, key := range c.index.columns {
			list = append(list, infoKeyColumnUsage{ConstraintCatalog: s.database, ConstraintSchema: public.name, ConstraintName: c.name,
				TableCatalog: s.database, TableSchema: public.name, TableName: c.table.name, ColumnName: name(key.Name), OrdinalPosition: int32(key.number)})
		}
	}
	return list
}

func (s *Snapshot) infoConstraintColumnUsage(*function.Env) (list []infoConstraintColumnUsage) {
	for _, c := range s.objects().constraints {
		for _, number := range c.keys {
			list = append(list, infoConstraintColumnUsage{TableCatalog: s.database, TableSchema: public.name, TableName: c.table.name,
				ColumnName: name(c.table.columns[number-1].Name), ConstraintCatalog: s.database, ConstraintSchema: public.name, ConstraintName: c.name})
		}
	}
	return list
}

// infoSequences leaves out those of identity columns, as the standard does.
func (s *Snapshot) infoSequences(*function.Env) (list []infoSequences) {
	for _, r := range s.relationsOf(sequenceKind) {
		if c := r.owner.columns[r.keys[0]-1]; !c.isIdentity() {
			_, greatest := c.Type.Range()
			list = append(list, infoSequences{SequenceCatalog: s.database, SequenceSchema: r.in.name, SequenceName: r.name, DataType: varchar(c.Type.String()),
				NumericPrecision: new(binaryDigits[c.Type.Kind]), NumericPrecisionRadix: new(int32(2)), NumericScale: new(int32),
				StartValue: "1", MinimumValue: "1", MaximumValue: varchar(strconv.FormatInt(greatest, 10)), Increment: "1"})
		}
	}
	return list
}
