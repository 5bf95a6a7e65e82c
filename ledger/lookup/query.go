package lookup

import "tributary/dialect/pgerr"

// Query is what follows `blockchain get`.
type Query struct {
	// Types holds "*" for every type.
	Types []string
	// Where is nil if there is no condition.
	Where *Condition
	// Bring lists whole values as JSON, unless the text says otherwise.
	Bring *Bring
}

// ParseQuery compiles TYPE|(A, B)|* [where CONDITION] [bring …].
func ParseQuery(text string, variables Variables) (*Query, error) {
	return whole(text, variables, func(s *scanner) (*Query, error) {
		q := &Query{}
		if err := s.types(q); err != nil {
			return nil, err
		}
		return q, s.selection(q)
	})
}

// ParseRoots compiles [include|exclude TYPE …] [where CONDITION] [bring …], and gives the types to exclude apart.
func ParseRoots(text string, variables Variables) (q *Query, excluded []string, err error) {
	q, err = whole(text, variables, func(s *scanner) (*Query, error) {
		q := &Query{Types: []string{"*"}}
		var err error
		if s.keyword("include") {
			q.Types, err = s.bareTypes()
		} else if s.keyword("exclude") {
			excluded, err = s.bareTypes()
		}
		if err != nil {
			return nil, err
		}
		return q, s.selection(q)
	})
	return q, excluded, err
}

// atSelection reports whether the types have ended.
func (s *scanner) atSelection() bool {
	ahead := *s
	return !ahead.more() || ahead.keyword("where") || ahead.keyword("bring")
}

func (s *scanner) bareTypes() (kinds []string, err error) {
	for ; !s.atSelection(); s.take(",") {
		kind, err := s.value(",()")
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, kind)
	}
	if len(kinds) == 0 {
		return nil, s.expected("a type of policy")
	}
	return kinds, nil
}

func (s *scanner) types(q *Query) error {
	if s.atSelection() {
		return pgerr.New(pgerr.SyntaxError, "a type of policy, or *, must come first")
	}
	s.skip()
	several := s.take("(")
	for more := true; more; more = several && s.skip() && s.take(",") {
		kind, err := s.value(",()")
		if err != nil {
			return err
		}
		q.Types = append(q.Types, kind)
	}
	if several && !s.take(")") {
		return s.expected(", or )")
	}
	return nil
}

func (s *scanner) selection(q *Query) (err error) {
	next := "where or bring"
	if s.keyword("where") {
		if q.Where, err = s.condition(); err != nil {
			return err
		}
		next = "and, or or bring"
	}
	if !s.more() {
		q.Bring, err = ParseBring("bring.list", nil)
		return err
	}
	if ahead := *s; !ahead.keyword("bring") {
		return s.expected(next)
	}
	q.Bring, err = s.bring()
	return err
}
