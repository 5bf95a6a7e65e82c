// Package peer carries calls between nodes: gRPC without generated code, on one
// port that it shares with memberlist.
//
// A method is declared once, as a Unary or a Stream, and both sides use that
// declaration. A call ends in one of three ways besides success: the handler's
// *pgerr.Error, whole; the caller's own context's error; or an *Unreachable.
//
// A server sends a heartbeat down every connection. So a frozen or vanished peer
// is told from a slow answer by silence, and calls need no timeout of their own.
//
// With a secret, every connection is mutual TLS and every packet is sealed, beneath
// gRPC and memberlist. Without one, nothing is sent beyond loopback.
package peer
