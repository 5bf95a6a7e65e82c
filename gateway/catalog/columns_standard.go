package catalog

// The columns of information_schema's views.

type infoSchemata struct {
	CatalogName, SchemaName, SchemaOwner, DefaultCharacterSetCatalog, DefaultCharacterSetSchema name
	DefaultCharacterSetName                                                                     name
	SqlPath                                                                                     varchar
}

type infoTables struct {
	TableCatalog, TableSchema, TableName                               name
	TableType                                                          varchar
	SelfReferencingColumnName                                          name
	ReferenceGeneration                                                varchar
	UserDefinedTypeCatalog, UserDefinedTypeSchema, UserDefinedTypeName name
	IsInsertableInto, IsTyped                                          yesOrNo
	CommitAction                                                       varchar
}

type infoColumns struct {
	TableCatalog, TableSchema, TableName, ColumnName                                             name
	OrdinalPosition                                                                              int32
	ColumnDefault                                                                                varchar
	IsNullable                                                                                   yesOrNo
	DataType                                                                                     varchar
	CharacterMaximumLength, CharacterOctetLength, NumericPrecision, NumericPrecisionRadix        *int32
	NumericScale, DatetimePrecision                                                              *int32
	IntervalType                                                                                 varchar
	IntervalPrecision                                                                            *int32
	CharacterSetCatalog, CharacterSetSchema, CharacterSetName, CollationCatalog, CollationSchema name
	CollationName, DomainCatalog, DomainSchema, DomainName, UdtCatalog, UdtSchema, UdtName       name
	ScopeCatalog, ScopeSchema, ScopeName                                                         name
	MaximumCardinality                                                                           *int32
	DtdIdentifier                                                                                name
	IsSelfReferencing, IsIdentity                                                                yesOrNo
	IdentityGeneration, IdentityStart, IdentityIncrement, IdentityMaximum, IdentityMinimum       varchar
	IdentityCycle                                                                                yesOrNo
	IsGenerated, GenerationExpression                                                            varchar
	IsUpdatable                                                                                  yesOrNo
}

type infoViews struct {
	TableCatalog, TableSchema, TableName                                                           name
	ViewDefinition, CheckOption                                                                    varchar
	IsUpdatable, IsInsertableInto, IsTriggerUpdatable, IsTriggerDeletable, IsTriggerInsertableInto yesOrNo
}

type infoTableConstraints struct {
	ConstraintCatalog, ConstraintSchema, ConstraintName, TableCatalog, TableSchema, TableName name
	ConstraintType                                                                            varchar
	IsDeferrable, InitiallyDeferred, Enforced                                                 yesOrNo
	NullsDistinct                                                                             *yesOrNo
}

type infoKeyColumnUsage struct {
	ConstraintCatalog, ConstraintSchema, ConstraintName, TableCatalog, TableSchema, TableName name
	ColumnName                                                                                name
	OrdinalPosition                                                                           int32
	PositionInUniqueConstraint                                                                *int32
}

type infoConstraintColumnUsage struct {
	TableCatalog, TableSchema, TableName, ColumnName, ConstraintCatalog, ConstraintSchema name
	ConstraintName                                                                        name
}

type infoCheckConstraints struct {
	ConstraintCatalog, ConstraintSchema, ConstraintName name
	CheckClause                                         varchar
}

type infoCharacterSets struct {
	CharacterSetCatalog, CharacterSetSchema, CharacterSetName, CharacterRepertoire, FormOfUse name
	DefaultCollateCatalog, DefaultCollateSchema, DefaultCollateName                           name
}

type infoSequences struct {
	SequenceCatalog, SequenceSchema, SequenceName         name
	DataType                                              varchar
	NumericPrecision, NumericPrecisionRadix, NumericScale *int32
	StartValue, MinimumValue, MaximumValue, Increment     varchar
	CycleOption                                           yesOrNo
}

type infoTablePrivileges struct {
	Grantor, Grantee, TableCatalog, TableSchema, TableName name
	PrivilegeType                                          varchar
	IsGrantable, WithHierarchy                             yesOrNo
}

type infoColumnPrivileges struct {
	Grantor, Grantee, TableCatalog, TableSchema, TableName, ColumnName name
	PrivilegeType                                                      varchar
	IsGrantable                                                        yesOrNo
}
