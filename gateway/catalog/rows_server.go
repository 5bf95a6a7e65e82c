package catalog

import (
	"strconv"
	"time"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/gateway/settings"
)

const (
	heapHandler  regproc = 3
	btreeHandler regproc = 330
)

func (*Snapshot) pgNamespace(*function.Env) []pgNamespace {
	return each(namespaces, func(n namespace) pgNamespace { return pgNamespace{Oid: n.oid, Nspname: n.name, Nspowner: ownerOID} })
}

func (s *Snapshot) pgDatabase(*function.Env) []pgDatabase {
	collate, _ := s.settings.Current().Get("lc_collate")
	ctype, _ := s.settings.Current().Get("lc_ctype")
	return each(s.objects().databases, func(d *database) pgDatabase {
		return pgDatabase{Oid: d.oid, Datname: d.name, Datdba: ownerOID, Encoding: utf8Encoding, Datlocprovider: 'c',
			Datallowconn: true, Datconnlimit: -1, Dattablespace: defaultSpace, Datcollate: collate, Datctype: ctype, Datacl: s.databaseACL(d)}
	})
}

func (*Snapshot) pgAm(*function.Env) []pgAm {
	return []pgAm{
		{Oid: heapOID, Amname: "heap", Amhandler: heapHandler, Amtype: 't'},
		{Oid: btreeOID, Amname: "btree", Amhandler: btreeHandler, Amtype: 'i'},
	}
}

func (*Snapshot) pgLanguage(*function.Env) []pgLanguage {
	return []pgLanguage{{Oid: internalLanguage, Lanname: "internal", Lanowner: ownerOID}}
}

func (*Snapshot) pgCollation(*function.Env) []pgCollation {
	row := func(id oid, called name, provider char, locale string) pgCollation {
		return pgCollation{Oid: id, Collname: called, Collnamespace: pgCatalog.oid, Collowner: ownerOID, Collprovider: provider,
			Collisdeterministic: true, Collencoding: -1, Collcollate: locale, Collctype: locale}
	}
	return []pgCollation{row(defaultCollation, "default", 'd', ""), row(cCollation, "C", 'c', "C"), row(cCollation+1, "POSIX", 'c', "POSIX")}
}

func (*Snapshot) pgTablespace(*function.Env) []pgTablespace {
	return []pgTablespace{{Oid: defaultSpace, Spcname: "pg_default", Spcowner: ownerOID}, {Oid: defaultSpace + 1, Spcname: "pg_global", Spcowner: ownerOID}}
}

func (s *Snapshot) pgSettings(*function.Env) []pgSettings {
	return each(s.settings.Current().All(), func(e settings.Entry) pgSettings {
		initial, fixed := settings.Initial(e.Name)
		row := pgSettings{Name: e.Name, Setting: &e.Value, ShortDesc: e.Description, Context: either(fixed, "internal", "user"),
			Vartype: "string", Source: either(e.Value == initial, "default", "session"), BootVal: initial}
		if _, err := strconv.Atoi(initial); err == nil {
			row.Vartype = "integer"
		} else if initial == "on" || initial == "off" {
			row.Vartype = "bool"
		}
		// A time is shown with its best unit, and listed in milliseconds.
		if e.Name == "statement_timeout" {
			row.Setting, row.Unit = new(strconv.FormatInt(s.settings.Current().StatementTimeout.Milliseconds(), 10)), "ms"
		}
		return row
	})
}

func (*Snapshot) pgTimezoneNames(env *function.Env) []pgTimezoneNames {
	return each(datetime.Zones(), func(z *datetime.Zone) pgTimezoneNames {
		return pgTimezoneNames{Name: z.Name(), Abbrev: z.Abbreviation(env.Now),
			UtcOffset: interval(z.Offset(env.Now) * time.Second.Microseconds()), IsDst: z.IsDaylight(env.Now)}
	})
}
