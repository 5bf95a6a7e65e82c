package schedule

import (
	"fmt"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
)

const longestSeconds = 3660 * 24 * 3600

// units has the longest first.
var units = []struct {
	name    string
	seconds int64
}{{"week", 7 * 24 * 3600}, {"day", 24 * 3600}, {"hour", 3600}, {"minute", 60}, {"second", 1}}

// parseInterval reads a count and a unit, as in "15 minutes".
func parseInterval(text string) (seconds int64, _ error) {
	number, name, _ := strings.Cut(strings.ToLower(text), " ")
	count, err := strconv.ParseInt(number, 10, 64)
	for _, unit := range units {
		if err == nil && strings.TrimSuffix(name, "s") == unit.name && count > 0 && count <= longestSeconds/unit.seconds {
			return count * unit.seconds, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue,
		`option "time" must be a whole number of seconds, minutes, hours, days or weeks, from 1 second to 10 years, not %q`, text)
}

func formatInterval(seconds int64) string {
	for _, unit := range units {
		if seconds == unit.seconds {
			return "1 " + unit.name
		} else if seconds%unit.seconds == 0 {
			return fmt.Sprintf("%d %ss", seconds/unit.seconds, unit.name)
		}
	}
	return ""
}
