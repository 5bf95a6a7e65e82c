package mapping

import (
	"cmp"
	"encoding/json"

	"tributary/dialect/pgerr"
	"tributary/ledger/lookup"
)

// PolicyType is the type of the policies that hold mappings.
const PolicyType = "mapping"

// CheckPolicy says what is wrong with a policy's fields. It may leave its database and table to a topic.
func CheckPolicy(id string, fields []byte) error {
	_, err := compilePolicy(id, fields, func(s *Spec) { s.Database, s.Table = cmp.Or(s.Database, "any"), cmp.Or(s.Table, "any") })
	return err
}

// CompilePolicy compiles a policy's fields. The topic's database and table, if it has them, replace the policy's.
func CompilePolicy(id string, fields []byte, topic Spec) (*Mapping, error) {
	return compilePolicy(id, fields, func(s *Spec) { s.Database, s.Table = cmp.Or(topic.Database, s.Database), cmp.Or(topic.Table, s.Table) })
}

func compilePolicy(id string, fields []byte, complete func(*Spec)) (m *Mapping, err error) {
	s, err := readPolicy(fields)
	if err == nil {
		complete(&s)
		m, err = Compile(s)
	}
	if err != nil {
		return nil, within(err, "mapping policy", id)
	}
	return m, nil
}

func readPolicy(fields []byte) (s Spec, err error) {
	policy, err := lookup.Parse(fields)
	for key, v := range policy.Members() {
		switch key {
		case "dbms":
			err = decode(key, v, &s.Database, "a string")
		case "table":
			err = decode(key, v, &s.Table, "a string")
		case "readings":
			err = decode(key, v, &s.Readings, "a string")
		case "schema":
			s.Columns, err = readSchema(v)
		case "script", "condition":
			err = pgerr.Unsupported("%q", key)
		}
		if err != nil {
			return s, err
		}
	}
	if err == nil && len(s.Columns) == 0 {
		err = invalid(`it needs a "schema" with a column`).WithHint(`{"*": {"bring": ["*"]}} takes every field.`)
	}
	return s, err
}

func readSchema(schema lookup.Value) (columns []Column, _ error) {
	if !isObject(schema) {
		return nil, invalid(`"schema" must be an object, with a key for each column`)
	}
	for name, v := range schema.Members() {
		c, err := readColumn(name, v)
		if err != nil {
			return nil, within(err, "column", name)
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func readColumn(name string, fields lookup.Value) (c Column, err error) {
	if !isObject(fields) {
		return c, invalid(`it must be an object, such as {"type": "float", "bring": "[value]"}`)
	}
	c.Name = name
	optional := true
	for key, v := range fields.Members() {
		switch {
		case key == "type":
			err = decode(key, v, &c.Type, "a string")
		case key == "bring" && isList(v):
			err = decode(key, v, &c.Under, "a list of strings")
		case key == "bring":
			err = decode(key, v, &c.Bring, "a string")
		case key == "default":
			c.Default = json.RawMessage(v.JSON())
		case key == "root":
			err = decode(key, v, &c.Root, "true or false")
		case key == "optional":
			err = decode(key, v, &optional, "true or false")
		default:
			err = invalid("unknown key %q", key).WithHint("A column has type, bring, default, root and optional.")
		}
		if err != nil {
			return c, err
		}
	}
	c.Required = !optional
	return c, nil
}

func decode[T any](key string, v lookup.Value, into *T, wanted string) error {
	if json.Unmarshal([]byte(v.JSON()), into) != nil {
		return invalid("%q must be %s, not %.40s", key, wanted, v.JSON())
	}
	return nil
}
