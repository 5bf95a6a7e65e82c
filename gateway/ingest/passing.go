package ingest

import "tributary/dialect/pgerr"

// Passing reports whether the cause of a Sink's error lies with a node and not with the request, so that a later try may succeed.
func Passing(err error) bool {
	switch pgerr.From(err).Code[:2] {
	case "08", "40", "53", "55", "57", "58":
		return true
	}
	return false
}
