package node

import (
	"fmt"
	"slices"

	"tributary/gateway/command/status"
	"tributary/gateway/mqtt"
	"tributary/gateway/publisher"
	"tributary/internal/backup"
)

const journalFolder = backup.JournalFolder

func (n *Node) spooling() bool {
	return n.publisher != nil && slices.ContainsFunc(n.publisher.Clusters(), func(s publisher.Status) bool { return s.Bytes > 0 })
}

func (n *Node) openMessageClients() (err error) {
	n.messages, err = mqtt.Open(mqtt.Config{Setup: n.setup("msg_clients"), Journals: n.path(journalFolder),
		Sink: n.sink, Received: &n.doors.MQTT, Rejected: n.rejected, View: n.gateway.View, Publish: n.gateway.Publish, Spooling: n.spooling, Log: n.config.Log})
	if err != nil {
		return err
	}
	n.atStop(infallible(n.messages.Close))
	n.atDrain("msg client", n.messages.Drain)
	n.processes.Add("msg client", func() (status.State, string) {
		all, subscribed := n.messages.Count()
		if all == 0 {
			return status.Off, "the node has no message client"
		}
		return status.Running, fmt.Sprintf("subscribed: %d of %d", subscribed, all)
	})
	return nil
}
