package catalog

// The columns of the catalogs that describe relations.

type pgClass struct {
	Oid                                                                              oid
	Relname                                                                          name
	Relnamespace, Reltype, Reloftype, Relowner, Relam, Relfilenode, Reltablespace    oid
	Relpages                                                                         int32
	Reltuples                                                                        float32
	Relallvisible                                                                    int32
	Reltoastrelid                                                                    oid
	Relhasindex, Relisshared                                                         bool
	Relpersistence, Relkind                                                          char
	Relnatts, Relchecks                                                              int16
	Relhasrules, Relhastriggers, Relhassubclass, Relrowsecurity, Relforcerowsecurity bool
	Relispopulated                                                                   bool
	Relreplident                                                                     char
	Relispartition                                                                   bool
	Relrewrite                                                                       oid
	Relfrozenxid, Relminmxid                                                         xid
	Relacl                                                                           []aclitem
	Reloptions                                                                       []string
	Relpartbound                                                                     nodeTree
}

type pgAttribute struct {
	Attrelid                             oid
	Attname                              name
	Atttypid                             oid
	Attstattarget                        int32
	Attlen, Attnum                       int16
	Attndims, Attcacheoff, Atttypmod     int32
	Attbyval                             bool
	Attalign, Attstorage, Attcompression char
	Attnotnull, Atthasdef, Atthasmissing bool
	Attidentity, Attgenerated            char
	Attisdropped, Attislocal             bool
	Attinhcount                          int32
	Attcollation                         oid
	Attacl                               []aclitem
	Attoptions, Attfdwoptions            []string
	Attmissingval                        anyarray
}

type pgAttrdef struct {
	Oid, Adrelid oid
	Adnum        int16
	Adbin        nodeTree
}

type pgIndex struct {
	Indexrelid, Indrelid                                                                         oid
	Indnatts, Indnkeyatts                                                                        int16
	Indisunique, Indnullsnotdistinct, Indisprimary, Indisexclusion, Indimmediate, Indisclustered bool
	Indisvalid, Indcheckxmin, Indisready, Indislive, Indisreplident                              bool
	Indkey                                                                                       int2vector
	Indcollation, Indclass                                                                       oidvector
	Indoption                                                                                    int2vector
	Indexprs, Indpred                                                                            nodeTree
}

type pgConstraint struct {
	Oid                                                  oid
	Conname                                              name
	Connamespace                                         oid
	Contype                                              char
	Condeferrable, Condeferred, Convalidated             bool
	Conrelid, Contypid, Conindid, Conparentid, Confrelid oid
	Confupdtype, Confdeltype, Confmatchtype              char
	Conislocal                                           bool
	Coninhcount                                          int32
	Connoinherit                                         bool
	Conkey, Confkey                                      []int16
	Conpfeqop, Conppeqop, Conffeqop                      []oid
	Confdelsetcols                                       []int16
	Conexclop                                            []oid
	Conbin                                               nodeTree
}

type pgSequence struct {
	Seqrelid, Seqtypid                               oid
	Seqstart, Seqincrement, Seqmax, Seqmin, Seqcache int64
	Seqcycle                                         bool
}

type pgDepend struct {
	Classid, Objid       oid
	Objsubid             int32
	Refclassid, Refobjid oid
	Refobjsubid          int32
	Deptype              char
}

type pgTables struct {
	Schemaname, Tablename, Tableowner, Tablespace  name
	Hasindexes, Hasrules, Hastriggers, Rowsecurity bool
}

type pgViews struct {
	Schemaname, Viewname, Viewowner name
	Definition                      string
}

type pgIndexes struct {
	Schemaname, Tablename, Indexname, Tablespace name
	Indexdef                                     string
}
