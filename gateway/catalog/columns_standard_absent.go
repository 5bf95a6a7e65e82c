package catalog

// The columns of information_schema's views of what Tributary does not have.

type infoReferentialConstraints struct {
	ConstraintCatalog, ConstraintSchema, ConstraintName, UniqueConstraintCatalog, UniqueConstraintSchema name
	UniqueConstraintName                                                                                 name
	MatchOption, UpdateRule, DeleteRule                                                                  varchar
}

type infoTriggers struct {
	TriggerCatalog, TriggerSchema, TriggerName                                                     name
	EventManipulation                                                                              varchar
	EventObjectCatalog, EventObjectSchema, EventObjectTable                                        name
	ActionOrder                                                                                    int32
	ActionCondition, ActionStatement, ActionOrientation, ActionTiming                              varchar
	ActionReferenceOldTable, ActionReferenceNewTable, ActionReferenceOldRow, ActionReferenceNewRow name
	Created                                                                                        *timeStamp
}

type infoDomains struct {
	DomainCatalog, DomainSchema, DomainName                                                      name
	DataType                                                                                     varchar
	CharacterMaximumLength, CharacterOctetLength                                                 int32
	CharacterSetCatalog, CharacterSetSchema, CharacterSetName, CollationCatalog, CollationSchema name
	CollationName                                                                                name
	NumericPrecision, NumericPrecisionRadix, NumericScale, DatetimePrecision                     int32
	IntervalType                                                                                 varchar
	IntervalPrecision                                                                            int32
	DomainDefault                                                                                varchar
	UdtCatalog, UdtSchema, UdtName, ScopeCatalog, ScopeSchema, ScopeName                         name
	MaximumCardinality                                                                           int32
	DtdIdentifier                                                                                name
}
