package command

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/access"
	"tributary/ledger"
)

var testVariables = map[string]string{"!dir": "/data", "!sly": `a and keep = 0"`, "!port": "5432", "$SITE": "north", "!empty": ""}

// testRegistry has commands that reply with what they read.
func testRegistry() *Registry {
	r := NewRegistry(func(name string) (string, bool) { value, ok := testVariables[name]; return value, ok },
		func() *ledger.View { return nil }, slog.New(slog.DiscardHandler))
	echo := func(text string) Call {
		return Cell("echo", PlainText, func(context.Context) (string, error) { return text, nil })
	}
	r.Add("Test", &Command{Name: "show value", Usage: "show value V", Read: func(a *Args) Call {
		return echo(a.Value("a value").Text)
	}}, &Command{Name: "trim table", Usage: "trim table where table = T [and keep = N]", Read: func(a *Args) Call {
		o := a.Where().Require("table")
		return echo(fmt.Sprint(o.Name("table"), " ", o.Int("keep", 1, 1, 9))).Changing()
	}}, &Command{Name: "nest", Usage: "nest COMMAND", Read: func(a *Args) Call {
		return a.Command(a.Rest("a command"))
	}}, &Command{Name: "group", Usage: "group (name = N)", Read: func(a *Args) (call Call) {
		a.Within(a.Value("a group"), func(inner *Args) { call = echo(inner.Pairs().Text("name", "")) })
		return call
	}})
	return r
}

func reply(t *testing.T, text string) (string, error) {
	call, err := testRegistry().Require(Caller{User: access.Admin}, text)
	if err != nil {
		return "", err
	}
	reader, err := call.Run(t.Context())
	if err != nil {
		return "", err
	}
	all, err := rows.Collect(reader)
	return all[0][0].Str(), err
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"show value acme/# # a comment":                    "acme/#",
		"-- why\n /* so */ SHOW  Value x ; # done":         "x",
		"<show value\n {\"a\": \"> ;\\\" }\",\n\"b\":1}>;": "{\"a\": \"> ;\\\" }\",\n\"b\":1}",
		`show value 'it''s !dir'`:                          "it's !dir",
		"show value !dir/$SITE:!port":                      "/data/north:5432",
		"show value pa$word!x":                             "pa$word!x",
		"show value !empty":                                "",
		"show value [::1]:5432":                            "[::1]:5432",
		`show value {"a": !sly, "b": !port, "c": "!dir"}`:  `{"a": "a and keep = 0\"", "b": 5432, "c": "!dir"}`,
		"trim table where table=T and keep=3":              "t 3",
		`trim table where table = "T"`:                     "T 1",
		"trim table where table = !sly":                    `a and keep = 0" 1`,
		`group (name = "a ) b")`:                           "a ) b",
		"group (name = o'brien/#)":                         "o'brien/#",
		"nest nest show value x":                           "x",
	} {
		if got, err := reply(t, text); got != want || err != nil {
			t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"trim table where tabel = t":                `unknown option "tabel"|Did you mean "table"?|Usage: trim table where`,
		"trim table where table = t and colour = 1": `unknown option "colour"||Usage:`,
		"trim table": `option "table" is required||Usage:`,
		"trim table where table = a and table = b": `option "table" is given more than once||Usage:`,
		"trim table where table = t and keep = 0":  `option "keep" must be a whole number from 1 to 9, not "0"||Usage:`,
		"trim table where table = t keep = 2":      `unexpected "keep"||Usage:`,
		"trim table where table = t and":           `the command ends where an option should follow||Usage:`,
		"trim table where table":                   `the command ends where "=" after "table" should follow||Usage:`,
		"trim table where table = !nope":           `variable !nope is not set||`,
		"show value $NOPE":                         `variable $NOPE is not set||`,
		"show value $1":                            `a parameter in a command`,
		"show value 'x":                            `unterminated quoted string||Usage:`,
		`show value {"a": [1}`:                     `a { is never closed||Usage:`,
		"show value x; select 1":                   `a command must be sent by itself||Usage:`,
		"group (name = a and nmae = b)":            `unknown option "nmae"|Did you mean "name"?|Usage:`,
		"group (name = a b)":                       `unexpected "b"||Usage:`,
		"trim tabel where table = t":               `unknown command "trim tabel"||Did you mean "trim table"?`,
		"nest shwo value x":                        `unknown command "shwo value"||Did you mean "show value"?`,
		"help trin":                                `unknown command "trin"`,
		strings.Repeat("nest ", 20) + "help":       `commands run within commands more than 16 deep`,
	} {
		_, err := reply(t, text)
		if err == nil {
			t.Errorf("%q succeeds", text)
		} else if e := pgerr.From(err); !strings.HasPrefix(e.Message+"|"+e.Detail+"|"+e.Hint, want) {
			t.Errorf("%q gives %s|%s|%s\nwant %s", text, e.Message, e.Detail, e.Hint, want)
		}
	}
}

