package peer

import (
	"fmt"
	"strconv"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Version is that of all that nodes say to each other. It covers gossip too, as no node joins memberlist before a call has succeeded.
const Version = 1

// Every release keeps these two: a method's path begins with the version, and a server that does not
// speak that version answers with this code, and its own newest version as the message.
const (
	pathPrefix     = "/tributary.v%d."
	versionRefused = codes.FailedPrecondition
)

var ownPrefix = fmt.Sprintf(pathPrefix, Version)

func path(method string) string { return ownPrefix + method }

// otherVersion is the version of a node that does not speak ours.
type otherVersion int

func (v otherVersion) Error() string {
	older := "this node"
	if v < Version {
		older = "that node"
	}
	return fmt.Sprintf("it speaks version %d of the peer protocol, and this node version %d: upgrade Tributary on %s", int(v), Version, older)
}

// versionIn gives the version of a path, unless that is ours or it has none.
func versionIn(path string) (theirs otherVersion, other bool) {
	_, err := fmt.Sscanf(path, pathPrefix, &theirs)
	return theirs, err == nil && theirs != Version
}

func refuseVersion() error { return status.Error(versionRefused, strconv.Itoa(Version)) }

// asOtherVersion reads a server's refuseVersion, and leaves any other error as it is.
func asOtherVersion(err error) error {
	s := status.Convert(err)
	if theirs, malformed := strconv.Atoi(s.Message()); s.Code() == versionRefused && malformed == nil {
		return otherVersion(theirs)
	}
	return err
}
