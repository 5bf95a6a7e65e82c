package mqtt

import (
	"encoding/json"
	"net"
	"slices"
	"strconv"
	"strings"

	"tributary/gateway/command"
	"tributary/gateway/ingest/mapping"
)

const (
	plainPort, tlsPort              = 1883, 8883
	defaultMaxTables, mostMaxTables = 1000, 100_000
)

func readSettings(a *command.Args) settings {
	o := a.Where().Require("broker", "topic")
	s := settings{Broker: strings.ToLower(o.Text("broker", restBroker)), Owner: a.Caller.User, User: o.Text("user", ""),
		Password: o.Text("password", ""), ClientID: o.Text("client_id", ""), CAFile: o.Text("ca_file", "")}
	s.CertFile, s.KeyFile = o.Text("cert_file", ""), o.Text("key_file", "")
	hasFiles := s.CAFile != "" || s.CertFile != ""
	s.TLS, s.Port = o.Bool("tls", hasFiles), plainPort
	if s.KeyFile != "" && s.CertFile == "" {
		a.Failf("key_file needs cert_file")
	}
	if hasFiles && !s.TLS {
		a.Failf("ca_file and cert_file cannot go with tls = false")
	}
	if s.TLS {
		s.Port = tlsPort
	}
	if host, port, err := net.SplitHostPort(s.Broker); err == nil {
		if number, err := strconv.ParseUint(port, 10, 16); err == nil {
			s.Broker, s.Port = host, int(number)
		}
	}
	s.Port = o.Int("port", s.Port, 1, 1<<16-1)
	if s.Broker == "" || strings.ContainsAny(s.Broker, "/@") {
		a.Failf("broker must be rest, a host, or a host and its port")
	}
	if max(len(s.User), len(s.Password), len(s.ClientID)) > maxString {
		a.Failf("user, password and client_id may each have at most %d bytes", maxString)
	}
	// AnyLog's scripts give these, and nothing here depends on them.
	o.Bool("log", false)
	o.Get("user-agent")
	qos := o.Int("qos", 1, 0, 2)
	for _, group := range o.All("topic") {
		a.Within(group, func(inner *command.Args) { s.Topics = append(s.Topics, readTopic(inner, qos)...) })
	}
	if s.posted() {
		return settings{Broker: restBroker, Owner: s.Owner, Topics: s.Topics}
	}
	return s
}

// readTopic gives a topic for each policy that is named, or else one.
func readTopic(a *command.Args, qos int) (topics []topic) {
	o := a.Pairs().Require("name")
	t := topic{Filter: o.Text("name", "#"), QoS: byte(min(1, o.Int("qos", qos, 0, 2))),
		Spec: mapping.Spec{Database: nameOrBring(o, "dbms"), Table: nameOrBring(o, "table"), Readings: o.Text("readings", "")}}
	a.Fail(checkFilter(t.Filter))
	readDynamic(a, o, &t)
	for _, key := range o.Keys() {
		if name, ok := strings.CutPrefix(key, "column."); ok {
			value, _ := o.Get(key)
			t.Columns = append(t.Columns, readColumn(a, name, value))
		}
	}
	for _, id := range o.All("policy") {
		if t.Policy = id.Text; t.Columns != nil || t.Readings != "" {
			a.Failf("a topic takes its columns and readings from a policy or has its own, and not both")
		}
		if !slices.ContainsFunc(topics, func(other topic) bool { return other.Policy == t.Policy }) {
			topics = append(topics, t)
		}
	}
	if topics == nil {
		if o.Require("dbms"); !t.Dynamic {
			o.Require("table")
		}
		topics = []topic{t}
	}
	o.Check()
	return topics
}

func readDynamic(a *command.Args, o *command.Options, t *topic) {
	t.Dynamic = o.Bool("dynamic", false)
	_, bounded := o.Get("max_tables")
	switch {
	case !t.Dynamic && bounded:
		a.Failf("max_tables needs dynamic = true")
	case !t.Dynamic:
	case t.Table != "" || len(o.All("policy")) > 0:
		a.Failf("dynamic = true gives each topic a table of its own, and cannot go with table or policy")
	case mapping.IsBring(t.Database):
		a.Failf("dynamic = true needs the name of a dbms, and cannot bring it")
	default:
		t.MaxTables = o.Int("max_tables", defaultMaxTables, 0, mostMaxTables)
	}
}

func nameOrBring(o *command.Options, key string) string {
	if text := o.Text(key, ""); mapping.IsBring(text) {
		return text
	}
	return o.Name(key)
}

// readColumn reads what follows "column." in a key, and the key's value.
func readColumn(a *command.Args, key string, value command.Value) (c mapping.Column) {
	if value.Form != command.Group {
		c.Name, c.Type, _ = strings.Cut(key, ".")
		setSource(&c, value)
		return c
	}
	c.Name = key
	a.Within(value, func(inner *command.Args) {
		o := inner.Pairs().Require("value")
		c.Type, c.Root, c.Required = o.Text("type", ""), o.Bool("root", false), !o.Bool("optional", true)
		if otherwise, ok := o.Get("default"); ok {
			c.Default = constant(otherwise)
		}
		source, _ := o.Get("value")
		setSource(&c, source)
	})
	return c
}

func setSource(c *mapping.Column, v command.Value) {
	if mapping.IsBring(v.Text) || strings.HasPrefix(v.Text, "[") {
		c.Bring = v.Text
	} else {
		c.Default = constant(v)
	}
}

// constant is a value as JSON, in the form that the setup file gives back.
func constant(v command.Value) json.RawMessage {
	text, err := json.Marshal(json.RawMessage(v.Text))
	if err != nil || v.Form == command.Quoted {
		text, _ = json.Marshal(v.Text) // every string can be encoded
	}
	return text
}
