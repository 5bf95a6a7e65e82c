package process

// Running tells whether the process that Start last started has not ended.
func (n *Node) Running() bool {
	select {
	case <-n.exited:
		return false
	default:
		return n.command != nil
	}
}
