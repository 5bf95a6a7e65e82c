// Package format is the one refusal of what a later release has stored. Each format keeps its
// own version beside its code; docs/storage.md lists them, and says when one must rise.
package format

import (
	"errors"

	"tributary/dialect/pgerr"
)

// Check fails if what, such as a file's path, has a later version than the last that this release reads.
func Check(what string, found, reads int) error {
	if found <= reads {
		return nil
	}
	return newer{pgerr.New(pgerr.FeatureNotSupported, "%s has format %d, from a newer Tributary, and this one reads up to format %d: "+
		"upgrade Tributary, or restore a backup that this release made", what, found, reads)}
}

// OnlyNewer gives the refusal of Check within err, or nil. Other faults are for whoever opens the thing to report.
func OnlyNewer(err error) error {
	if refusal, ok := errors.AsType[newer](err); ok {
		return refusal
	}
	return nil
}

type newer struct{ cause *pgerr.Error }

func (n newer) Error() string { return n.cause.Message }
func (n newer) Unwrap() error { return n.cause }
