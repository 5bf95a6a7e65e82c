package catalog

// The columns of information_schema's views of functions.

type infoRoutines struct {
	SpecificCatalog, SpecificSchema, SpecificName, RoutineCatalog, RoutineSchema, RoutineName    name
	RoutineType                                                                                  varchar
	ModuleCatalog, ModuleSchema, ModuleName, UdtCatalog, UdtSchema, UdtName                      name
	DataType                                                                                     varchar
	CharacterMaximumLength, CharacterOctetLength                                                 *int32
	CharacterSetCatalog, CharacterSetSchema, CharacterSetName, CollationCatalog, CollationSchema name
	CollationName                                                                                name
	NumericPrecision, NumericPrecisionRadix, NumericScale, DatetimePrecision                     *int32
	IntervalType                                                                                 varchar
	IntervalPrecision                                                                            *int32
	TypeUdtCatalog, TypeUdtSchema, TypeUdtName, ScopeCatalog, ScopeSchema, ScopeName             name
	MaximumCardinality                                                                           *int32
	DtdIdentifier                                                                                name
	RoutineBody, RoutineDefinition, ExternalName, ExternalLanguage, ParameterStyle               varchar
	IsDeterministic                                                                              *yesOrNo
	SqlDataAccess                                                                                varchar
	IsNullCall                                                                                   *yesOrNo
	SqlPath                                                                                      varchar
	SchemaLevelRoutine                                                                           *yesOrNo
	MaxDynamicResultSets                                                                         *int32
	IsUserDefinedCast, IsImplicitlyInvocable                                                     *yesOrNo
	SecurityType                                                                                 varchar
	ToSqlSpecificCatalog, ToSqlSpecificSchema, ToSqlSpecificName                                 name
	AsLocator                                                                                    *yesOrNo
	Created, LastAltered                                                                         *timeStamp
	NewSavepointLevel, IsUdtDependent                                                            *yesOrNo
	ResultCastFromDataType                                                                       varchar
	ResultCastAsLocator                                                                          *yesOrNo
	ResultCastCharMaxLength, ResultCastCharOctetLength                                           *int32
	ResultCastCharSetCatalog, ResultCastCharSetSchema, ResultCastCharSetName                     name
	ResultCastCollationCatalog, ResultCastCollationSchema, ResultCastCollationName               name
	ResultCastNumericPrecision, ResultCastNumericPrecisionRadix, ResultCastNumericScale          *int32
	ResultCastDatetimePrecision                                                                  *int32
	ResultCastIntervalType                                                                       varchar
	ResultCastIntervalPrecision                                                                  *int32
	ResultCastTypeUdtCatalog, ResultCastTypeUdtSchema, ResultCastTypeUdtName                     name
	ResultCastScopeCatalog, ResultCastScopeSchema, ResultCastScopeName                           name
	ResultCastMaximumCardinality                                                                 *int32
	ResultCastDtdIdentifier                                                                      name
}

type infoParameters struct {
	SpecificCatalog, SpecificSchema, SpecificName                                                name
	OrdinalPosition                                                                              int32
	ParameterMode                                                                                varchar
	IsResult, AsLocator                                                                          yesOrNo
	ParameterName                                                                                name
	DataType                                                                                     varchar
	CharacterMaximumLength, CharacterOctetLength                                                 *int32
	CharacterSetCatalog, CharacterSetSchema, CharacterSetName, CollationCatalog, CollationSchema name
	CollationName                                                                                name
	NumericPrecision, NumericPrecisionRadix, NumericScale, DatetimePrecision                     *int32
	IntervalType                                                                                 varchar
	IntervalPrecision                                                                            *int32
	UdtCatalog, UdtSchema, UdtName, ScopeCatalog, ScopeSchema, ScopeName                         name
	MaximumCardinality                                                                           *int32
	DtdIdentifier                                                                                name
	ParameterDefault                                                                             varchar
}
