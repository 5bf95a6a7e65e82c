package opcua

import (
	"encoding/hex"
	"strings"

	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/gateway/opcua/remote"
	"tributary/ledger/uns"
)

const (
	defaultMaxNodes, mostNodes = 10_000, 1_000_000
	// The intervals are in milliseconds.
	defaultInterval, longestInterval = 1000, 3_600_000
)

// setup is what the node keeps.
type setup struct {
	// Last is the highest number that a client has had.
	Last    int          `json:"last"`
	Clients []definition `json:"clients"`
	// Servers has, by host and port, the fingerprint of each server's certificate.
	Servers map[string]string `json:"servers,omitempty"`
}

// definition is a client.
type definition struct {
	Number int `json:"number"`
	// Root is the scope's node by its namespace's URI, once the server has been reached.
	Root string `json:"root,omitempty"`
	settings
}

// settings are what a command says of a client.
type settings struct {
	source
	Owner     access.User `json:"owner"`
	Namespace uns.Path    `json:"namespace"`
	Database  string      `json:"database"`
	Table     string      `json:"table"`
	Interval  int         `json:"interval"`
}

// source is a part of a server, and how to reach it.
type source struct {
	remote.Target
	remote.Scope
	// The files are read at each connection.
	CertFile       string `json:"cert_file,omitempty"`
	KeyFile        string `json:"key_file,omitempty"`
	ServerCertFile string `json:"server_cert_file,omitempty"`
}

func readSource(a *command.Args, o *command.Options) (s source) {
	o.Require("url")
	s.Target = remote.Target{URL: o.Text("url", "opc.tcp://localhost"), User: o.Text("user", ""), Password: o.Text("password", ""),
		Security:      remote.Security(o.Choice("security", string(remote.Encrypt), string(remote.None), string(remote.Sign), string(remote.Encrypt))),
		Policy:        o.Choice("policy", "", strings.Fields(strings.ToLower(strings.Join(remote.Policies, " ")))...),
		ClearPassword: o.Bool("clear_password", false), Fingerprint: strings.ToLower(strings.ReplaceAll(o.Text("server_fingerprint", ""), ":", ""))}
	s.Scope = remote.Scope{Node: o.Text("node", remote.Objects), Depth: o.Int("depth", 0, 1, uns.MaxDepth),
		MaxNodes: o.Int("max_nodes", defaultMaxNodes, 1, mostNodes), Properties: o.Bool("properties", false)}
	s.CertFile, s.KeyFile, s.ServerCertFile = o.Text("cert_file", ""), o.Text("key_file", ""), o.Text("server_cert_file", "")

	_, err := remote.Address(s.URL)
	a.Fail(err)
	a.Fail(remote.CheckNodeID(s.Node))
	switch sum, err := hex.DecodeString(s.Fingerprint); {
	case s.Fingerprint != "" && (err != nil || len(sum) != 32):
		a.Failf("server_fingerprint must be a SHA-256, in 64 hexadecimal digits")
	case s.Fingerprint != "" && s.ServerCertFile != "":
		a.Failf("give server_cert_file or server_fingerprint, and not both")
	case s.Password != "" && s.User == "":
		a.Failf("password needs user")
	case s.KeyFile != "" && s.CertFile == "":
		a.Failf("key_file needs cert_file")
	case s.Security == remote.None && (s.Policy != "" || s.CertFile != ""):
		a.Failf("policy and cert_file cannot go with security = none")
	case s.Security == remote.None && s.User == "" && s.Fingerprint+s.ServerCertFile != "":
		a.Failf("with security = none and no user, nothing can verify the server's certificate")
	}
	return s
}

func readSettings(a *command.Args) settings {
	o := a.Where().Require("url", "dbms", "namespace")
	s := settings{source: readSource(a, o), Owner: a.Caller.User, Database: o.Name("dbms"), Table: o.Name("table"),
		Interval: o.Int("interval", defaultInterval, 10, longestInterval)}
	var err error
	s.Namespace, err = uns.ParsePath(o.Text("namespace", "absent"))
	if a.Fail(err); s.Table == "" {
		s.Table = uns.TableName(s.Namespace)
	}
	return s
}
