package text

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

// encodeEntries spell bytes as text, read them back, and digest them.
func encodeEntries() []*function.Function {
	md5InHex := func(s string) string { return hex.EncodeToString(digest(md5.New(), s)) }
	sha := func(name string, start func() hash.Hash) *function.Function {
		return mapping(name, types.Bytea, types.Bytea, func(s string) string { return string(digest(start(), s)) })
	}
	return []*function.Function{
		fallible("encode", function.Of(types.Bytea, types.Text), types.Text, encode),
		fallible("decode", twoTexts, types.Bytea, decode),
		withForms(mapping("md5", types.Text, types.Text, md5InHex), "md5($1)", ""),
		withForms(mapping("md5", types.Bytea, types.Text, md5InHex), "md5($1)", ""),
		sha("sha224", sha256.New224), sha("sha256", sha256.New), sha("sha384", sha512.New384), sha("sha512", sha512.New),
	}
}

func digest(h hash.Hash, s string) []byte {
	h.Write([]byte(s))
	return h.Sum(nil)
}

func encode(a []types.Value) (string, error) {
	// Every encoding about doubles the data at worst, but for escapes, which quadruple it.
	if err := checkLength(2 * octets.count(a[0].Str())); err != nil {
		return "", err
	}
	switch data := []byte(a[0].Str()); lowerASCII(a[1].Str()) {
	case "hex":
		return hex.EncodeToString(data), nil
	case "base64":
		return encodeBase64(data), nil
	case "escape":
		return encodeEscapes(data), nil
	}
	return "", unknownEncoding(a[1])
}

func encodeBase64(data []byte) string {
	const bytesInLine = 57
	var out []byte
	for line := range slices.Chunk(data, bytesInLine) {
		if out = base64.StdEncoding.AppendEncode(out, line); len(line) == bytesInLine {
			out = append(out, '\n')
		}
	}
	return string(out)
}

func encodeEscapes(data []byte) string {
	var out []byte
	for _, c := range data {
		switch {
		case c == 0 || c >= utf8.RuneSelf:
			out = fmt.Appendf(out, `\%03o`, c)
		case c == '\\':
			out = append(out, c, c)
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

func decode(a []types.Value) (string, error) {
	switch s := a[0].Str(); lowerASCII(a[1].Str()) {
	case "hex":
		return types.DecodeHex(s)
	case "base64":
		return decodeBase64(s)
	case "escape":
		return types.DecodeEscapes(s)
	}
	return "", unknownEncoding(a[1])
}

// decodeBase64 is as lax as PostgreSQL, where data may follow the padding, which then shortens every group.
func decodeBase64(s string) (string, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var out []byte
	group, symbols, kept := 0, 0, 3
	for _, r := range s {
		bits := strings.IndexRune(alphabet, r)
		switch {
		case strings.ContainsRune(" \t\n\r", r):
			continue
		case r == '=' && kept == 3 && symbols < 2:
			return "", invalidParameter(`unexpected "=" while decoding base64 sequence`)
		case r == '=' && kept == 3:
			kept = symbols - 1
		case r != '=' && bits < 0:
			return "", invalidParameter(`invalid symbol "%c" found while decoding base64 sequence`, r)
		}
		group = group<<6 | max(bits, 0)
		if symbols++; symbols == 4 {
			out = append(out, []byte{byte(group >> 16), byte(group >> 8), byte(group)}[:kept]...)
			group, symbols = 0, 0
		}
	}
	if symbols != 0 {
		return "", invalidParameter("invalid base64 end sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return string(out), nil
}

func unknownEncoding(name types.Value) error {
	return invalidParameter(`unrecognized encoding: "%s"`, name.Str())
}
