package node

import (
	"path/filepath"

	"tributary/gateway/command"
	"tributary/gateway/command/databases"
	"tributary/gateway/command/namespace"
	"tributary/gateway/command/policies"
	"tributary/gateway/command/publishing"
	"tributary/gateway/command/query"
	"tributary/gateway/command/replication"
	"tributary/gateway/command/retire"
	"tributary/gateway/command/schedule"
	"tributary/gateway/command/script"
	"tributary/gateway/command/status"
	"tributary/gateway/command/streaming"
	"tributary/gateway/command/tables"
	"tributary/gateway/command/variables"
	"tributary/gateway/mqtt"
	"tributary/gateway/opcua"
)

// setup is the file in which the node keeps one kind of what commands have set up.
func (n *Node) setup(name string) string { return filepath.Join(n.path(setupFolder), name+".json") }

// commands is the registry. It only takes the node's services and does not use them, so the manual needs no node.
func (n *Node) commands() *command.Registry {
	r := command.NewRegistry(n.dictionary.Get, n.gateway.View, n.config.Log)
	r.Add("Variables", variables.Commands(n.dictionary)...)
	r.Add("Node", status.Commands(n.status())...)
	r.Add("Node", status.Fingerprints(n.status()))
	r.Add("Node", script.Commands(n.gateway)...)
	r.Add("Databases", databases.Commands(databases.Node{Ledger: n.gateway, Operator: n.operator})...)
	r.Add("Tables", tables.Commands(n.gateway)...)
	r.Add("Partitions", tables.Partitions(n.gateway)...)
	r.Add("Schedules", schedule.Commands(n.scheduler)...)
	r.Add("Ledger", policies.Commands(n.gateway, n.gossip)...)
	r.Add("Look-ups", policies.LookUps(n.gateway, n.gossip)...)
	r.Add("Namespace", namespace.Commands(n.gateway)...)
	r.Add("Remote", query.RunClient(n.gateway))
	r.Add("Queries", query.SQL(n.gateway))
	r.Add("Ingest", mqtt.Commands(n.messages)...)
	r.Add("Ingest", opcua.Commands(n.opcua)...)
	r.Add("Ingest", streaming.Commands(n.ingest)...)
	r.Add("Ingest", publishing.Commands(n.gateway, n.publisher)...)
	r.Add("Replication", replication.Commands(n.operator)...)
	r.Add("Replication", retire.Commands(retire.Node{Name: n.config.Name, Gateway: n.gateway, Gossip: n.gossip})...)
	return r
}

// Registry reads and runs commands as the node's doors do.
func (n *Node) Registry() *command.Registry { return n.commands() }

// Commands is a registry to list and describe. Its commands cannot be run.
func Commands() *command.Registry { return new(Node).commands() }

func (n *Node) presets() map[string]string {
	master, _ := n.gossip.Master()
	return map[string]string{
		"!data_dir": n.config.Data, "!dbms_dir": n.path(sqliteFolder), "!watch_dir": n.path(watchFolder),
		"!node_name": n.config.Name, "!ledger_conn": master,
	}
}
