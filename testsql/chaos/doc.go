// Package chaos tests replication and failover on real processes, under seeded faults. Its tests drive the nodes
// as any client would and record what they are told; package history judges that record, and package links cuts the network.
package chaos
