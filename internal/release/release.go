// Package release says which Tributary this is. It imports nothing of the product, so any package may ask.
package release

import "runtime/debug"

// Number names the release. The Makefile reads it from this line.
const Number = "1.0.0"

// commit is set by the Makefile, through the linker, as Go cannot see the repository from everywhere: in an image's build, for one.
var commit string

// Commit is the abbreviated commit that the program was built from, with "-dirty" if the tree had changes, or "unknown".
func Commit() string {
	if commit != "" {
		return commit
	}
	var recorded []debug.BuildSetting
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded = build.Settings
	}
	return commitIn(recorded)
}

func commitIn(settings []debug.BuildSetting) string {
	var revision, dirty string
	for _, setting := range settings {
		switch {
		case setting.Key == "vcs.revision":
			revision = setting.Value
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = "-dirty"
		}
	}
	if revision == "" {
		return "unknown"
	}
	return revision[:min(12, len(revision))] + dirty
}
