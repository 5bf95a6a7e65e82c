package types

import (
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
)

func arrayParser(element Reader) Reader {
	return func(text string, c Context) (Value, error) {
		if err := CheckEncoding(text); err != nil {
			return Null, err
		}
		literal := arrayLiteral{text: text, rest: text}
		dims, err := literal.read()
		if err != nil {
			return Null, err
		}
		for i, v := range literal.elements {
			if v.valid {
				if literal.elements[i], err = element(v.s, c); err != nil {
					return Null, err
				}
			}
		}
		return NewShapedArray(dims, literal.elements), nil
	}
}

// arrayLiteral splits an array's text into the texts of its elements.
type arrayLiteral struct {
	text, rest string
	elements   []Value
	// lengths has one entry for each depth, which is -1 until a list that deep has ended.
	lengths []int32
	// leafDepth is the depth of the lists that hold elements, from 1; 0 until one is met.
	leafDepth int
}

func (a *arrayLiteral) malformed(detail string, args ...any) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `malformed array literal: "%s"`, a.text).WithDetail(detail, args...)
}

func (a *arrayLiteral) unexpected() error {
	switch {
	case a.rest == "":
		return a.malformed("Unexpected end of input.")
	case strings.IndexByte(`{},\`, a.rest[0]) >= 0:
		return a.malformed(`Unexpected "%c" character.`, a.rest[0])
	}
	return a.malformed("Unexpected array element.")
}

func (a *arrayLiteral) take(token string) (found bool) {
	a.rest, found = strings.CutPrefix(skipBlanks(a.rest), token)
	return found
}

func (a *arrayLiteral) read() ([]Dimension, error) {
	declared, err := a.readBounds()
	switch {
	case err != nil:
		return nil, err
	case declared != nil && !a.take("="):
		return nil, a.malformed(`Missing "=" after array dimensions.`)
	}
	switch opened := a.take("{"); {
	case !opened && declared != nil:
		return nil, a.malformed(`Array contents must start with "{".`)
	case !opened:
		return nil, a.malformed(`Array value must start with "{" or dimension information.`)
	}
	if err := a.readList(1); err != nil {
		return nil, err
	}
	if skipBlanks(a.rest) != "" {
		return nil, a.malformed("Junk after closing right brace.")
	}
	if declared == nil {
		for _, length := range a.lengths {
			declared = append(declared, Dimension{Length: length, Lower: 1})
		}
	} else if !slices.EqualFunc(declared, a.lengths, func(d Dimension, length int32) bool { return d.Length == length }) {
		return nil, a.malformed("Specified array dimensions do not match array contents.")
	}
	_, err = CheckShape(declared)
	return declared, err
}

func (a *arrayLiteral) readBounds() (dims []Dimension, err error) {
	for a.take("[") {
		if len(dims) == MaxDimensions {
			return nil, tooManyDimensions(len(dims) + 1)
		}
		bounds, rest, closed := strings.Cut(a.rest, "]")
		first, second, both := strings.Cut(bounds, ":")
		if !both {
			first, second = "1", first
		}
		lower, lowerErr := strconv.ParseInt(first, 10, 32)
		upper, upperErr := strconv.ParseInt(second, 10, 32)
		switch {
		case !closed:
			return nil, a.malformed(`Missing "]" after array dimensions.`)
		case lowerErr != nil || upperErr != nil:
			return nil, a.malformed("Missing array dimension value.")
		case upper < lower:
			return nil, pgerr.New(pgerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
		}
		dims, a.rest = append(dims, Dimension{Length: int32(upper - lower + 1), Lower: int32(lower)}), rest
	}
	return dims, nil
}

// readList reads what follows an opening brace.
func (a *arrayLiteral) readList(depth int) error {
	if depth > MaxDimensions {
		return tooManyDimensions(depth)
	}
	if depth > len(a.lengths) {
		a.lengths = append(a.lengths, -1)
	}
	var length int32
	for ; !a.take("}"); length++ {
		if length > 0 && !a.take(",") {
			return a.unexpected()
		}
		var err error
		if depth != a.leafDepth && a.take("{") {
			err = a.readList(depth + 1)
		} else if depth == len(a.lengths) {
			a.leafDepth = depth
			err = a.readElement()
		} else {
			err = a.unexpected()
		}
		if err != nil {
			return err
		}
	}
	if length == 0 && depth > 1 {
		return a.malformed(`Unexpected "}" character.`)
	}
	if known := a.lengths[depth-1]; known >= 0 && known != length {
		return a.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
	}
	a.lengths[depth-1] = length
	return nil
}

func (a *arrayLiteral) readElement() error {
	quoted := a.take(`"`)
	var text []byte
	// kept is how much of the text is not trailing white space; literal tells "NULL" from NULL.
	kept, literal := 0, quoted
	for ; ; a.rest = a.rest[1:] {
		if a.rest == "" || a.rest == `\` {
			return a.malformed("Unexpected end of input.")
		}
		b := a.rest[0]
		escaped := b == '\\'
		if escaped {
			a.rest, b, literal = a.rest[1:], a.rest[1], true
		} else if b == '"' || !quoted && (b == ',' || b == '{' || b == '}') {
			break
		}
		if text = append(text, b); quoted || escaped || !isBlank(b) {
			kept = len(text)
		}
	}
	element := NewStr(string(text[:kept]))
	switch {
	case quoted:
		a.rest = a.rest[1:]
	case kept == 0:
		return a.unexpected()
	case !literal && strings.EqualFold(element.s, "null"):
		element = Null
	}
	a.elements = append(a.elements, element)
	return nil
}
