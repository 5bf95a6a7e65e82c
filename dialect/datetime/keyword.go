package datetime

import "strings"

type wordKind uint8

const (
	unknownWord wordKind = iota
	noiseWord
	monthWord
	weekdayWord
	meridiemWord // its value is the hours that it adds
	eraWord      // its value is 1 for BC
	labelWord    // its value is the Unit of the next number, as in y2001m02d04
	timeMarkWord // the T of ISO 8601
	daylightWord
	epochWord
	infinityWord // its value is the sign
	nowWord
	relativeDayWord // its value is the days after today
	midnightWord
)

type keyword struct {
	kind  wordKind
	value int64
}

// keywords are the words of dates and times, apart from the names of zones.
var keywords = func() map[string]keyword {
	words := bySpelling(map[keyword]string{
		{noiseWord, 0}:        "at on",
		{weekdayWord, 0}:      "sun sunday mon monday tue tues tuesday wed weds wednesday thu thur thurs thursday fri friday sat saturday",
		{meridiemWord, 0}:     "am",
		{meridiemWord, 12}:    "pm",
		{eraWord, 0}:          "ad",
		{eraWord, 1}:          "bc",
		{timeMarkWord, 0}:     "t",
		{daylightWord, 0}:     "dst",
		{epochWord, 0}:        "epoch",
		{infinityWord, 1}:     "infinity",
		{infinityWord, -1}:    "-infinity",
		{nowWord, 0}:          "now",
		{relativeDayWord, -1}: "yesterday",
		{relativeDayWord, 0}:  "today",
		{relativeDayWord, 1}:  "tomorrow",
		{midnightWord, 0}:     "allballs",
		{monthWord, 9}:        "sept",
	})
	for i, name := range strings.Fields("january february march april may june july august september october november december") {
		month := keyword{monthWord, int64(i + 1)}
		words[name], words[name[:3]] = month, month
	}
	for word, unit := range bySpelling(map[Unit]string{
		UnitYear: "y", UnitMonth: "m", UnitDay: "d", UnitHour: "h", UnitMinute: "mm", UnitSecond: "s", UnitJulian: "j jd julian",
		UnitDayOfWeek: "dow", UnitISODayOfWeek: "isodow", UnitDayOfYear: "doy", UnitISOYear: "isoyear",
	}) {
		words[word] = keyword{labelWord, int64(unit)}
	}
	return words
}()
