package pgtest

import "path/filepath"

// Restart ends the server as a crash would, and returns once it has recovered on the same port.
func (s *Server) Restart() error {
	return s.run("pg_ctl", "-w", "-m", "immediate", "-l", filepath.Join(s.dir, "log"), "restart")
}
