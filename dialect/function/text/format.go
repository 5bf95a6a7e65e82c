package text

import (
	"math"
	"strconv"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func formatEntries() []*function.Function {
	entries := []*function.Function{
		{Name: "format", Args: function.Of(types.Text), Result: types.Text, Eval: format},
		{Name: "format", Args: function.Of(types.Text, types.Any), Variadic: true, NullIsEmpty: true, Result: types.Text, SeesNull: true, Eval: format},
		mapping("quote_ident", types.Text, types.Text, identifier.Quote),
	}
	for _, t := range []types.Type{types.Text, types.AnyElement} {
		entries = append(entries,
			&function.Function{Name: "quote_literal", Args: function.Of(t), Result: types.Text, Safe: true, Eval: quoteNullable},
			&function.Function{Name: "quote_nullable", Args: function.Of(t), Result: types.Text, Safe: true, SeesNull: true, Eval: quoteNullable})
	}
	return append(entries, sizeEntries()...)
}

func quoteNullable(c *function.Call, a []types.Value) (types.Value, error) {
	if a[0].IsNull() {
		return types.NewStr("NULL"), nil
	}
	s, err := castToText(c, a, 0)
	return stringOr(identifier.QuoteLiteral(s), err)
}

// formatter is one call of format, whose specifiers are %[position$][-][width|*|*position$]type.
type formatter struct {
	call *function.Call
	args []types.Value
	// rest is the part of the template that has not been read, and last the argument that was last used.
	rest string
	last int64
}

// specifier holds positions from 1, or 0 for the next argument.
type specifier struct {
	position, width, widthPosition int64
	leftAligned, widthIsArgument   bool
	conversion                     byte
}

func format(c *function.Call, a []types.Value) (types.Value, error) {
	if a[0].IsNull() {
		return types.Null, nil
	}
	f := formatter{call: c, args: a, rest: a[0].Str()}
	var out strings.Builder
	for {
		literal, rest, more := strings.Cut(f.rest, "%")
		if out.WriteString(literal); !more {
			return types.NewStr(out.String()), nil
		}
		f.rest = rest
		field, err := f.field()
		if err == nil {
			err = checkLength(int64(out.Len() + len(field)))
		}
		if err != nil {
			return types.Null, err
		}
		out.WriteString(field)
	}
}

func (f *formatter) field() (string, error) {
	if f.accept("%") {
		return "%", nil
	}
	spec, err := f.specifier()
	if err == nil && spec.widthIsArgument {
		spec.width, err = f.width(spec.widthPosition)
	}
	if err != nil {
		return "", err
	}
	s, null, err := f.argument(spec.position)
	switch {
	case err != nil:
		return "", err
	case spec.conversion == 'I' && null:
		return "", pgerr.New(pgerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case spec.width == math.MinInt32:
		return "", numberOutOfRange()
	case spec.conversion == 'I':
		s = identifier.Quote(s)
	case spec.conversion == 'L' && null:
		s = "NULL"
	case spec.conversion == 'L':
		s = identifier.QuoteLiteral(s)
	}
	return widen(s, max(spec.width, -spec.width), " ", spec.width > 0 && !spec.leftAligned)
}

func (f *formatter) argument(position int64) (printed string, null bool, err error) {
	if f.last++; position > 0 {
		f.last = position
	}
	switch {
	case f.last >= int64(len(f.args)):
		return "", false, invalidParameter("too few arguments for format()")
	case f.args[f.last].IsNull():
		return "", true, nil
	}
	return types.Format(f.call.Args[f.last], f.args[f.last], f.call.Types()), false, nil
}

func (f *formatter) width(position int64) (int64, error) {
	printed, null, err := f.argument(position)
	if err != nil || null {
		return 0, err
	}
	width, err := types.Parse(types.Int4, printed, f.call.Types())
	return width.Int(), err
}

func (f *formatter) specifier() (spec specifier, err error) {
	const hint = `For a single "%%" use "%%%%".`
	switch err = f.modifiers(&spec); {
	case err != nil:
		return spec, err
	case f.rest == "":
		return spec, invalidParameter("unterminated format() type specifier").WithHint(hint)
	}
	if spec.conversion = f.rest[0]; !f.accept("s") && !f.accept("I") && !f.accept("L") {
		return spec, invalidParameter(`unrecognized format() type specifier "%s"`, left(f.rest, 1)).WithHint(hint)
	}
	return spec, nil
}

func (f *formatter) modifiers(spec *specifier) error {
	n, found, err := f.number()
	if err != nil || found && !f.accept("$") {
		spec.width = n
		return err
	}
	if spec.position = n; found && n == 0 {
		return argumentZero()
	}
	for f.accept("-") {
		spec.leftAligned = true
	}
	spec.widthIsArgument = f.accept("*")
	switch n, found, err = f.number(); {
	case err != nil || !found || f.rest == "":
	case !spec.widthIsArgument:
		spec.width = n
	case !f.accept("$"):
		err = invalidParameter(`width argument position must be ended by "$"`)
	case n == 0:
		err = argumentZero()
	default:
		spec.widthPosition = n
	}
	return err
}

func (f *formatter) number() (n int64, found bool, err error) {
	var digits string
	if digits, f.rest = span(f.rest, func(r rune) bool { return '0' <= r && r <= '9' }); digits == "" {
		return 0, false, nil
	}
	if n, err = strconv.ParseInt(digits, 10, 32); err != nil {
		return 0, true, numberOutOfRange()
	}
	return n, true, nil
}

func (f *formatter) accept(mark string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, mark)
	return found
}

// span splits s after its leading characters of a class.
func span(s string, in func(rune) bool) (leading, rest string) {
	rest = strings.TrimLeftFunc(s, in)
	return s[:len(s)-len(rest)], rest
}

func argumentZero() error {
	return invalidParameter("format specifies argument 0, but arguments are numbered from 1")
}

func numberOutOfRange() error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "number is out of range")
}
