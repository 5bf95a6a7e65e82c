package text

import (
	"crypto/rand"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// codeEntries go between numbers and the characters or bytes that they stand for.
func codeEntries() []*function.Function {
	return []*function.Function{
		withForms(measure("ascii", types.Text, firstCodePoint), "ascii($1)", ""),
		fallible("chr", function.Of(types.Int4), types.Text, chr),
		toHex(types.Int4, 1<<32-1), toHex(types.Int8, 1<<64-1),
		{Name: "get_byte", Args: function.Of(types.Bytea, types.Int4), Result: types.Int4, Eval: getByte},
		fallible("set_byte", function.Of(types.Bytea, types.Int4, types.Int4), types.Bytea, setByte),
	}
}

// charsetEntries have no forms: a store knows more encodings, and a random value is drawn here.
func charsetEntries() []*function.Function {
	uuid := safe("gen_random_uuid", nil, types.UUID, randomUUID)
	uuid.Volatility = function.Volatile
	return []*function.Function{
		fallible("convert_to", function.Of(types.Text, types.Name), types.Bytea, convert),
		fallible("convert_from", function.Of(types.Bytea, types.Name), types.Text, convert),
		uuid,
	}
}

func firstCodePoint(s string) int64 {
	if s == "" {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(s)
	return int64(r)
}

func chr(a []types.Value) (string, error) {
	r := rune(a[0].Int())
	switch {
	case r < 0:
		return "", invalidParameter("character number must be positive")
	case r == 0:
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "null character not permitted")
	case r > unicode.MaxRune:
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "requested character too large for encoding: %d", r)
	case !utf8.ValidRune(r):
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", r)
	}
	return string(r), nil
}

func toHex(t types.Type, mask uint64) *function.Function {
	return safe("to_hex", function.Of(t), types.Text, func(a []types.Value) types.Value {
		return types.NewStr(strconv.FormatUint(uint64(a[0].Int())&mask, 16))
	})
}

func checkIndex(i int64, count int) error {
	if i < 0 || i >= int64(count) {
		return pgerr.New(pgerr.ArraySubscriptError, "index %d out of valid range, 0..%d", i, count-1)
	}
	return nil
}

func getByte(_ *function.Call, a []types.Value) (types.Value, error) {
	data, i := a[0].Str(), a[1].Int()
	if err := checkIndex(i, len(data)); err != nil {
		return types.Null, err
	}
	return types.NewInt(int64(data[i])), nil
}

func setByte(a []types.Value) (string, error) {
	data, i := a[0].Str(), a[1].Int()
	if err := checkIndex(i, len(data)); err != nil {
		return "", err
	}
	return data[:i] + string([]byte{byte(a[2].Int())}) + data[i+1:], nil
}

// convert only checks its bytes, as the one encoding is also that of text.
func convert(a []types.Value) (string, error) {
	name := strings.Join(strings.FieldsFunc(lowerASCII(a[1].Str()), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "")
	if name != "utf8" && name != "unicode" {
		return "", pgerr.Unsupported(`encoding "%s"`, a[1].Str()).WithHint("The only encoding is UTF8.")
	}
	return a[0].Str(), types.CheckEncoding(a[0].Str())
}

func randomUUID([]types.Value) types.Value {
	const version4, variant = 0x40, 0x80
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	id[6], id[8] = id[6]&0x0F|version4, id[8]&0x3F|variant
	return types.NewStr(string(id[:]))
}
