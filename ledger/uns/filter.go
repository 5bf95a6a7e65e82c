package uns

import (
	"slices"
	"strings"

	"tributary/dialect/pgerr"
)

// Filter selects paths as MQTT's do topics: + is any one level, and a last # is any number, even none.
type Filter struct{ levels []string }

// ParseFilter checks a filter.
func ParseFilter(text string) (Filter, error) {
	fault := pathFault(text, func(level string) string {
		switch {
		case level == "+" || level == "#":
			return ""
		case strings.ContainsAny(level, "+#"):
			return "+ and # must each be a whole level"
		}
		return levelFault(level)
	})
	levels := strings.Split(text, "/")
	if fault == "" && slices.Contains(levels[:len(levels)-1], "#") {
		fault = "# must be the last level"
	}
	if fault != "" {
		return Filter{}, pgerr.New(pgerr.InvalidParameterValue, "invalid namespace filter %.200q: %s", text, fault)
	}
	return Filter{levels}, nil
}

func (f Filter) String() string { return strings.Join(f.levels, "/") }

// Match reports whether f selects p.
func (f Filter) Match(p Path) bool {
	rest := string(p)
	for _, wanted := range f.levels {
		if wanted == "#" {
			return p != Root
		}
		var level string
		if level, rest, _ = strings.Cut(rest, "/"); level == "" || wanted != "+" && wanted != level {
			return false
		}
	}
	return rest == "" && p != Root
}
