// Package ledger holds the network's policies: what nodes, databases and tables
// there are, and where rows lie. It has no network code.
//
// A node appends entries to a signed hash chain. The chain's key lives only in
// the process that made it, so a restored or cloned disk cannot fork a chain.
// The ledger is the union of all chains, folded into an immutable View. Equal
// entries give equal views, in whatever order they arrived.
//
// An entry names the revisions that it supersedes, so revisions made at once are
// known as rivals. Those of a table merge; of anything else the latest wins. A drop
// removes only the revisions that its author had seen, except that a dropped
// table or database is gone for good, with whatever was done to it meanwhile.
//
// A master's entries seal revisions. Among rivals, and among tables of one name,
// the first to be sealed wins. Claims to serial values are decided by their clocks alone.
package ledger
