// Package mqtt is the node's message clients: those that subscribe to an MQTT 5 broker, and those whose
// messages are posted to the REST door.
//
// A subscriber takes all that has arrived as one batch, writes it to its journal, stores it, and only then
// acknowledges it. The journal is what makes a message count once. A batch that a crash interrupted is stored
// again under the same receipts, which any sink recognises, wherever it sent the rows. And a message that the
// broker delivers again, as its acknowledgement was lost, is known by the mark that the journal has of it.
package mqtt
