package partition

import (
	"strconv"
	"strings"

	"tributary/dialect/schema"
)

var unitsByLetter = map[byte]schema.Unit{'h': schema.Hour, 'd': schema.Day, 'm': schema.Month, 'y': schema.Year}

// Rule gives a rule that has this partition, or nil for the zero key.
func (k Key) Rule() *schema.Partitioning {
	length := k.Range.Label[strings.LastIndexByte(k.Range.Label, '_')+1:]
	if length == "" {
		return nil
	}
	rule := &schema.Partitioning{Column: k.Column, Unit: unitsByLetter[length[0]]}
	rule.Count, _ = strconv.Atoi(length[1:]) // Check refuses what a bad label leaves
	if rule.Unit == schema.Day && rule.Count > maxCount {
		rule.Unit, rule.Count = schema.Week, rule.Count/7
	}
	return rule
}
