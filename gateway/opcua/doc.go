// Package opcua keeps a node's OPC UA clients. Each browses a server, puts its hierarchy in the namespace,
// and stores its variables' values in one table, to which the leaves are tied by a tag.
//
// A client has two goroutines. The subscriber holds the connection, and makes it anew from the start after any
// failure. The recorder stores what the subscriber has queued, so a slow store does not cost the subscription.
// Nothing is kept on disk before it is stored: a server does not keep values for a client that has gone.
package opcua
