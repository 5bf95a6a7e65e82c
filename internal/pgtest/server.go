package pgtest

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// ErrNotInstalled means that PostgreSQL's programs were not found.
var ErrNotInstalled = errors.New("PostgreSQL 15 is not installed")

// Server is a PostgreSQL with code-point collation and UTC, in a folder of its own.
type Server struct {
	Port     int
	bin, dir string
	owner    *syscall.Credential
}

// Start makes and starts a server with settings of the form name=value.
func Start(settings ...string) (*Server, error) {
	s := &Server{bin: cmp.Or(os.Getenv("PGBIN"), "/usr/lib/postgresql/15/bin")}
	if _, err := os.Stat(filepath.Join(s.bin, "initdb")); err != nil {
		return nil, ErrNotInstalled
	}
	var err error
	if s.Port, err = FreePort(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "pgtest"); err != nil {
		return nil, err
	}
	options := fmt.Sprintf("-p %d -k %s -c listen_addresses=127.0.0.1 -c timezone=UTC -c jit=off -c max_connections=300", s.Port, s.dir)
	for _, setting := range settings {
		options += " -c " + setting
	}
	if err = s.leaveRoot(); err == nil {
		err = s.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
	}
	if err == nil {
		err = s.run("pg_ctl", "-w", "-l", filepath.Join(s.dir, "log"), "-o", options, "start")
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// URL is the connection string of one of the server's databases.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", s.Port, database)
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	_ = s.run("pg_ctl", "-m", "immediate", "stop")
	_ = os.RemoveAll(s.dir)
}

// leaveRoot hands the server to an ordinary user, as PostgreSQL will not run as root.
func (s *Server) leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return err
		}
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(s.dir, uid, gid)
}

func (s *Server) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(s.bin, program), append([]string{"-D", s.dir}, args...)...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, strings.TrimSpace(string(out)))
	}
	return nil
}

// FreePort finds a loopback port that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
