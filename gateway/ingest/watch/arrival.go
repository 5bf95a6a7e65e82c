package watch

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"tributary/gateway/ingest/record"
)

// How long a file must have stayed the same.
const (
	// settled is for one that ends properly and that no process has open for writing.
	settled = time.Second
	// unverified is for one whose writers cannot be known.
	unverified = 30 * time.Second
	// abandoned is for one that is empty or stops inside a record.
	abandoned = 5 * time.Minute
)

// writers is what is known of who has a file open for writing.
type writers int

const (
	unknown writers = iota
	none
	some
)

// arrival is a file as it has been since a time.
type arrival struct {
	info  os.FileInfo
	since time.Time
	// quiet is how long it must stay so, once it has been examined.
	quiet time.Duration
}

// wholeFiles lists the files that are no longer being written.
func (f *Folder) wholeFiles(now time.Time) (whole []string, _ error) {
	entries, err := os.ReadDir(f.Dir)
	arrivals := map[string]arrival{}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || !strings.EqualFold(filepath.Ext(name), ".json") || !entry.Type().IsRegular() {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			continue
		}
		a, known := f.arrivals[name]
		if !known || !unchanged(a.info, info) {
			a = arrival{info: info, since: now}
		}
		if a.isWhole(filepath.Join(f.Dir, name), now) {
			whole = append(whole, name)
		} else {
			arrivals[name] = a
		}
	}
	f.arrivals = arrivals
	return whole, err
}

func unchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (a *arrival) isWhole(path string, now time.Time) bool {
	age := now.Sub(a.since)
	if age < max(settled, a.quiet) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		// Loading it will say what is wrong.
		return age >= unverified
	}
	defer file.Close()
	if writersOf(file) == some {
		return false
	}
	if a.quiet == 0 {
		if a.quiet = settled; !endsProperly(file) {
			a.quiet = abandoned
		}
	}
	// Reading it may have taken long.
	open := writersOf(file)
	info, err := os.Stat(path)
	return err == nil && unchanged(a.info, info) && age >= a.quiet && (open == none || open == unknown && age >= unverified)
}

func endsProperly(file *os.File) bool {
	proper := false
	err := record.Each(file, func(r *record.Record) error {
		proper = r.Err == nil
		return nil
	})
	return proper && err == nil
}
