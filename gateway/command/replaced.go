package command

import "tributary/dialect/pgerr"

// replaced has AnyLog's start-up commands that a node does without, each with what takes its place.
var replaced = map[string]string{
	"run tcp server":       "start the node with --peer and --advertise",
	"run rest server":      "start the node with --http",
	"run blockchain sync":  "start the node with --join",
	"run publisher":        "start the node with --role publisher",
	"run data distributor": "start the replicas with the same --cluster",
	"run data consumer":    "start the replicas with the same --cluster",
	"run scheduler":        "the scheduler always runs",
	"run streamer":         "data is stored as it arrives",
	"set buffer threshold": "data is stored as it arrives",
}

// notNeeded is nil unless the text starts with one of those.
func notNeeded(text string) *pgerr.Error {
	for name, instead := range replaced {
		if _, ok := cutKeywords(unwrapped(text), name); ok {
			return syntaxError("AnyLog's command %q is not needed here: %s", name, instead).
				WithHint("docs/from-anylog.md says how to move a script.")
		}
	}
	return nil
}
