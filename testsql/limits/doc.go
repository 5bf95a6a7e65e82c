// Package limits tries each limit of docs/limits.md just inside and just outside, and soaks a network in
// many connections. Its nodes are real processes that are killed if they pass a cap on their memory, which needs Linux.
package limits
