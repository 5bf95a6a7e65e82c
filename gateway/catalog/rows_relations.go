package catalog

import (
	"tributary/dialect/function"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

func (r *relation) hasIndexes() bool { return r.table != nil && len(r.table.Indexes) > 0 }

func (s *Snapshot) pgClass(*function.Env) []pgClass {
	return each(s.objects().relations, func(r *relation) pgClass {
		row := pgClass{Oid: r.oid, Relname: r.name, Relnamespace: r.in.oid, Reltype: r.rowType, Relowner: s.ownerOf(r).oid, Relacl: s.relationACL(r),
			Relfilenode: r.oid, Reltuples: -1, Relhasindex: r.hasIndexes(), Relpersistence: 'p', Relkind: r.kind,
			Relnatts: int16(len(r.columns)), Relispopulated: true, Relreplident: 'n'}
		switch r.kind {
		case tableKind:
			row.Relam = heapOID
		case indexKind:
			row.Relam = btreeOID
		case viewKind:
			row.Relfilenode, row.Relhasrules = 0, true
		}
		if r.table != nil {
			row.Relchecks, row.Relreplident = int16(len(r.table.Checks)), 'd'
		}
		return row
	})
}

var identityCodes = map[schema.Serial]char{schema.IdentityAlways: 'a', schema.IdentityByDefault: 'd'}

func (s *Snapshot) pgAttribute(*function.Env) (list []pgAttribute) {
	for _, r := range s.objects().relations {
		for _, c := range r.columns {
			t := typeRow(c.Type)
			list = append(list, pgAttribute{Attrelid: r.oid, Attname: name(c.Name), Atttypid: t.Oid, Attstattarget: -1,
				Attlen: t.Typlen, Attnum: c.number, Attndims: either[int32](c.Type.Array && r.kind != viewKind, 1, 0), Attcacheoff: -1,
				Atttypmod: c.Type.Modifier(), Attbyval: t.Typbyval, Attalign: t.Typalign, Attstorage: t.Typstorage,
				Attnotnull: c.NotNull, Atthasdef: c.hasDefault(), Attidentity: identityCodes[c.Serial], Attislocal: true,
				Attcollation: t.Typcollation})
		}
	}
	return list
}

func (s *Snapshot) pgAttrdef(*function.Env) (list []pgAttrdef) {
	for _, r := range s.objects().relations {
		for _, c := range r.columns {
			if c.hasDefault() {
				list = append(list, pgAttrdef{Oid: c.defaultOID, Adrelid: r.oid, Adnum: c.number,
					Adbin: nodeTreeOf(func(pretty bool) string { return c.defaultText(s.printing(), pretty) })})
			}
		}
	}
	return list
}

func indexOption(c schema.IndexColumn) int16 {
	const descending, nullsFirst = 1, 2
	return either[int16](c.Descending, descending, 0) | either[int16](c.Descending != c.NullsMoved, nullsFirst, 0)
}

func (s *Snapshot) pgIndex(*function.Env) []pgIndex {
	return each(s.relationsOf(indexKind), func(r *relation) pgIndex {
		count := int16(len(r.keys))
		return pgIndex{Indexrelid: r.oid, Indrelid: r.owner.oid, Indnatts: count, Indnkeyatts: count,
			Indisunique: r.index.Unique, Indisprimary: r.index.Primary, Indimmediate: true,
			Indisvalid: true, Indisready: true, Indislive: true, Indkey: r.keys,
			Indcollation: each(r.columns, func(c *column) oid { return collationOf(c.Type) }),
			Indclass:     each(r.columns, func(c *column) oid { return operatorClassOf(c.Type) }),
			Indoption:    each(r.index.Columns, indexOption)}
	})
}

func (s *Snapshot) pgConstraint(*function.Env) []pgConstraint {
	return each(s.objects().constraints, func(c *constraint) pgConstraint {
		row := pgConstraint{Oid: c.oid, Conname: c.name, Connamespace: public.oid, Contype: c.kind, Convalidated: true,
			Conrelid: c.table.oid, Confupdtype: ' ', Confdeltype: ' ', Confmatchtype: ' ', Conislocal: true, Conkey: c.keys}
		if c.kind == check {
			row.Conbin = nodeTreeOf(func(pretty bool) string { return c.condition(s.printing(), pretty) })
		} else {
			row.Conindid, row.Connoinherit = c.index.oid, true
		}
		return row
	})
}

// numbered is the type of the column that a sequence numbers.
func (r *relation) numbered() types.Type { return r.owner.columns[r.keys[0]-1].Type }

func (s *Snapshot) pgSequence(*function.Env) []pgSequence {
	return each(s.relationsOf(sequenceKind), func(r *relation) pgSequence {
		_, greatest := r.numbered().Range()
		return pgSequence{Seqrelid: r.oid, Seqtypid: oid(r.numbered().OID()), Seqstart: 1, Seqincrement: 1, Seqmax: greatest, Seqmin: 1, Seqcache: 1}
	})
}

// pgDepend has only what clients use it for: the column that owns each sequence.
func (s *Snapshot) pgDepend(*function.Env) []pgDepend {
	return each(s.relationsOf(sequenceKind), func(r *relation) pgDepend {
		return pgDepend{Classid: pgClassOID, Objid: r.oid, Refclassid: pgClassOID, Refobjid: r.owner.oid, Refobjsubid: int32(r.keys[0]),
			Deptype: either[char](r.owner.columns[r.keys[0]-1].isIdentity(), 'i', 'a')}
	})
}

func (s *Snapshot) pgTables(*function.Env) []pgTables {
	return each(s.relationsOf(tableKind), func(r *relation) pgTables {
		return pgTables{Schemaname: r.in.name, Tablename: r.name, Tableowner: name(s.ownerOf(r).Name), Hasindexes: r.hasIndexes()}
	})
}

func (s *Snapshot) pgViews(*function.Env) []pgViews {
	return each(s.relationsOf(viewKind), func(r *relation) pgViews {
		return pgViews{Schemaname: r.in.name, Viewname: r.name, Viewowner: name(s.ownerOf(r).Name), Definition: s.viewDefinition(r)}
	})
}

func (s *Snapshot) pgIndexes(*function.Env) []pgIndexes {
	return each(s.relationsOf(indexKind), func(r *relation) pgIndexes {
		return pgIndexes{Schemaname: r.in.name, Tablename: r.owner.name, Indexname: r.name, Indexdef: r.indexDefinition(false)}
	})
}
