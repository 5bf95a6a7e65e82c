package query

import (
	"cmp"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/command"
	"tributary/gateway/session"
	"tributary/planner/parse"
)

// optionStart is what no SQL statement starts with.
var optionStart = regexp.MustCompile(`^(\w+)\s*=`)

// readStatement reads what follows the database of a sql command.
func readStatement(a *command.Args, g *session.Gateway, database string) *statement {
	o := readOptions(a)
	var text string
	if next := a.Peek(); strings.HasPrefix(next, `"`) || strings.HasPrefix(next, "'") {
		text = a.Written("a statement", "").Text
	} else {
		text = a.Rest("a statement")
	}
	otherwise := asTable
	if a.Caller.Door == command.Text {
		otherwise = asJSON
	}
	s := &statement{gateway: g, caller: a.Caller, written: text, expansion: parse.Expand(text),
		format:  format(o.Choice("format", string(otherwise), string(asTable), string(asJSON), string(asJSONList), string(asJSONOutput))),
		maxTime: seconds(a, o, "max_time"), keepAs: o.Name("table")}
	s.stat = o.Bool("stat", s.format == asTable || s.format == asJSON)
	s.single = session.Single{User: a.Caller.User, Database: database, Text: s.expansion.Text, ReadOnly: a.Caller.ReadOnly, Settings: map[string]string{}}
	if zone, ok := o.Get("timezone"); ok {
		s.single.Settings[timeZone] = zoneNamed(zone.Text)
	}
	var err error
	s.single.Extras.NameAt, s.single.Extras.Rounding = s.expansion.Target, true
	s.single.Extras.Extend, err = extensions(items(a, o, "extend"), g.View())
	a.Fail(err)
	s.single.Extras.Include, err = included(items(a, o, "include"), database)
	a.Fail(err)
	// A misspelt option is a likelier cause than whatever binding would say without it.
	o.Check()
	return s
}

func readOptions(a *command.Args) *command.Options {
	o := a.NewOptions()
	for a.Keyword("where"); ; a.Keyword("and") {
		start := optionStart.FindStringSubmatch(a.Peek())
		switch {
		case a.Keyword("stat"):
			// What follows `stat =` may be the statement itself.
			given := a.Symbol("=") && (a.Sees("true") || a.Sees("false") || strings.IndexAny(a.Peek(), "!$") == 0)
			value := command.Value{Text: "true"}
			if given {
				value = a.Value("true or false")
			}
			o.Add("stat", value)
		case start != nil:
			a.Skip(len(start[0]))
			o.Add(strings.ToLower(start[1]), a.Value("the value of "+start[1]))
		default:
			return o
		}
	}
}

// items gives the parts of an option that is a list, each with single spaces between its words.
func items(a *command.Args, o *command.Options, key string) (all []string) {
	list, ok := o.Get(key)
	if !ok {
		return nil
	}
	if list.Form != command.Group {
		return strings.Split(list.Text, ",")
	}
	a.Within(list, func(inner *command.Args) {
		for more := true; more; more = inner.Symbol(",") {
			var words []string
			for len(words) == 0 || !inner.AtEnd() && !strings.HasPrefix(inner.Peek(), ",") {
				word := inner.Until("an item of "+key, ",")
				if word.Form == command.Quoted {
					word.Text = `"` + word.Text + `"`
				}
				words = append(words, word.Text)
			}
			all = append(all, strings.Join(words, " "))
		}
	})
	return all
}

// seconds gives an option that is a time, or 0 if it is absent.
func seconds(a *command.Args, o *command.Options, key string) time.Duration {
	const most = 1e9
	v, ok := o.Get(key)
	if !ok {
		return 0
	}
	if n, err := strconv.ParseFloat(v.Text, 64); err == nil && n >= 0.001 && n <= most {
		return time.Duration(n * float64(time.Second))
	}
	a.Fail(pgerr.New(pgerr.InvalidParameterValue, "option %q must be a positive number of seconds, not %q", key, v.Text))
	return 0
}

const timeZone = "TimeZone"

var zoneAliases = map[string]string{"pt": "America/Los_Angeles", "mt": "America/Denver", "ct": "America/Chicago", "et": "America/New_York"}

func zoneNamed(name string) string {
	if !strings.EqualFold(name, "local") {
		return cmp.Or(zoneAliases[strings.ToLower(name)], name)
	}
	path, _ := os.Readlink("/etc/localtime")
	_, linked, _ := strings.Cut(path, "zoneinfo/")
	// A zone's offset is written as POSIX does, with the west positive.
	_, offset := time.Now().Zone()
	present := "LOCAL" + time.Now().In(time.FixedZone("", -offset)).Format("-07:00")
	return cmp.Or(strings.TrimPrefix(os.Getenv("TZ"), ":"), linked, present)
}
