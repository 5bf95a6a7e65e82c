package types

import (
	"encoding/hex"
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
)

// Reader reads the text of one type. The value may share the text's memory.
type Reader = func(text string, c Context) (Value, error)

// Parse reads a value's text, and applies t's modifiers as an assignment does.
func Parse(t Type, text string, c Context) (Value, error) { return Parser(t)(text, c) }

// Parser is Parse for one type.
func Parser(t Type) Reader {
	if t.Array {
		return arrayParser(Parser(t.Element()))
	}
	parse, fit := bareParser(t), fitter(t, false)
	// A type with a grammar accepts ASCII only, so its encoding matters only to tell which error it is.
	free := t.IsString() || t.Is(KindUnknown, KindChar, KindBytea, KindJSON, KindJSONB, KindVoid) || t.IsObjectID()
	return func(text string, c Context) (Value, error) {
		if free {
			if err := CheckEncoding(text); err != nil {
				return Null, err
			}
		}
		v, err := parse(text, c)
		if err != nil {
			if bad := CheckEncoding(text); bad != nil {
				err = bad
			}
			return Null, err
		}
		if fit != nil {
			return fit(v, c)
		}
		return v, nil
	}
}

func bareParser(t Type) Reader {
	switch t.Kind {
	case KindBool:
		return parseBool
	case KindInt2, KindInt4, KindInt8:
		return integerParser(t)
	case KindFloat4:
		return parseFloat4
	case KindFloat8:
		return parseFloat8
	case KindNumeric:
		return parseNumeric
	case KindText, KindVarchar, KindBpchar, KindUnknown:
		return func(text string, _ Context) (Value, error) { return NewStr(text), nil }
	case KindName:
		return func(text string, _ Context) (Value, error) { return NewStr(clipName(text)), nil }
	case KindChar:
		return parseChar
	case KindBytea:
		return parseBytea
	case KindUUID:
		return parseUUID
	case KindJSON:
		return func(text string, _ Context) (Value, error) { return NewStr(text), jsonb.Validate(text) }
	case KindJSONB:
		return parseJSONB
	case KindDate, KindTime, KindTimestamp, KindTimestamptz, KindInterval:
		return temporalParser(t)
	case KindInt2Vector, KindOIDVector:
		return vectorParser(t)
	case KindXID:
		return parseXID
	case KindOID:
		return parseOID
	case KindRegclass, KindRegtype, KindRegproc, KindRegnamespace, KindRegrole:
		return objectParser(t.Kind)
	case KindVoid:
		return func(string, Context) (Value, error) { return NewStr(""), nil }
	}
	return func(string, Context) (Value, error) { return Null, noInput(t) }
}

func noInput(t Type) error {
	if t.Kind == KindRecord {
		return pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
	}
	return pgerr.New(pgerr.FeatureNotSupported, "cannot accept a value of type %s", t)
}

func invalidSyntax(t Type, text string) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, t.Bare(), text)
}

func parseBool(text string, _ Context) (Value, error) {
	switch word := strings.ToLower(trimBlanks(text)); {
	case word == "":
	case word == "1", word == "on", strings.HasPrefix("true", word), strings.HasPrefix("yes", word):
		return NewBool(true), nil
	case word == "0", word == "of", word == "off", strings.HasPrefix("false", word), strings.HasPrefix("no", word):
		return NewBool(false), nil
	}
	return Null, invalidSyntax(Bool, text)
}

// parseXID takes plain decimals only. PostgreSQL reads any text as some number.
func parseXID(text string, _ Context) (Value, error) {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil || strconv.FormatUint(n, 10) != text {
		return Null, pgerr.Unsupported("an xid that is no plain number")
	}
	return NewInt(int64(n)), nil
}

func parseJSONB(text string, _ Context) (Value, error) {
	doc, err := jsonb.Normalize(text)
	return NewStr(doc), err
}

func objectParser(kind Kind) Reader {
	return func(text string, c Context) (Value, error) {
		switch {
		case text == "-":
			return NewInt(0), nil
		case text != "" && strings.Trim(text, "0123456789") == "":
			return parseOID(text, c)
		}
		return objectNamed(kind, text, c)
	}
}

func objectNamed(kind Kind, name string, c Context) (Value, error) {
	if c.Names == nil {
		return Null, pgerr.Unsupported("reading a %s name here", kind)
	}
	oid, err := c.Names.ObjectID(kind, name)
	return NewInt(int64(oid)), err
}

func appendObject(dst []byte, kind Kind, oid uint32, c Context) []byte {
	if oid == 0 {
		return append(dst, '-')
	}
	if c.Names != nil {
		if name, ok := c.Names.ObjectName(kind, oid); ok {
			return append(dst, name...)
		}
	}
	if t, ok := ByOID(oid); ok && kind == KindRegtype {
		return append(dst, t.String()...)
	}
	return strconv.AppendUint(dst, uint64(oid), 10)
}

// AppendText writes a value that is not NULL as PostgreSQL prints it. A record's type must list its fields.
func AppendText(dst []byte, t Type, v Value, c Context) []byte {
	if t.Array {
		return appendArray(dst, t.Element(), v, c)
	}
	switch t.Kind {
	case KindBool:
		return append(dst, "ft"[v.n])
	case KindInt2Vector, KindOIDVector:
		return appendVector(dst, v)
	case KindInt2, KindInt4, KindInt8, KindOID, KindXID:
		return strconv.AppendInt(dst, v.n, 10)
	case KindFloat4:
		return appendFloat(dst, v.Float(), 32)
	case KindFloat8:
		return appendFloat(dst, v.Float(), 64)
	case KindNumeric:
		return v.Numeric().Append(dst)
	case KindChar:
		return appendChar(dst, v)
	case KindBytea:
		return hex.AppendEncode(append(dst, `\x`...), []byte(v.s))
	case KindUUID:
		return appendUUID(dst, v.s)
	case KindDate:
		return datetime.AppendDate(dst, v.n)
	case KindTime:
		return datetime.AppendTime(dst, v.n)
	case KindTimestamp:
		return datetime.AppendTimestamp(dst, v.n)
	case KindTimestamptz:
		return datetime.AppendTimestamptz(dst, v.n, c.zone())
	case KindInterval:
		return datetime.AppendInterval(dst, v.Interval())
	case KindRecord:
		return appendRecord(dst, t.Fields, v, c)
	case KindRegclass, KindRegtype, KindRegproc, KindRegnamespace, KindRegrole:
		return appendObject(dst, t.Kind, uint32(v.n), c)
	}
	return append(dst, v.s...)
}

// Format is AppendText as a string.
func Format(t Type, v Value, c Context) string {
	if t.IsString() || t.Is(KindJSON, KindJSONB, KindUnknown) {
		return v.s
	}
	return string(AppendText(make([]byte, 0, 32), t, v, c))
}
