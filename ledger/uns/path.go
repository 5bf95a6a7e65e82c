// Package uns is the unified namespace as a value: paths, filters, and the tree
// that the ledger folds its uns policies into. It knows nothing of the ledger.
package uns

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"tributary/dialect/pgerr"
)

// The bounds of a path. Each of its levels is a policy that holds all the levels above it.
const (
	MaxPathBytes = 1024
	MaxDepth     = 64
)

// Path is levels joined by "/". It is a node's identity.
type Path string

// Root is above the nodes that have no parent. It is not a node itself.
const Root Path = ""

// ParsePath checks a path. It refuses Root.
func ParsePath(text string) (Path, error) {
	if fault := pathFault(text, levelFault); fault != "" {
		return Root, pgerr.New(pgerr.InvalidParameterValue, "invalid namespace path %.200q: %s", text, fault)
	}
	return Path(text), nil
}

func pathFault(text string, levelFault func(string) string) string {
	switch {
	case len(text) > MaxPathBytes:
		return fmt.Sprintf("it is longer than %d bytes", MaxPathBytes)
	case strings.Count(text, "/") >= MaxDepth:
		return fmt.Sprintf("it has more than %d levels", MaxDepth)
	}
	for level := range strings.SplitSeq(text, "/") {
		if fault := levelFault(level); fault != "" {
			return fault
		}
	}
	return ""
}

func levelFault(level string) string {
	switch {
	case level == "":
		return "a level is empty"
	case !utf8.ValidString(level):
		return "it is not UTF-8"
	case strings.ContainsFunc(level, reserved):
		return "a name cannot contain +, # or a control character"
	}
	return ""
}

func reserved(r rune) bool { return r == '/' || r == '+' || r == '#' || unicode.IsControl(r) }

// Name is the last level.
func (p Path) Name() string { return string(p[strings.LastIndexByte(string(p), '/')+1:]) }

// Parent is p less its last level.
func (p Path) Parent() Path { return p[:max(strings.LastIndexByte(string(p), '/'), 0)] }

// Join adds a level, such as Level gives. The result may exceed the bounds that ParsePath checks.
func (p Path) Join(level string) Path {
	if p == Root {
		return Path(level)
	}
	return p + "/" + Path(level)
}

// Depth counts the levels.
func (p Path) Depth() int {
	if p == Root {
		return 0
	}
	return strings.Count(string(p), "/") + 1
}

// Within reports whether p is branch or lies beneath it.
func (p Path) Within(branch Path) bool {
	rest, ok := strings.CutPrefix(string(p), string(branch))
	return ok && (branch == Root || rest == "" || rest[0] == '/')
}

// ID is the id of the policy at p, unless its publisher chose another.
func (p Path) ID() string {
	sum := sha256.Sum256([]byte("uns:" + p))
	return hex.EncodeToString(sum[:16])
}
