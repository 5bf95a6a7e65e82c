package command

import "tributary/dialect/pgerr"

// replaced has AnyLog's start-up commands that a node does without, each with what takes its place.
var replaced = map[string]string{
	"run tcp server":       "Start the node with --peer and --advertise.",
	"run rest server":      "Start the node with --http.",
	"run blockchain sync":  "Start the node with --join.",
	"run publisher":        "Start the node with --role publisher.",
	"run data distributor": "Start the replicas with the same --cluster.",
	"run data consumer":    "Start the replicas with the same --cluster.",
	"run scheduler":        "Leave it out: the scheduler always runs.",
	"run streamer":         "Leave it out: data is stored as it arrives.",
	"set buffer threshold": "Leave it out: data is stored as it arrives.",
}

// notNeeded is nil unless the text starts with one of those.
func notNeeded(text string) *pgerr.Error {
	for name, instead := range replaced {
		if _, ok := cutKeywords(unwrapped(text), name); ok {
			return syntaxError("AnyLog's command %q is not needed here", name).WithHint("%s See docs/from-anylog.md.", instead)
		}
	}
	return nil
}
