package jsonb

import (
	"strings"

	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 10000

// These bound the memory of a parsed value, which can be far larger than its text:
// 1e100000 prints as that many digits.
const (
	maxValues       = 1 << 22
	maxNumberLength = 1 << 26
)

// Validate checks text as the json type does, which allows any \u escape.
func Validate(text string) error {
	p := parser{lexer: lexer{input: text}}
	_, err := p.document()
	return err
}

// Parse reads text, which must be UTF-8, as jsonb.
func Parse(text string) (Value, error) {
	p := parser{lexer: lexer{input: text, decode: true}}
	return p.document()
}

// Normalize gives the document that text stands for.
func Normalize(text string) (string, error) {
	v, err := Parse(text)
	if err != nil {
		return "", err
	}
	return string(v.Append(make([]byte, 0, len(text)+len(text)/4))), nil
}

// parser builds a value only if its lexer decodes.
type parser struct {
	lexer
	depth, values, numberLength int
}

func (p *parser) document() (Value, error) {
	if err := p.next(); err != nil {
		return Value{}, err
	}
	v, err := p.value()
	if err == nil && p.token != endToken {
		err = p.expected("end of input")
	}
	return v, err
}

func (p *parser) value() (Value, error) {
	if p.values++; p.decode && p.values > maxValues {
		return Value{}, pgerr.New(pgerr.ProgramLimitExceeded, "number of values in a jsonb document exceeds the maximum allowed (%d)", maxValues)
	}
	switch p.token {
	case '[':
		return p.array()
	case '{':
		return p.object()
	case numberToken:
		return p.number()
	case stringToken:
		v := Value{Kind: String, Text: p.text}
		return v, p.next()
	case trueToken, falseToken:
		v := Value{Kind: Bool, Bool: p.token == trueToken}
		return v, p.next()
	case nullToken:
		return Value{}, p.next()
	}
	return Value{}, p.expected("JSON value")
}

func (p *parser) number() (Value, error) {
	text := p.lexeme()
	if err := p.next(); err != nil || !p.decode {
		return Value{}, err
	}
	// A short number without an exponent is already as a numeric prints it, unless it is a negative zero.
	if len(text) > 1000 || strings.ContainsAny(text, "eE") || strings.HasPrefix(text, "-0") {
		n, err := numeric.Parse(text)
		if err != nil {
			return Value{}, err
		}
		text = n.String()
	}
	if p.numberLength += len(text); p.numberLength > maxNumberLength {
		return Value{}, pgerr.New(pgerr.ProgramLimitExceeded, "total size of the numbers in a jsonb document exceeds the maximum of %d bytes", maxNumberLength)
	}
	return Value{Kind: Number, Text: text}, nil
}

func (p *parser) array() (Value, error) {
	var elements []Value
	err := p.list(']', func() error {
		element, err := p.value()
		if p.decode {
			elements = append(elements, element)
		}
		return err
	})
	return Value{Kind: Array, Elements: elements}, err
}

func (p *parser) object() (Value, error) {
	var members []Member
	wanted := `string or "}"`
	err := p.list('}', func() error {
		key := p.text
		if err := p.take(stringToken, wanted); err != nil {
			return err
		}
		wanted = "string"
		if err := p.take(':', `":"`); err != nil {
			return err
		}
		value, err := p.value()
		if p.decode {
			members = append(members, Member{Key: key, Value: value})
		}
		return err
	})
	return NewObject(members), err
}

// list reads from an opening bracket to its closing one, with commas between the items.
func (p *parser) list(closing token, item func() error) error {
	if p.depth++; p.depth > MaxDepth {
		return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
			WithDetail("JSON may be nested at most %d levels deep.", MaxDepth)
	}
	for first := true; first || p.token == ','; first = false {
		if err := p.next(); err != nil {
			return err
		}
		if first && p.token == closing {
			break
		}
		if err := item(); err != nil {
			return err
		}
	}
	p.depth--
	if p.token != closing {
		return p.expected(`"," or "` + string(rune(closing)) + `"`)
	}
	return p.next()
}

func (p *parser) take(t token, name string) error {
	if p.token != t {
		return p.expected(name)
	}
	return p.next()
}
