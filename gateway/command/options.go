package command

import (
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
)

// Options are pairs of a key and a value. Ask for every key that the command knows, whatever
// the others say: one that was given and never asked for is an error, as is one given twice.
type Options struct {
	args  *Args
	given []option
	asked []string
	// missing is reported only if no key is unknown, as that is likely to be it, misspelt.
	missing string
}

type option struct {
	key   string
	value Value
}

// Where takes "where key = value and key = value", if that comes next.
func (a *Args) Where() *Options {
	if a.Keyword("where") {
		return a.Pairs()
	}
	return a.NewOptions()
}

// Pairs takes "key = value and key = value".
func (a *Args) Pairs() *Options {
	o := a.NewOptions()
	for more := true; more; more = a.Keyword("and") {
		key := a.Written("an option", "=").Name()
		if !a.Symbol("=") {
			a.Missing(`"=" after "` + key + `"`)
		}
		o.Add(key, a.Value("the value of "+key))
	}
	return o
}

// NewOptions is an empty set, for a command that finds its options in a way of its own.
func (a *Args) NewOptions() *Options {
	o := &Options{args: a}
	a.options = append(a.options, o)
	return o
}

// Add notes that an option was given.
func (o *Options) Add(key string, value Value) { o.given = append(o.given, option{key, value}) }

// Keys lists the keys that were given, in order. It does not count as asking for them.
func (o *Options) Keys() (keys []string) {
	for _, given := range o.given {
		keys = append(keys, given.key)
	}
	return keys
}

// All gives the values of an option that may be repeated.
func (o *Options) All(key string) (values []Value) {
	o.asked = append(o.asked, key)
	for _, given := range o.given {
		if given.key == key {
			values = append(values, given.value)
		}
	}
	return values
}

// Get gives an option's value, if it has one.
func (o *Options) Get(key string) (value Value, ok bool) {
	values := o.All(key)
	if len(values) > 1 {
		o.args.Failf("option %q is given more than once", key)
	}
	if len(values) == 0 {
		return Value{}, false
	}
	return values[0], true
}

// Require makes it an error for any of these to be absent.
func (o *Options) Require(keys ...string) *Options {
	for _, key := range keys {
		if len(o.All(key)) == 0 && o.missing == "" {
			o.missing = key
		}
	}
	return o
}

// Text gives an option as it stands, or otherwise if it is absent.
func (o *Options) Text(key, otherwise string) string {
	if v, ok := o.Get(key); ok {
		return v.Text
	}
	return otherwise
}

// Name gives an option that names a database, a table or a column, or "" if it is absent.
func (o *Options) Name(key string) string {
	if v, ok := o.Get(key); ok {
		return o.args.nameOf(key, v)
	}
	return ""
}

// Choice gives an option that must be one of the choices, in any case, or otherwise if it is absent.
func (o *Options) Choice(key, otherwise string, choices ...string) string {
	v, ok := o.Get(key)
	if !ok {
		return otherwise
	}
	choice := strings.ToLower(v.Text)
	if !slices.Contains(choices, choice) {
		o.invalid(key, "one of "+strings.Join(choices, ", "), v)
	}
	return choice
}

// Bool gives an option that is true or false, or otherwise if it is absent.
func (o *Options) Bool(key string, otherwise bool) bool {
	return o.Choice(key, strconv.FormatBool(otherwise), "true", "false") == "true"
}

// Int gives an option that is a whole number within bounds, or otherwise if it is absent.
func (o *Options) Int(key string, otherwise, least, most int) int {
	v, ok := o.Get(key)
	if !ok {
		return otherwise
	}
	n, err := strconv.Atoi(v.Text)
	if err != nil || n < least || n > most {
		o.invalid(key, "a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most), v)
	}
	return n
}

func (o *Options) invalid(key, wanted string, v Value) {
	o.args.Fail(pgerr.New(pgerr.InvalidParameterValue, "option %q must be %s, not %q", key, wanted, v.Text))
}

// Check fails now for a key that has not been asked for, which is otherwise found only after Read.
func (o *Options) Check() { o.args.Fail(o.check()) }

// check reports a key that was not asked for, or else one that is missing.
func (o *Options) check() error {
	for _, given := range o.given {
		if slices.Contains(o.asked, given.key) {
			continue
		}
		err := syntaxError("unknown option %q", given.key)
		if near, ok := nearestName(given.key, o.asked); ok {
			return err.WithDetail("Did you mean %q?", near)
		}
		return err
	}
	if o.missing != "" {
		return syntaxError("option %q is required", o.missing)
	}
	return nil
}
