package mqtt

import (
	"net"
	"slices"
	"strconv"

	"tributary/gateway/access"
	"tributary/gateway/ingest/mapping"
)

// restBroker stands for the node's own REST door.
const restBroker = "rest"

// settings are what a command says of a client.
type settings struct {
	Broker   string `json:"broker"`
	Port     int    `json:"port,omitempty"`
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
	TLS      bool   `json:"tls,omitempty"`
	CAFile   string `json:"ca_file,omitempty"`
	CertFile string `json:"cert_file,omitempty"`
	KeyFile  string `json:"key_file,omitempty"`
	// ClientID is empty unless the user chose one.
	ClientID string  `json:"client_id,omitempty"`
	Topics   []topic `json:"topics"`
	// Owner is the user in whose name messages are stored.
	Owner access.User `json:"owner"`
}

// topic is a filter and one mapping.
type topic struct {
	Filter string `json:"name"`
	QoS    byte   `json:"qos"`
	Policy string `json:"policy,omitempty"`
	// MaxTables is how many tables a dynamic topic may create.
	MaxTables int `json:"max_tables,omitempty"`
	mapping.Spec
}

// definition is a client as the setup file has it.
type definition struct {
	Number int `json:"number"`
	// Token is random. It names the client's receipts, and its session unless the user has.
	Token string `json:"token"`
	settings
}

type setup struct {
	// Last is the highest number that a client has had.
	Last    int          `json:"last"`
	Clients []definition `json:"clients"`
}

func (s settings) posted() bool { return s.Broker == restBroker }

func (s settings) dynamic() bool {
	return slices.ContainsFunc(s.Topics, func(t topic) bool { return t.Dynamic })
}

func (s settings) address() string {
	if s.posted() {
		return restBroker
	}
	return net.JoinHostPort(s.Broker, strconv.Itoa(s.Port))
}

// session is the client id. One that is made up has the 23 letters and digits that every broker must accept.
func (d definition) session() string {
	if d.ClientID != "" || d.posted() {
		return d.ClientID
	}
	return "tributary" + d.Token[:14]
}

// sameFlow reports whether two topics take the same messages to the same place.
func (s settings) sameFlow(a, b topic) bool {
	return a.Filter == b.Filter && (s.posted() || a.Policy == b.Policy && a.Database == b.Database && a.Table == b.Table)
}

// restates reports whether s is the client old, if perhaps with other columns or credentials.
func (s settings) restates(old settings) bool {
	return s.address() == old.address() && s.ClientID == old.ClientID && slices.EqualFunc(s.Topics, old.Topics, s.sameFlow)
}

// shared gives a filter whose messages both clients would take to one place.
func (s settings) shared(other settings) (filter string, ok bool) {
	for _, t := range s.Topics {
		for _, o := range other.Topics {
			if overlap(t.Filter, o.Filter) {
				o.Filter = t.Filter
			}
			if s.address() == other.address() && s.sameFlow(t, o) {
				return t.Filter, true
			}
		}
	}
	return "", false
}
