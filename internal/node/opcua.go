package node

import (
	"fmt"

	"tributary/gateway/command/status"
	"tributary/gateway/opcua"
)

const opcuaFolder = "opcua"

func (n *Node) openOPCUAClients() (err error) {
	n.opcua, err = opcua.Open(opcua.Config{Setup: n.setup("opcua_clients"), Folder: n.path(opcuaFolder), Name: n.config.Name,
		Gateway: n.gateway, Sink: n.doors.OPCUA.Counting(n.sink), Log: n.config.Log})
	if err != nil {
		return err
	}
	n.atStop(infallible(n.opcua.Close))
	n.atDrain("opcua client", n.opcua.Drain)
	n.processes.Add("opcua client", func() (status.State, string) {
		all, subscribed := n.opcua.Count()
		if all == 0 {
			return status.Off, "the node has no OPC UA client"
		}
		return status.Running, fmt.Sprintf("subscribed: %d of %d", subscribed, all)
	})
	return nil
}
