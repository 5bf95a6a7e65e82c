package catalog

import (
	"fmt"
	"strconv"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

func (f *pgProc) specificName() name { return name(fmt.Sprintf("%s_%d", f.Proname, f.Oid)) }

// standardType gives a type's data_type and udt_name.
func standardType(id oid) (varchar, name) {
	if t, known := types.ByOID(uint32(id)); known {
		return either(t.AsArray().Array, "ARRAY", varchar(t.String())), typeRow(t).Typname
	}
	called := typeNames()[id]
	return varchar(called), name(strings.Trim(called, `"`))
}

func (s *Snapshot) infoRoutines(*function.Env) []infoRoutines {
	yes, no := new(yesOrNo(true)), new(yesOrNo(false))
	return each(functions().all, func(f *pgProc) infoRoutines {
		row := infoRoutines{SpecificCatalog: s.database, SpecificSchema: pgCatalog.name, SpecificName: f.specificName(),
			RoutineCatalog: s.database, RoutineSchema: pgCatalog.name, RoutineName: f.Proname, RoutineType: either[varchar](f.Prokind == 'f', "FUNCTION", ""),
			TypeUdtCatalog: s.database, TypeUdtSchema: pgCatalog.name, DtdIdentifier: "0",
			RoutineBody: "EXTERNAL", RoutineDefinition: varchar(f.Prosrc), ExternalLanguage: "INTERNAL", ParameterStyle: "GENERAL",
			IsDeterministic: either(f.Provolatile == 'i', yes, no), SqlDataAccess: "MODIFIES", IsNullCall: either(f.Proisstrict, yes, no),
			SchemaLevelRoutine: yes, MaxDynamicResultSets: new(int32), SecurityType: "INVOKER", AsLocator: no, IsUdtDependent: no}
		row.DataType, row.TypeUdtName = standardType(f.Prorettype)
		return row
	})
}

func (s *Snapshot) infoParameters(*function.Env) (list []infoParameters) {
	for _, f := range functions().all {
		for i, t := range f.Proargtypes {
			row := infoParameters{SpecificCatalog: s.database, SpecificSchema: pgCatalog.name, SpecificName: f.specificName(),
				OrdinalPosition: int32(i + 1), ParameterMode: "IN", UdtCatalog: s.database, UdtSchema: pgCatalog.name, DtdIdentifier: name(strconv.Itoa(i + 1))}
			if i < len(f.Proargnames) {
				row.ParameterName = name(f.Proargnames[i])
			}
			row.DataType, row.UdtName = standardType(t)
			list = append(list, row)
		}
	}
	return list
}
