package mapping

import (
	"encoding/json"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/ledger/lookup"
)

// Every is the name of the column that stands for many fields.
const Every = "*"

// Column is a column of a Spec.
type Column struct {
	Name string `json:"name"`
	// Type is inferred if it is empty.
	Type  string `json:"type,omitempty"`
	Bring string `json:"bring,omitempty"`
	// Under lists, for the column Every, the keys whose fields it takes. The key Every is the row itself.
	Under []string `json:"under,omitempty"`
	// Default is taken if nothing is brought. The string "now()" is the time of arrival.
	Default json.RawMessage `json:"default,omitempty"`
	// Root reads the message that encloses the reading.
	Root bool `json:"root,omitempty"`
	// Required refuses a message that gives the column no value.
	Required bool `json:"required,omitempty"`
}

type column struct {
	name string
	// key is the name as JSON.
	key                        string
	kind                       types.Type
	typed, root, required, now bool
	bring                      *lookup.Bring
	under                      []nest
	otherwise                  lookup.Value
}

// nest is an object whose fields are all taken.
type nest struct {
	key   string
	bring *lookup.Bring
}

func compileColumn(written Column) (c column, err error) {
	c = column{name: written.Name, key: quote(written.Name), root: written.Root, required: written.Required}
	switch {
	case c.name == "":
		return c, invalid("it needs a name")
	case c.name == Every:
		return c, c.compileEvery(written)
	case written.Under != nil:
		return c, invalid("only the column * brings a list of keys")
	case written.Bring == "" && written.Default == nil:
		return c, invalid("it needs something to bring, or a default")
	}
	if c.typed = written.Type != ""; c.typed {
		if c.kind, err = typeNamed(written.Type); err != nil {
			return c, err
		}
	}
	if written.Bring != "" {
		if c.bring, err = compileBring(written.Bring); err != nil {
			return c, err
		}
	}
	if written.Default == nil {
		return c, nil
	}
	return c, c.compileDefault(written.Default)
}

func (c *column) compileEvery(written Column) error {
	if written.Type != "" && written.Type != Every || written.Default != nil {
		return invalid("it takes fields as they come, and has no type or default")
	}
	keys := written.Under
	if written.Bring != "" {
		keys = []string{written.Bring}
	} else if len(keys) == 0 {
		keys = []string{Every}
	}
	for _, key := range keys {
		path := key
		if key == Every {
			key, path = "", "[]"
		}
		bring, err := compileKey(path)
		if err != nil {
			return err
		}
		c.under = append(c.under, nest{key, bring})
	}
	return nil
}

func (c *column) compileDefault(text json.RawMessage) (err error) {
	if c.otherwise, err = lookup.Parse(text); err != nil {
		return err
	}
	word := strings.ToLower(c.otherwise.Text())
	c.now = word == "now()" || word == "now" && c.kind.Kind == types.KindTimestamp
	switch {
	case c.now && c.typed && c.kind.Kind != types.KindTimestamp && c.kind.Kind != types.KindText && c.kind.Kind != types.KindDate:
		return invalid("now() is no value of type %s", c.kind)
	case c.now || !c.typed || !c.otherwise.IsString() || c.kind.Kind == types.KindJSONB:
		return nil
	}
	if _, err := types.Parse(c.kind, c.otherwise.Text(), types.Context{}); err != nil {
		return pgerr.From(err).WithHint(`To take the value from the message, write "bring [key]".`)
	}
	return nil
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // every string can be encoded
	return string(quoted)
}
