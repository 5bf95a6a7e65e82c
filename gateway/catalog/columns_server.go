package catalog

// The columns of the catalogs that describe types, functions and the server.

type pgType struct {
	Oid                                                                       oid
	Typname                                                                   name
	Typnamespace, Typowner                                                    oid
	Typlen                                                                    int16
	Typbyval                                                                  bool
	Typtype, Typcategory                                                      char
	Typispreferred, Typisdefined                                              bool
	Typdelim                                                                  char
	Typrelid                                                                  oid
	Typsubscript                                                              regproc
	Typelem, Typarray                                                         oid
	Typinput, Typoutput, Typreceive, Typsend, Typmodin, Typmodout, Typanalyze regproc
	Typalign, Typstorage                                                      char
	Typnotnull                                                                bool
	Typbasetype                                                               oid
	Typtypmod, Typndims                                                       int32
	Typcollation                                                              oid
	Typdefaultbin                                                             nodeTree
	Typdefault                                                                string
	Typacl                                                                    []aclitem
}

type pgProc struct {
	Oid                                             oid
	Proname                                         name
	Pronamespace, Proowner, Prolang                 oid
	Procost, Prorows                                float32
	Provariadic                                     oid
	Prosupport                                      regproc
	Prokind                                         char
	Prosecdef, Proleakproof, Proisstrict, Proretset bool
	Provolatile, Proparallel                        char
	Pronargs, Pronargdefaults                       int16
	Prorettype                                      oid
	Proargtypes                                     oidvector
	Proallargtypes                                  []oid
	Proargmodes                                     []char
	Proargnames                                     []string
	Proargdefaults                                  nodeTree
	Protrftypes                                     []oid
	Prosrc, Probin                                  string
	Prosqlbody                                      nodeTree
	Proconfig                                       []string
	Proacl                                          []aclitem
}

type pgLanguage struct {
	Oid                                    oid
	Lanname                                name
	Lanowner                               oid
	Lanispl, Lanpltrusted                  bool
	Lanplcallfoid, Laninline, Lanvalidator oid
	Lanacl                                 []aclitem
}

type pgNamespace struct {
	Oid      oid
	Nspname  name
	Nspowner oid
	Nspacl   []aclitem
}

type pgDatabase struct {
	Oid                                                oid
	Datname                                            name
	Datdba                                             oid
	Encoding                                           int32
	Datlocprovider                                     char
	Datistemplate, Datallowconn                        bool
	Datconnlimit                                       int32
	Datfrozenxid, Datminmxid                           xid
	Dattablespace                                      oid
	Datcollate, Datctype, Daticulocale, Datcollversion string
	Datacl                                             []aclitem
}

type pgRoles struct {
	Rolname                                                                       name
	Rolsuper, Rolinherit, Rolcreaterole, Rolcreatedb, Rolcanlogin, Rolreplication bool
	Rolconnlimit                                                                  int32
	Rolpassword                                                                   string
	Rolvaliduntil                                                                 *timestamptz
	Rolbypassrls                                                                  bool
	Rolconfig                                                                     []string
	Oid                                                                           oid
}

type pgUser struct {
	Usename                                      name
	Usesysid                                     oid
	Usecreatedb, Usesuper, Userepl, Usebypassrls bool
	Passwd                                       string
	Valuntil                                     *timestamptz
	Useconfig                                    []string
}

type pgAm struct {
	Oid       oid
	Amname    name
	Amhandler regproc
	Amtype    char
}

type pgOpclass struct {
	Oid, Opcmethod                               oid
	Opcname                                      name
	Opcnamespace, Opcowner, Opcfamily, Opcintype oid
	Opcdefault                                   bool
	Opckeytype                                   oid
}

type pgCollation struct {
	Oid                                                oid
	Collname                                           name
	Collnamespace, Collowner                           oid
	Collprovider                                       char
	Collisdeterministic                                bool
	Collencoding                                       int32
	Collcollate, Collctype, Colliculocale, Collversion string
}

type pgTablespace struct {
	Oid        oid
	Spcname    name
	Spcowner   oid
	Spcacl     []aclitem
	Spcoptions []string
}

type pgSettings struct {
	Name                                                                           string
	Setting                                                                        *string
	Unit, Category, ShortDesc, ExtraDesc, Context, Vartype, Source, MinVal, MaxVal string
	Enumvals                                                                       []string
	BootVal, ResetVal, Sourcefile                                                  string
	Sourceline                                                                     *int32
	PendingRestart                                                                 bool
}

type pgTimezoneNames struct {
	Name, Abbrev string
	UtcOffset    interval
	IsDst        bool
}
