package backup

import (
	"path"
	"slices"

	"tributary/operator"
)

// What a backup knows of a node's folder.
const (
	LockFile      = "lock"
	LedgerFile    = "ledger.db"
	RejectedFile  = "rejected.db"
	SetupFolder   = "setup"
	JournalFolder = "mqtt"
	SpoolFolder   = "spool"
	// UnfinishedFile lies in a folder until it has been restored.
	UnfinishedFile = "restoring"
)

// plainFiles are replaced whole, so each may be copied as it is. A request that is set aside meanwhile is met later.
var plainFiles = []string{SetupFolder + "/*.json", JournalFolder + "/*.journal", SpoolFolder + "/*.request", SpoolFolder + "/undelivered/*"}

// belongs reports whether an archive may hold a file.
func belongs(name string, databases []operator.Saved) bool {
	return name == LedgerFile || name == RejectedFile ||
		slices.ContainsFunc(databases, func(s operator.Saved) bool { return s.Store != "" && s.File() == name }) ||
		slices.ContainsFunc(plainFiles, func(pattern string) bool {
			matches, _ := path.Match(pattern, name) // the patterns are well formed
			return matches
		})
}

// complete fails if an archive lacks a file that a node needs.
func complete(c Contents, has map[string]bool) error {
	needed := []string{databasesMember, LedgerFile}
	for _, s := range c.Databases {
		if s.Store != "" {
			needed = append(needed, s.File())
		}
	}
	for _, name := range needed {
		if !has[name] {
			return damaged("it lacks %s", name)
		}
	}
	return nil
}
