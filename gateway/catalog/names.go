package catalog

import (
	"cmp"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/planner/bind"
)

// ObjectID finds what a regclass, or one of its kin, names.
func (s *Snapshot) ObjectID(kind types.Kind, text string) (uint32, error) {
	find := s.roleNamed
	switch kind {
	case types.KindRegtype:
		return s.typeNamed(text)
	case types.KindRegclass:
		find = s.relationNamed
	case types.KindRegproc:
		find = functionNamed
	case types.KindRegnamespace:
		find = namespaceNamed
	}
	n, err := s.readName(text)
	if err != nil {
		return 0, err
	}
	id, err := find(n)
	return uint32(id), err
}

func (n qualifiedName) String() string { return strings.TrimPrefix(string(n.schema+"."+n.name), ".") }

func (s *Snapshot) readName(text string) (qualifiedName, error) {
	parts := splitName(text)
	switch {
	case len(parts) == 0:
		return qualifiedName{}, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	case len(parts) == 1:
		return qualifiedName{name: parts[0]}, nil
	case len(parts) > 3:
		return qualifiedName{}, pgerr.New(pgerr.SyntaxError, "improper qualified name (too many dotted names): %s", text)
	case len(parts) == 3 && parts[0] != s.database:
		return qualifiedName{}, pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s"`, text)
	}
	n := qualifiedName{parts[len(parts)-2], parts[len(parts)-1]}
	_, err := namespaceNamed(qualifiedName{name: n.schema})
	return n, err
}

// splitName reads dotted names, or gives nil. Unlike in SQL, a bare one may have any character but a dot or a blank.
func splitName(text string) (parts []name) {
	const blanks = " \t\n\r\f"
	for {
		var part string
		if text = strings.TrimLeft(text, blanks); strings.HasPrefix(text, `"`) {
			for strings.HasPrefix(text, `"`) {
				inside, rest, closed := strings.Cut(text[1:], `"`)
				if !closed {
					return nil
				}
				part, text = part+`"`+inside, rest
			}
			part = part[1:]
		} else {
			end := strings.IndexAny(text+".", "."+blanks)
			if end == 0 {
				return nil
			}
			part, text = strings.Map(lowerASCII, text[:end]), text[end:]
		}
		parts = append(parts, name(part))
		switch text = strings.TrimLeft(text, blanks); {
		case text == "":
			return parts
		case text[0] != '.':
			return nil
		}
		text = text[1:]
	}
}

func lowerASCII(r rune) rune { return either('A' <= r && r <= 'Z', r+'a'-'A', r) }

func (o *objects) find(n qualifiedName) *relation {
	if n.schema != "" {
		return o.relationByName[n]
	}
	return cmp.Or(o.relationByName[qualifiedName{pgCatalog.name, n.name}], o.relationByName[qualifiedName{public.name, n.name}])
}

func (o *objects) visible(r *relation) bool { return o.find(qualifiedName{name: r.name}) == r }

// shortName is qualified only where the bare name would not find r.
func (o *objects) shortName(r *relation) string {
	return either(o.visible(r), quote(r.name), r.in.qualify(r.name))
}

func (s *Snapshot) relationNamed(n qualifiedName) (oid, error) {
	if r := s.objects().find(n); r != nil {
		return r.oid, nil
	}
	return 0, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, n)
}

func (s *Snapshot) typeNamed(text string) (uint32, error) {
	t, err := bind.TypeNamed(text)
	if err == nil {
		return t.OID(), nil
	}
	element, array := strings.CutSuffix(text, "[]")
	if n, bad := s.readName(element); bad == nil {
		if r := s.objects().find(n); r != nil && r.hasRows() {
			return uint32(either(array, r.arrayType, r.rowType)), nil
		}
	}
	return 0, err
}

func functionNamed(n qualifiedName) (oid, error) {
	switch found := functions().byName[n.name]; {
	case len(found) == 0 || n.schema != "" && n.schema != pgCatalog.name:
		return 0, pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, n)
	case len(found) > 1:
		return 0, pgerr.New(pgerr.AmbiguousFunction, `more than one function named "%s"`, n)
	default:
		return found[0].Oid, nil
	}
}

func namespaceNamed(n qualifiedName) (oid, error) {
	for _, in := range namespaces {
		if n == (qualifiedName{name: in.name}) {
			return in.oid, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, n)
}

// ObjectName prints a regclass, or one of its kin.
func (s *Snapshot) ObjectName(kind types.Kind, number uint32) (string, bool) {
	switch id := oid(number); kind {
	case types.KindRegclass:
		if r := s.objects().relationByOID[id]; r != nil {
			return s.objects().shortName(r), true
		}
	case types.KindRegtype:
		if text, ok := typeNames()[id]; ok {
			return text, true
		}
		if r := s.objects().relationByType[id]; r != nil {
			return s.objects().shortName(r) + either(id == r.arrayType, "[]", ""), true
		}
	case types.KindRegproc:
		if f := functions().byOID[id]; f != nil {
			return either(len(functions().byName[f.Proname]) == 1, quote(f.Proname), pgCatalog.qualify(f.Proname)), true
		}
	case types.KindRegnamespace:
		for _, in := range namespaces {
			if in.oid == id {
				return string(in.name), true
			}
		}
	case types.KindRegrole:
		if r := s.roleByOID(id); r != nil {
			return quote(r.Name), true
		}
	}
	return "", false
}

// Visible reports whether an object's bare name finds it, if it exists.
func (s *Snapshot) Visible(kind types.Kind, id uint32) (visible, exists bool) {
	o := s.objects()
	if r := either(kind == types.KindRegtype, o.relationByType, o.relationByOID)[oid(id)]; r != nil && kind != types.KindRegproc {
		return o.visible(r), true
	}
	_, exists = s.ObjectName(kind, id)
	return exists, exists
}

// IsTable reports whether a relation is a table.
func (s *Snapshot) IsTable(id uint32) bool {
	r := s.objects().relationByOID[oid(id)]
	return r != nil && r.kind == tableKind
}

// HasDatabase reports whether a database has that name or that OID.
func (s *Snapshot) HasDatabase(called string, id uint32) bool {
	_, exists := s.DatabaseName(called, id)
	return exists
}
