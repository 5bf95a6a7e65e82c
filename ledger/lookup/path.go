package lookup

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// step is one pair of brackets.
type step struct {
	key string
	// every is [*].
	every bool
	// position is the key as a place in a list, or -1.
	position int
}

// path leads into a value. A key that meets a list looks into each of its items.
type path []step

// path reads name[a][b] or [a][b]. [] is the whole value.
func (s *scanner) path() (path, error) {
	p := path{}
	if name := s.until(blanks + "[]()=!<>\"'"); name != "" {
		p = append(p, step{key: name, position: -1})
	}
	for s.take("[") {
		key, quoted, err := s.key()
		if err != nil {
			return nil, err
		}
		st := step{key: key, every: key == "*" && !quoted, position: -1}
		if n, err := strconv.ParseUint(key, 10, 31); err == nil && !quoted {
			st.position = int(n)
		}
		if key != "" || quoted {
			p = append(p, st)
		}
	}
	return p, nil
}

// key reads what follows a [, and the ].
func (s *scanner) key() (key string, quoted bool, err error) {
	s.rest = strings.TrimLeft(s.rest, blanks)
	if quoted = s.atQuote(); quoted {
		key, err = s.quoted()
		s.rest = strings.TrimLeft(s.rest, blanks)
	} else {
		key, err = s.resolve(strings.TrimSpace(s.until("[]")))
	}
	if err == nil && !s.take("]") {
		err = s.expected("]")
	}
	return key, quoted, err
}

// each gives what the path finds, until yield returns false.
func (p path) each(v Value, yield func(gjson.Result) bool) {
	if !v.policy || len(p) == 0 {
		p.walk(v.json, yield)
		return
	}
	v.json.ForEach(func(kind, fields gjson.Result) bool {
		found := false
		note := func(r gjson.Result) bool { found = true; return yield(r) }
		switch named := p[0].key == kind.Str; {
		case p[0].every && len(p) == 1:
			yield(kind)
		case p[0].every:
			p[1:].walk(fields, yield)
		case named && len(p) > 1:
			if p[1:].walk(fields, note); !found {
				p.walk(fields, yield)
			}
		default:
			if p.walk(fields, note); !found && named {
				yield(fields)
			}
		}
		return false
	})
}

// walk reports whether to go on.
func (p path) walk(r gjson.Result, yield func(gjson.Result) bool) bool {
	if len(p) == 0 {
		return yield(r)
	}
	if r.Type != gjson.JSON {
		return true
	}
	more, list, n := true, r.IsArray(), -1
	r.ForEach(func(key, member gjson.Result) bool {
		switch n++; {
		case p[0].every:
			more = p[1:].walk(member, yield)
		case list && p[0].position < 0:
			more = p.walk(member, yield)
		case list && n == p[0].position, !list && key.Str == p[0].key:
			more = p[1:].walk(member, yield)
			return false
		}
		return more
	})
	return more
}

// get is what the path finds: nothing, one value, or several as a list.
func (p path) get(v Value) Value {
	var first Value
	var several []string
	p.each(v, func(r gjson.Result) bool {
		switch {
		case !first.json.Exists():
			first.json = r
		case several == nil:
			several = []string{first.json.Raw, r.Raw}
		default:
			several = append(several, r.Raw)
		}
		return true
	})
	if several != nil {
		return listValue(several)
	}
	return first
}
