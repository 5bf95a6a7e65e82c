package settings

import (
	"slices"
	"strings"

	"tributary/dialect/pgerr"
)

// reader checks a value, notes its meaning in v, and gives it as SHOW prints it.
type reader func(v *Values, name, value string) (string, error)

// listKind says what SET makes of several items.
type listKind int

const (
	single listKind = iota
	listOfWords
	listOfNames
)

type definition struct {
	name, initial string
	// read is nil for a setting that cannot be changed.
	read        reader
	description string
	list        listKind
	// reported settings are sent to the client at the start and when they change.
	reported bool
	// A transaction's mode follows a default, which leads it.
	follows, leads string
}

const readCommitted = "read committed"

var (
	isolation = choice([]string{readCommitted, "read uncommitted"}, "repeatable read", "serializable")
	anyBool   = boolean(func(*Values, bool) {})
)

// definitions is in the order of SHOW ALL.
var definitions = []*definition{
	{name: "application_name", read: anyText, reported: true, description: "What the client calls itself."},
	{name: "bytea_output", initial: "hex", read: choice([]string{"hex"}, "escape"), description: "How bytea is printed."},
	{name: "check_function_bodies", initial: on, read: anyBool, description: "Has no effect: there are no user functions."},
	{name: "client_encoding", initial: "UTF8", read: clientEncoding, reported: true, description: "The client's character set."},
	{name: "client_min_messages", initial: "notice", read: messageLevel, description: "The least level of message that is sent."},
	{name: "DateStyle", initial: "ISO, MDY", read: dateStyle, list: listOfWords, reported: true, description: "How dates are read and printed."},
	{name: DefaultIsolation, initial: readCommitted, read: isolation, leads: Isolation, description: "The isolation level of new transactions."},
	{name: DefaultReadOnly, initial: off, read: anyBool, leads: ReadOnly, reported: true, description: "Whether new transactions are read-only."},
	{name: "extra_float_digits", initial: "1", read: floatDigits, description: "Floats are printed in their shortest exact form."},
	{name: "idle_in_transaction_session_timeout", initial: "0", read: noTimeout, description: "Only the node's --idle-timeout ends an idle transaction."},
	{name: "idle_session_timeout", initial: "0", read: noTimeout, description: "Only the node's --idle-timeout ends an idle session."},
	{name: "in_hot_standby", initial: off, reported: true, description: "Every node takes writes."},
	{name: "integer_datetimes", initial: on, reported: true, description: "Times are whole microseconds."},
	{name: "IntervalStyle", initial: "postgres", read: choice([]string{"postgres"}, "postgres_verbose", "sql_standard", "iso_8601"), reported: true, description: "How intervals are printed."},
	{name: "is_superuser", initial: on, reported: true, description: "Whether the user is the administrator."},
	{name: "jit", initial: off, read: anyBool, description: "Has no effect: queries are not compiled."},
	{name: "lc_collate", initial: "C", description: "Text sorts by code point."},
	{name: "lc_ctype", initial: "C.UTF-8", description: "Letters are those of Unicode."},
	{name: "lock_timeout", initial: "0", read: lockTimeout, description: "Has no effect: transactions hold no locks."},
	{name: "max_identifier_length", initial: "63", description: "The most bytes in a name."},
	{name: "max_index_keys", initial: "32", description: "The most columns in an index."},
	{name: "password_encryption", initial: "scram-sha-256", read: choice([]string{"scram-sha-256"}, "md5"), description: "How passwords are kept."},
	{name: "role", initial: "none", read: noRole, description: "A session takes on no other role."},
	{name: "row_security", initial: on, read: anyBool, description: "Has no effect: there are no row policies."},
	{name: "search_path", initial: `"$user", public`, read: searchPath, list: listOfNames, description: "The schemas in which names are looked up."},
	{name: "server_encoding", initial: "UTF8", reported: true, description: "The character set of stored text."},
	{name: "server_version", initial: "15.0", reported: true, description: "The PostgreSQL whose answers are given."},
	{name: "server_version_num", initial: "150000", description: "server_version as a number."},
	{name: "session_authorization", read: sameUser, reported: true, description: "The session's user."},
	{name: "standard_conforming_strings", initial: on, read: alwaysOn, reported: true, description: "A backslash in a plain string is itself."},
	{name: "statement_timeout", initial: "0", read: statementTimeout, description: "How long a statement may run; 0 is no limit."},
	{name: "synchronous_commit", initial: on, read: choice([]string{on, off, "local", "remote_write", "remote_apply"}), description: "Has no effect: every commit is durable."},
	{name: "TimeZone", initial: "UTC", read: timeZone, reported: true, description: "The zone in which times are read and printed."},
	{name: Isolation, read: isolation, follows: DefaultIsolation, description: "This transaction's isolation level."},
	{name: ReadOnly, read: anyBool, follows: DefaultReadOnly, description: "Whether this transaction is read-only."},
	{name: "tributary.ack_replicas", initial: "1", read: ackReplicas, description: "How many replicas must hold a write before it is acknowledged."},
	{name: Cluster, read: cluster, description: "The cluster to which inserts go."},
	{name: "tributary.pushdown", initial: on, read: boolean(func(v *Values, b bool) { v.Pushdown = b }), description: "Whether operators compute what they can."},
	{name: Subset, initial: off, read: boolean(func(v *Values, b bool) { v.Subset = b }), description: "Whether a query may leave out unreachable clusters."},
}

var byName = func() map[string]*definition {
	m := make(map[string]*definition, len(definitions))
	for _, d := range definitions {
		m[strings.ToLower(d.name)] = d
	}
	return m
}()

// changeable finds what a SET names. As in PostgreSQL, a dotted name is the client's own.
func changeable(name string) (*definition, error) {
	key := strings.ToLower(name)
	d, ok := byName[key]
	switch {
	case ok && d.read == nil:
		return nil, pgerr.New(pgerr.CantChangeRuntimeParameter, "parameter %q cannot be changed", name)
	case ok:
		return d, nil
	case strings.Contains(key, ".") && !strings.HasPrefix(key, "tributary."):
		return &definition{name: name, read: anyText}, nil
	}
	return nil, unrecognized(name)
}

func unrecognized(name string) error {
	return pgerr.New(pgerr.UndefinedObject, "unrecognized configuration parameter %q", name)
}

// Entry is a setting under its proper name.
type Entry struct{ Name, Value, Description string }

// Show finds one setting.
func (v *Values) Show(name string) (Entry, error) {
	value, ok := v.Get(name)
	if !ok {
		return Entry{}, unrecognized(name)
	}
	if d, ok := byName[strings.ToLower(name)]; ok {
		return Entry{d.name, value, d.description}, nil
	}
	return Entry{Name: name, Value: value}, nil
}

// All lists the settings of SHOW ALL.
func (v *Values) All() []Entry {
	all := make([]Entry, len(definitions))
	for i, d := range definitions {
		value, _ := v.Get(d.name)
		all[i] = Entry{d.name, value, d.description}
	}
	return all
}

// Initial gives the value that one of All starts with, and whether it keeps that for good.
func Initial(name string) (value string, fixed bool) {
	d := byName[strings.ToLower(name)]
	return d.initial, d.read == nil
}

// Reports lists what must be sent to a client that last heard of known, which is nil at the start.
func (v *Values) Reports(known *Values) []Entry {
	if v == known {
		return nil
	}
	return slices.DeleteFunc(v.All(), func(e Entry) bool {
		if !byName[strings.ToLower(e.Name)].reported {
			return true
		}
		if known == nil {
			return false
		}
		old, _ := known.Get(e.Name)
		return old == e.Value
	})
}
