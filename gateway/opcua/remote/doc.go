// Package remote is a session with an OPC UA server: logging in, browsing and subscribing.
//
// The messages, their encoding and the cryptography are gopcua's. Its client and its decoder are not used. They read on a
// goroutine of their own, where a malformed message is a panic that nobody can recover; they allocate whatever a length
// claims; they take the certificate that answers in place of the one that was trusted; and they discard the bodies of
// unknown structures, and the reason for which a server hangs up.
//
// A Session has no goroutine and one request under way at a time. It dials only the address that it was given, and
// never reconnects: after an error, close it and open another.
package remote
