package datetime

import (
	"archive/zip"
	_ "embed"
	"encoding/binary"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
)

// zoneinfo is release 2025c of the IANA Time Zone Database, which is in the public
// domain, as the Go distribution compiles it in lib/time/zoneinfo.zip.
//
//go:embed zoneinfo.zip
var zoneinfo string

// database has each zone under its name in lower case, to be decoded on first use.
// The archive is part of the program, so a fault in it is a bug and panics.
var database = sync.OnceValue(func() map[string]func() *Zone {
	archive, err := zip.NewReader(strings.NewReader(zoneinfo), int64(len(zoneinfo)))
	if err != nil {
		panic(err)
	}
	zones := make(map[string]func() *Zone, len(archive.File))
	for _, file := range archive.File {
		zones[lower(file.Name)] = sync.OnceValue(func() *Zone {
			data, err := fs.ReadFile(archive, file.Name)
			if err != nil {
				panic(err)
			}
			return decodeZone(file.Name, data)
		})
	}
	zones["utc"] = func() *Zone { return UTC }
	return zones
})

// Zones lists the zones of the database, by name.
func Zones() (zones []*Zone) {
	for _, name := range slices.Sorted(maps.Keys(database())) {
		zones = append(zones, database()[name]())
	}
	return zones
}

// decodeZone reads a TZif file (RFC 8536). Go's time package does not show a
// zone's table of changes, and parses its rule again for each recent time.
func decodeZone(name string, data []byte) *Zone {
	next := func(n int) (part []byte) {
		part, data = data[:n], data[n:]
		return part
	}
	// A block with 32-bit times comes first, and is superseded by the second.
	var times, kindOf, kinds, names []byte
	for _, timeSize := range []int{4, 8} {
		header := next(44)
		count := func(i int) int { return int(binary.BigEndian.Uint32(header[20+4*i:])) }
		times, kindOf, kinds, names = next(count(3)*timeSize), next(count(3)), next(count(4)*6), next(count(5))
		next(count(2)*(timeSize+4) + count(1) + count(0))
	}
	periods := make([]period, len(kinds)/6)
	for i := range periods {
		abbreviation, _, _ := strings.Cut(string(names[kinds[6*i+5]:]), "\x00")
		periods[i] = period{offset: int64(int32(binary.BigEndian.Uint32(kinds[6*i:]))), abbreviation: abbreviation, daylight: kinds[6*i+4] != 0}
	}

	z, last, year := fixedZone(name, periods[0]), int64(math.MinInt64), int64(1970)
	for i, kind := range kindOf {
		last = int64(binary.BigEndian.Uint64(times[8*i:]))
		year, _, _ = Civil(FloorDiv(last, secondsPerDay))
		z.change(last, periods[kind])
	}
	if rule, ok := parsePOSIX(strings.TrimSpace(string(data))); ok {
		rule.extend(z, year, last)
	}
	return z
}
