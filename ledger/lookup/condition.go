package lookup

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"tributary/dialect/pgerr"
)

// Condition is true or false of a value.
type Condition struct{ holds func(Value) bool }

// Holds reports whether v meets the condition. Every value meets a nil one.
func (c *Condition) Holds(v Value) bool { return c == nil || c.holds(v) }

// condition compiles comparisons joined by and, or and parentheses.
func (s *scanner) condition() (*Condition, error) {
	return s.joined("or", true, func() (*Condition, error) { return s.joined("and", false, s.term) })
}

// joined reads operands with a keyword between them. The first to give decisive settles the whole.
func (s *scanner) joined(keyword string, decisive bool, operand func() (*Condition, error)) (*Condition, error) {
	var operands []*Condition
	for more := true; more; more = s.keyword(keyword) {
		c, err := operand()
		if err != nil {
			return nil, err
		}
		operands = append(operands, c)
	}
	return &Condition{func(v Value) bool {
		return slices.ContainsFunc(operands, func(c *Condition) bool { return c.holds(v) == decisive }) == decisive
	}}, nil
}

func (s *scanner) term() (*Condition, error) {
	if s.skip(); !s.take("(") {
		return s.comparison()
	}
	if s.depth++; s.depth > maxDepth {
		return nil, pgerr.New(pgerr.StatementTooComplex, "a condition may nest at most %d levels deep", maxDepth)
	}
	c, err := s.condition()
	if s.depth--; err == nil && (!s.skip() || !s.take(")")) {
		err = s.expected(")")
	}
	return c, err
}

// operator compares what a path finds with what was written.
type operator struct {
	name string
	test func(found, written scalar) bool
	// negated makes it hold where nothing passes the test.
	negated bool
}

func ordered(orders ...int) func(a, b scalar) bool {
	return func(a, b scalar) bool { return slices.Contains(orders, a.compare(b)) }
}

func textual(test func(a, b string) bool) func(a, b scalar) bool {
	return func(a, b scalar) bool { return test(strings.ToLower(a.text), strings.ToLower(b.text)) }
}

// equal takes a string by its text alone, so that the id "1e3" is not "1000".
func equal(found, written scalar) bool {
	return found.text == written.text || found.number && written.number && found.compare(written) == 0
}

// A sign comes before any that it starts with.
var operators = []operator{
	{"==", equal, false}, {"=", equal, false}, {"!=", equal, true}, {"<>", equal, true},
	{"<=", ordered(-1, 0), false}, {">=", ordered(0, 1), false}, {"<", ordered(-1), false}, {">", ordered(1), false},
	{"contains", textual(strings.Contains), false}, {"startwith", textual(strings.HasPrefix), false},
}

func (s *scanner) operator() (operator, error) {
	s.skip()
	for _, op := range operators {
		if isWord := op.name[0] >= 'a'; isWord && s.keyword(op.name) || !isWord && s.take(op.name) {
			return op, nil
		}
	}
	return operator{}, s.expected("=, !=, <, <=, >, >=, contains or startwith")
}

func (s *scanner) comparison() (*Condition, error) {
	before := s.rest
	p, err := s.path()
	if err != nil {
		return nil, err
	}
	if s.rest == before {
		return nil, s.expected("a key")
	}
	op, err := s.operator()
	if err != nil {
		return nil, err
	}
	text, err := s.value(")")
	written := written(text)
	return &Condition{func(v Value) bool {
		passed := false
		p.each(v, func(r gjson.Result) bool {
			passed = op.passes(r, written)
			return !passed
		})
		return passed != op.negated
	}}, err
}

// passes tests a value, or each item of a list.
func (op operator) passes(r gjson.Result, written scalar) (passed bool) {
	if !r.IsArray() {
		return r.Type != gjson.Null && op.test(scalarOf(Value{json: r}), written)
	}
	r.ForEach(func(_, item gjson.Result) bool {
		passed = op.passes(item, written)
		return !passed
	})
	return passed
}

// scalar is a value as it is compared: by size if both sides are numbers, and otherwise by code point.
type scalar struct {
	text   string
	number bool
	float  float64
}

func scalarOf(v Value) scalar { return scalar{v.Text(), v.json.Type == gjson.Number, v.json.Num} }

func written(text string) scalar {
	float, err := strconv.ParseFloat(text, 64)
	return scalar{text, err == nil && !math.IsNaN(float) && !math.IsInf(float, 0), float}
}

func (a scalar) compare(b scalar) int {
	if !a.number || !b.number {
		return strings.Compare(a.text, b.text)
	}
	if a.float != b.float {
		return cmp.Compare(a.float, b.float)
	}
	// Integers beyond 2^53 share floats.
	m, errA := strconv.ParseInt(a.text, 10, 64)
	n, errB := strconv.ParseInt(b.text, 10, 64)
	if errA != nil || errB != nil {
		return 0
	}
	return cmp.Compare(m, n)
}
