package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"tributary/dialect/pgerr"
	"tributary/ledger"
)

// This file takes what a node needs of its machine. Each failure is one line that says what to do.

func (n *Node) lockFolder(ctx context.Context) error {
	if err := os.MkdirAll(n.config.Data, 0o700); err != nil {
		return n.folderError(err)
	}
	lock := flock.New(n.path(lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return n.folderError(err)
	case !locked:
		return fmt.Errorf("the data folder %s is in use by another node: stop that one, or choose another folder with --data", n.config.Data)
	}
	n.atStop(lock.Unlock)
	// SQLite would open a file that it may only read, and fail at the first write.
	for _, name := range []string{ledgerFile, rejectedFile, sqliteFolder, setupFolder} {
		if err := unix.Access(n.path(name), unix.W_OK); errors.Is(err, fs.ErrPermission) {
			return n.folderError(fmt.Errorf("%s: %w", name, err))
		}
	}
	if err := n.checkRestored(); err != nil {
		return err
	}
	if err := n.checkFormats(ctx); err != nil {
		return err
	}
	// What a crash left there is of no use.
	if err := os.RemoveAll(n.path(tempFolder)); err != nil {
		return err
	}
	return os.Mkdir(n.path(tempFolder), 0o700)
}

// withRemedy says what to do if the start has failed at a file of the folder that the node may not write, or has no room for.
func (n *Node) withRemedy(err error) error {
	failed, atFile := errors.AsType[*fs.PathError](err)
	if atFile && strings.HasPrefix(failed.Path, n.config.Data+string(os.PathSeparator)) &&
		(errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOSPC)) {
		return n.folderError(failed)
	}
	return err
}

func (n *Node) folderError(err error) error {
	remedy := "choose"
	switch {
	case errors.Is(err, fs.ErrPermission):
		remedy = fmt.Sprintf("give it and its files to user %d, or choose", os.Geteuid())
	case errors.Is(err, syscall.ENOSPC):
		remedy = "make room on its disk, or choose"
	}
	return fmt.Errorf("cannot write to the data folder %s (%w): %s another folder with --data", n.config.Data, err, remedy)
}

func (n *Node) listen(flag, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, listenError(flag, address, err)
	}
	// Its server closes it first, unless the start fails before there is one.
	n.atStop(infallible(func() { _ = listener.Close() }))
	return listener, nil
}

func listenError(flag, address string, err error) error {
	failed, isListen := errors.AsType[*net.OpError](err)
	switch {
	case !isListen:
		return err
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("%s is in use (%s): stop the program that has it, or choose another address with %s", address, strings.ToUpper(failed.Net), flag)
	case errors.Is(err, syscall.EADDRNOTAVAIL):
		return fmt.Errorf("%s is not an address of this machine: give one that is, or 0.0.0.0, with %s", address, flag)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("this user may not listen on %s: choose a port above 1023 with %s", address, flag)
	}
	return fmt.Errorf("cannot listen on %s (%w): choose another address with %s", address, failed.Err, flag)
}

// reachStore keeps an operator that could store nothing from joining the network.
func (n *Node) reachStore(ctx context.Context) error {
	c := n.config
	if c.Store == SQLite || !slices.Contains(c.Roles, ledger.Operator) {
		return nil
	}
	_, err := c.location().Exists(ctx, ledger.DefaultDatabase)
	if err == nil {
		return nil
	}
	failure, remedy := pgerr.From(err), "start that server, or correct --store"
	switch failure.Code {
	case pgerr.InvalidPassword:
		remedy = "correct the user and the password in --store"
	case pgerr.InvalidAuthorizationSpecification:
		remedy = "correct the user in --store, or let it in by the server's pg_hba.conf"
	case pgerr.InvalidCatalogName, pgerr.InsufficientPrivilege:
		remedy = "end --store with a database that its user may connect to"
	case pgerr.NameTooLong:
		remedy = "shorten --store-prefix"
	}
	// The driver has a line for each try, with TLS and without, and the last says most.
	reason, tries, several := strings.Cut(failure.Message, "\n")
	if several {
		reason += " " + strings.TrimSpace(tries[strings.LastIndexByte(tries, '\n')+1:])
	}
	return fmt.Errorf("%s: %s", reason, remedy)
}
