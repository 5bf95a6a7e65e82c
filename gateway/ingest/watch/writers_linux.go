package watch

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// writersOf asks for a read lease, which the kernel refuses while any process has the file open for writing.
// It gives leases only to the file's owner, or to a process with CAP_LEASE.
func writersOf(file *os.File) writers {
	switch _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK); {
	case errors.Is(err, unix.EAGAIN):
		// NFS says the same whenever its server has not delegated the file.
		var fs unix.Statfs_t
		if unix.Fstatfs(int(file.Fd()), &fs) == nil && isRemote(uint32(fs.Type)) {
			return unknown
		}
		return some
	case err != nil:
		return unknown
	}
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	return none
}

func isRemote(filesystem uint32) bool {
	return filesystem == unix.NFS_SUPER_MAGIC || filesystem == unix.CIFS_SUPER_MAGIC || filesystem == unix.SMB2_SUPER_MAGIC
}
