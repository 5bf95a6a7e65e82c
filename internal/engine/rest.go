package engine

// Rest closes all idle connections but one, and gives the system what the process's C allocators keep for reuse.
func (e *Engine) Rest() {
	e.mu.Lock()
	if d := e.database; d != nil {
		d.mu.Lock()
		d.keepIdle(1)
		d.mu.Unlock()
	}
	e.mu.Unlock()
	returnFreed()
}

// Forget stops DuckDB, unless a query is using it. The next that needs it starts it again.
func (e *Engine) Forget() {
	e.mu.Lock()
	defer e.mu.Unlock()
	d := e.database
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.busy == 0 {
		e.database, d.closed = nil, true
		d.trim()
	}
}
