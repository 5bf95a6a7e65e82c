// Package datetime is PostgreSQL's calendar: dates, times, intervals and time zones.
package datetime

// Zone is a time zone.
type Zone struct{ name string }

// UTC is the zone that has no offset.
var UTC = &Zone{name: "UTC"}

// Name is the zone as SHOW TimeZone prints it.
func (z *Zone) Name() string { return z.name }
