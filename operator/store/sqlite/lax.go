package sqlite

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	dialect "tributary/dialect/sqlite"
	"tributary/dialect/types"
	"tributary/operator/store"
	"tributary/operator/store/sqlite/driver"
)

// laxReader reads a value that is not NULL, in whichever ordinary form another program wrote it.
type laxReader func(driver.Value) (types.Value, error)

var errForm = errors.New("it has none of that type's usual forms")

// newLaxDecoder reads another program's table.
func newLaxDecoder(table string, columns []store.Column) *decoder {
	d := newDecoder(table, columns)
	for i, c := range columns {
		switch t := c.Type; {
		case t.Is(types.KindTimestamp, types.KindTimestamptz):
			d.columns[i].lax = readMoment
		case t.Is(types.KindDate):
			d.columns[i].lax = readDay
		case t.Is(types.KindBool):
			d.columns[i].lax = readTruth
		case t.Is(types.KindNumeric, types.KindJSONB):
			d.columns[i].lax = spelling(dialect.TextReader(t))
		case t.Is(types.KindTime):
			d.columns[i].lax = readClock
		}
	}
	return d
}

var (
	parseMoment = dialect.TextReader(types.Timestamptz)
	parseLocal  = dialect.TextReader(types.Timestamp)
	parseClock  = dialect.TextReader(types.Time)
	parseTruth  = dialect.TextReader(types.Bool)
	// goZone is what Go's drivers write after the offset.
	goZone = regexp.MustCompile(`( [+-]\d{4}) [A-Z+-][A-Za-z0-9]+( m=[+-][\d.]+)?$`)
)

// spelling reads a float by all its digits, where SQLite's own text may have fewer.
func spelling(parse func(string) (types.Value, error)) laxReader {
	return func(v driver.Value) (types.Value, error) {
		switch v.Type() {
		case driver.TypeBlob:
			return types.Null, errForm
		case driver.TypeFloat:
			return parse(strconv.FormatFloat(v.Float(), 'f', -1, 64))
		}
		return parse(strings.Clone(v.Borrow()))
	}
}

func readTruth(v driver.Value) (types.Value, error) { return spelling(parseTruth)(v) }

func readClock(v driver.Value) (types.Value, error) {
	if v.Type() != driver.TypeText || !strings.Contains(v.Borrow(), ":") {
		return types.Null, errForm
	}
	return parseClock(v.Borrow())
}

// readMoment gives UTC, also for a type without a zone, as SQLite's own functions do.
func readMoment(v driver.Value) (types.Value, error) { return readTime(v, parseMoment) }

const dayMicros = 86400e6

// readDay takes a midnight for its date, and no other time.
func readDay(v driver.Value) (types.Value, error) {
	moment, err := readTime(v, parseLocal)
	if err == nil && moment.Int()%dayMicros != 0 {
		err = errors.New("it has a time of day")
	}
	return types.NewInt(moment.Int() / dayMicros), err
}

func readTime(v driver.Value, parse func(string) (types.Value, error)) (types.Value, error) {
	switch v.Type() {
	case driver.TypeInteger, driver.TypeFloat:
		return countedTime(v)
	case driver.TypeBlob:
		return types.Null, errForm
	}
	text := strings.TrimSpace(v.Borrow())
	if len(text) < 8 || strings.Trim(text[:4], "0123456789") != "" {
		return types.Null, errors.New("it does not begin with the year, so the order of day and month is unknown")
	}
	if strings.Count(text, " ") > 2 {
		text = goZone.ReplaceAllString(text, "$1")
	}
	return parse(text)
}

// countedTime tells a number's unit by its size: a Julian day from 1858 to 2132, or from 1973 to 2286 the
// seconds, milliseconds, microseconds or nanoseconds since 1970. It does not guess at any other but 0.
func countedTime(v driver.Value) (types.Value, error) {
	const julianEpoch = 2440587.5
	scaled := func(micros int64) types.Value {
		if v.Type() == driver.TypeInteger {
			return types.NewInt(v.Int64() * micros)
		}
		whole, fraction := math.Modf(v.Float())
		return types.NewInt(int64(whole)*micros + int64(math.Round(fraction*float64(micros))))
	}
	switch n := v.Float(); {
	case n >= 2.4e6 && n < 2.5e6: // a float holds it to the millisecond
		return types.NewInt(int64(math.Round((n-julianEpoch)*dayMicros/1000)) * 1000), nil
	case n == 0, n >= 1e8 && n < 1e10:
		return scaled(1e6), nil
	case n >= 1e11 && n < 1e13:
		return scaled(1e3), nil
	case n >= 1e14 && n < 1e16:
		return scaled(1), nil
	case n >= 1e17 && n < 9e18:
		return types.NewInt((v.Int64() + 500) / 1000), nil
	}
	return types.Null, errors.New("its size does not tell in which unit it counts time")
}
