// Package clients tests the programs and drivers that people point at a node, as they come. Each
// test runs one client against a real PostgreSQL and against a network, and compares what it saw.
package clients