func TestAReadOnlyCallerChangesNothing(t *testing.T) {
	for text, refused := range map[string]bool{"trim table where table = t": true, "nest trim table where table = t": true, "nest show value x": false} {
		if _, err := testRegistry().Prepare(Caller{User: access.Admin, ReadOnly: true}, text); pgerr.Is(err, pgerr.ReadOnlySQLTransaction) != refused {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestSQLIsNoCommand(t *testing.T) {
	for _, text := range []string{"", "select 'nest", "nested", `"nest" a`, "show all", "(select 1)"} {
		if call, err := testRegistry().Prepare(Caller{User: access.Admin}, text); call != nil || err != nil {
			t.Errorf("%q gives %v and %v", text, call, err)
		}
	}
}

func TestMasked(t *testing.T) {
	for text, want := range map[string]string{
		"where user = a and password = demo and ip = x": "where user = a and password = ******** and ip = x",
		`PASSWORD="a b""c" and x`:                       "PASSWORD=******** and x",
		"set db_password to 'cut sho":                   "set db_password to ********",
		"password = !pw and secret = $S":                "password = !pw and secret = $S",
		"connection = postgres://u:p@ss@host/db":        "connection = postgres://u:********@host/db",
		`connection = "host=h password=pw dbname=d"`:    `connection = "host=h password=******** dbname=d"`,
		`{"db_password": "a\"b", "secretary": "Kim"}`:   `{"db_password": "********", "secretary": "Kim"}`,
		`{"password": {"type": "string"}}`:              `{"password": {"type": "string"}}`,
		"type the password to continue":                 "type the password to continue",
		"select password from users":                    "select password from users",
	} {
		if got := Masked(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestMaskedAfterTheKeyword(t *testing.T) {
	for text, want := range map[string]string{
		"create user a password 'x y' superuser":               "create user a password ******** superuser",
		"ALTER ROLE a ENCRYPTED PASSWORD'it''s';select 'b'":    "ALTER ROLE a ENCRYPTED PASSWORD********;select 'b'",
		`create user a password E'x\' y' login`:                "create user a password ******** login",
		"create user a password $t$x $$ y$t$ login":            "create user a password ******** login",
		"create user a password /* a /* b */ */ 'x'\n'y' z":    "create user a password /* a /* b */ */ ******** z",
		"create user a password 'it's a slip' login":           "create user a password ********",
		"create user a password hunter2; alter user b pasword": "create user a password ********; alter user b pasword",
		`creat user a pasword "x y`:                            "creat user a pasword ********",
		"create user a identified by hunter2":                  "create user a identified by ********",
		"connect dbms d where password hunter2 and ip = x":     "connect dbms d where password ******** and ip = x",
		"connect dbms d where password = x and ip = x":         "connect dbms d where password = ******** and ip = x",
		"alter user a password null":                           "alter user a password null",
		"select user, 'password', password is null":            "select user, 'password', password is null",
		"the user password expires":                            "the user password expires",
	} {
		if got := Masked(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	for _, c := range [][3]string{
		{"create user a password hunter2", `syntax error at or near "hunter2"`, `syntax error at or near "********"`},
		{"create user a password 'hunter2", `unterminated quoted string at or near "'hunter2"`, `unterminated quoted string at or near "********"`},
		{"create user a password 'x'", `role "a" already exists`, `role "a" already exists`},
	} {
		if got := MaskedError(c[0], c[1]); got != c[2] {
			t.Errorf("the error of %q is shown as %q", c[0], got)
		}
	}
}

func TestLines(t *testing.T) {
	lines, err := Lines("\ufeff# a comment\n\none\r\n<two\n three> # why\nfour")
	if want := []Line{{3, "one"}, {4, "two\n three"}, {6, "four"}}; err != nil || !slices.Equal(lines, want) {
		t.Errorf("got %+v and %v", lines, err)
	}
	if _, err := Lines("<one\ntwo"); !pgerr.Is(err, pgerr.SyntaxError) {
		t.Errorf("an open < gives %v", err)
	}
}
