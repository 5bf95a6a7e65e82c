package catalog

// The columns of the catalogs of what Tributary does not have, which clients join all the same.

type pgDescription struct {
	Objoid, Classoid oid
	Objsubid         int32
	Description      string
}

type pgShdescription struct {
	Objoid, Classoid oid
	Description      string
}

type pgInherits struct {
	Inhrelid, Inhparent oid
	Inhseqno            int32
	Inhdetachpending    bool
}

type pgPartitionedTable struct {
	Partrelid                oid
	Partstrat                char
	Partnatts                int16
	Partdefid                oid
	Partattrs                int2vector
	Partclass, Partcollation oidvector
	Partexprs                nodeTree
}

type pgPolicy struct {
	Oid                   oid
	Polname               name
	Polrelid              oid
	Polcmd                char
	Polpermissive         bool
	Polroles              []oid
	Polqual, Polwithcheck nodeTree
}

type pgPolicies struct {
	Schemaname, Tablename, Policyname name
	Permissive                        string
	Roles                             []name
	Cmd, Qual, WithCheck              string
}

type pgTrigger struct {
	Oid, Tgrelid, Tgparentid                   oid
	Tgname                                     name
	Tgfoid                                     oid
	Tgtype                                     int16
	Tgenabled                                  char
	Tgisinternal                               bool
	Tgconstrrelid, Tgconstrindid, Tgconstraint oid
	Tgdeferrable, Tginitdeferred               bool
	Tgnargs                                    int16
	Tgattr                                     int2vector
	Tgargs                                     bytea
	Tgqual                                     nodeTree
	Tgoldtable, Tgnewtable                     name
}

type pgEventTrigger struct {
	Oid               oid
	Evtname, Evtevent name
	Evtowner, Evtfoid oid
	Evtenabled        char
	Evttags           []string
}

type pgRewrite struct {
	Oid               oid
	Rulename          name
	EvClass           oid
	EvType, EvEnabled char
	IsInstead         bool
	EvQual, EvAction  nodeTree
}

type pgRules struct {
	Schemaname, Tablename, Rulename name
	Definition                      string
}

type pgExtension struct {
	Oid                    oid
	Extname                name
	Extowner, Extnamespace oid
	Extrelocatable         bool
	Extversion             string
	Extconfig              []oid
	Extcondition           []string
}

type pgAvailableExtensions struct {
	Name                                      name
	DefaultVersion, InstalledVersion, Comment string
}

type pgEnum struct {
	Oid, Enumtypid oid
	Enumsortorder  float32
	Enumlabel      name
}

type pgRange struct {
	Rngtypid, Rngsubtype, Rngmultitypid, Rngcollation, Rngsubopc oid
	Rngcanonical, Rngsubdiff                                     regproc
}

type pgMatviews struct {
	Schemaname, Matviewname, Matviewowner, Tablespace name
	Hasindexes, Ispopulated                           bool
	Definition                                        string
}

type pgPublication struct {
	Oid                                                                    oid
	Pubname                                                                name
	Pubowner                                                               oid
	Puballtables, Pubinsert, Pubupdate, Pubdelete, Pubtruncate, Pubviaroot bool
}

type pgPublicationRel struct {
	Oid, Prpubid, Prrelid oid
	Prqual                nodeTree
	Prattrs               int2vector
}

type pgPublicationNamespace struct {
	Oid, Pnpubid, Pnnspid oid
}

type pgPublicationTables struct {
	Pubname, Schemaname, Tablename name
	Attnames                       []name
	Rowfilter                      string
}

type pgStatisticExt struct {
	Oid, Stxrelid          oid
	Stxname                name
	Stxnamespace, Stxowner oid
	Stxstattarget          int32
	Stxkeys                int2vector
	Stxkind                []char
	Stxexprs               nodeTree
}

type pgStats struct {
	Schemaname, Tablename, Attname          name
	Inherited                               bool
	NullFrac                                float32
	AvgWidth                                int32
	NDistinct                               float32
	MostCommonVals                          anyarray
	MostCommonFreqs                         []float32
	HistogramBounds                         anyarray
	Correlation                             float32
	MostCommonElems                         anyarray
	MostCommonElemFreqs, ElemCountHistogram []float32
}

type pgStatUserTables struct {
	Relid                                                                            oid
	Schemaname, Relname                                                              name
	SeqScan, SeqTupRead, IdxScan, IdxTupFetch, NTupIns, NTupUpd, NTupDel, NTupHotUpd int64
	NLiveTup, NDeadTup, NModSinceAnalyze, NInsSinceVacuum                            int64
	LastVacuum, LastAutovacuum, LastAnalyze, LastAutoanalyze                         *timestamptz
	VacuumCount, AutovacuumCount, AnalyzeCount, AutoanalyzeCount                     int64
}

type pgForeignTable struct {
	Ftrelid, Ftserver oid
	Ftoptions         []string
}

type pgForeignServer struct {
	Oid                 oid
	Srvname             name
	Srvowner, Srvfdw    oid
	Srvtype, Srvversion string
	Srvacl              []aclitem
	Srvoptions          []string
}

type pgForeignDataWrapper struct {
	Oid                                oid
	Fdwname                            name
	Fdwowner, Fdwhandler, Fdwvalidator oid
	Fdwacl                             []aclitem
	Fdwoptions                         []string
}

type pgAuthMembers struct {
	Roleid, Member, Grantor oid
	AdminOption             bool
}

type pgDbRoleSetting struct {
	Setdatabase, Setrole oid
	Setconfig            []string
}

type pgDefaultAcl struct {
	Oid, Defaclrole, Defaclnamespace oid
	Defaclobjtype                    char
	Defaclacl                        []aclitem
}

type pgShdepend struct {
	Dbid, Classid, Objid oid
	Objsubid             int32
	Refclassid, Refobjid oid
	Deptype              char
}

type pgSeclabel struct {
	Objoid, Classoid oid
	Objsubid         int32
	Provider, Label  string
}

type pgUserMappings struct {
	Umid, Srvid oid
	Srvname     name
	Umuser      oid
	Usename     name
	Umoptions   []string
}

type pgLargeobjectMetadata struct {
	Oid, Lomowner oid
	Lomacl        []aclitem
}
