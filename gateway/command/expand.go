package command

import (
	"encoding/json"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
)

// Variables gives the value of a name such as "!a" or "$B".
type Variables func(name string) (value string, ok bool)

// Variable gives the value of a name such as "!a" or "$B", or fails. Only an administrator learns even whether it is set.
func (a *Args) Variable(name string) string {
	if a.Fail(access.RequireAdmin(a.registry.view(), a.Caller.User, "read variable "+name)); a.Failed() {
		return ""
	}
	value, ok := a.Caller.Variables[name]
	if !ok {
		value, ok = a.registry.variables(name)
	}
	if !ok {
		a.Fail(Unset(name))
	}
	a.variables[name] = value
	return value
}

// Unset is the error for a variable that has no value.
func Unset(name string) error {
	return pgerr.New(pgerr.UndefinedObject, "variable %s is not set", name).
		WithHint("Give it a value with: set %s = VALUE. Within quotes, %c stands for itself.", strings.TrimPrefix(name, "!"), name[0])
}

// Expanded replaces the variables of a value that Written gave. In a bare word
// they stand anywhere but after a letter or a digit; in JSON, in place of a value.
func (a *Args) Expanded(v Value) Value {
	if v.Form != Bare && v.Form != Object || !strings.ContainsAny(v.Text, "!$") {
		return v
	}
	var out strings.Builder
	text, afterName := v.Text, false
	for text != "" {
		length := 1
		switch c := text[0]; {
		case c == '"' && v.Form == Object:
			length = max(quotedEnd(text, true), 1)
		case (c == '!' || c == '$') && !afterName && nameLength(text[1:]) > 0:
			length += nameLength(text[1:])
			value := a.Variable(text[:length])
			if v.Form == Object {
				value = asJSON(value)
			}
			out.WriteString(value)
			text = text[length:]
			continue
		case c == '$' && text == v.Text && len(text) > 1 && strings.Trim(text[1:], "0123456789") == "":
			a.Fail(pgerr.Unsupported("a parameter in a command"))
		}
		out.WriteString(text[:length])
		text, afterName = text[length:], isNameByte(text[0])
	}
	return Value{out.String(), v.Form}
}

// asJSON is a value that is JSON already, or else a string.
func asJSON(value string) string {
	if json.Valid([]byte(value)) {
		return value
	}
	text, _ := json.Marshal(value)
	return string(text)
}
