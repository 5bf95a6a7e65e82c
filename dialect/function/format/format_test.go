package format_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/function/format"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type args = functiontest.Args

// mixtures gives seeded random runs of some parts.
func mixtures(count, longest int, parts []string) (all []string) {
	random := rand.New(rand.NewPCG(3, 4))
	for range count {
		var b strings.Builder
		for range 1 + random.IntN(longest) {
			b.WriteString(parts[random.IntN(len(parts))])
		}
		all = append(all, b.String())
	}
	return all
}

func split(list string) []string { return strings.Split(list, "|") }

// modified writes patterns with each modifier, and in lower case.
func modified(groups ...string) (pictures []string) {
	for _, group := range groups {
		for _, modifier := range split("@|FM@|TM@|@TH|fm@th") {
			var picture string
			for _, pattern := range strings.Fields(group) {
				picture += strings.ReplaceAll(modifier, "@", pattern) + "/"
			}
			pictures = append(pictures, picture, strings.ToLower(picture))
		}
	}
	return pictures
}

var (
	timePictures = append(modified(
		"HH HH12 HH24 MI SS MS US FF1 FF2 FF3 FF4 FF5 FF6 SSSS SSSSS AM P.M. Y,YYY YYYY YYY YY Y CC Q MM RM WW W DDD DD FX",
		"BC A.D. MONTH Month MON Mon DAY Day DY Dy D ID TZ TZH TZM OF", "IYYY IYY IY I IW IDDD J"),
		"", `"Year \"é" YYYY\"\ "open`, "FM", "DDSP Hello", functiontest.Null)
	numberPictures = slices.Concat(
		split(`|999|FM999.99|0999.990|FM90.09|9,999,999.99|FM9G999D00|S999|999S|999.9S|FM999.99S|MI999|999MI|SG999|PL99|999PR|FM999.9PR|L99|RN|FMrn|999th|99V99|9.99EEEE|.99|"a9"9|9999999999999999999.999999`),
		mixtures(150, 7, split("9|9|9|99|999|0|0|.|D|,|FM|S|MI|PL|SG|PR|L|TH|V|B| |x")))
	numerals = slices.Concat(split("|12|-12.50|1,234.5-|<12>|$1 234|+0.07|12th|é1|1234567"), mixtures(40, 6, split("1|23|0|.|,|-|+| |<|x")))
	// readings pair texts with their pictures.
	readings = split("2024-02-29 13:04:05.678~YYYY-MM-DD HH24:MI:SS.MS|20230229~YYYYMMDD|05 Dec 2000~DD Mon YYYY|september 3rd, 99~Month DDth, YY|" +
		"2021-03-14 02:30 am~YYYY-MM-DD HH:MI AM|2021-11-07T01:30:00 -03:30~YYYY-MM-DD\"T\"HH24:MI:SS TZH:TZM|2006-42-4~IYYY-IW-ID|2006 291~IYYY IDDD|" +
		"2024 366~YYYY DDD|44 viii BC~YYYY RM BC|21 07~CC YY|2451187~J|2,024 3 2~Y,YYY MM W|2000    JUN~FXYYYY MON|12.3456~SS.FF2|86399 1~SSSS Q|" +
		"2020 10 Tue~IYYY IW Dy|2020 53~YYYY WW|1~TZ|~|99999999999~YYYY|294277-12-01~YYYY-MM-DD")
)

func suite(texts, pictures []string) functiontest.Suite {
	s := functiontest.Suite{
		Entries: format.Entries(), Zones: []string{"America/St_Johns"},
		Only: map[string]args{
			"to_char": {1: numberPictures}, "to_number": {0: numerals, 1: numberPictures},
			"to_date": {0: texts, 1: pictures}, "to_timestamp": {0: texts, 1: pictures},
		},
		Extra: map[string]args{"to_char": {0: split("12|-485|3999|0.004|-0.004|111|-13 months -25 hours -61.5 seconds|-2 years")}},
		Excused: func(c functiontest.Case, _, got functiontest.Outcome) bool {
			return got.Refused() && c.Types[0].Is(types.KindInterval) && strings.Contains(strings.ToUpper(c.Args[1].Str()), "IYYY") ||
				// PostgreSQL lets an integer that V shifts too far wrap around.
				c.Types[0].Is(types.KindInt4) && strings.Contains(c.Args[1].Str(), "V") && got.Err != nil && got.Err.Code == pgerr.NumericValueOutOfRange
		},
	}
	for _, t := range split("timestamp|timestamptz|interval") {
		s.Only["to_char("+t+",text)"] = args{1: timePictures}
	}
	return s
}

func TestAgreesWithPostgres(t *testing.T) {
	var texts, pictures []string
	for _, reading := range readings {
		text, picture, _ := strings.Cut(reading, "~")
		texts, pictures = append(texts, text), append(pictures, picture)
	}
	functiontest.Check(t, suite(texts, pictures))
}

func TestReadsRandomTimes(t *testing.T) {
	s := suite(
		mixtures(500, 7, split("1|2|03|07|12|11|30|2020| | |-|/|:|  |x")),
		mixtures(500, 5, split(`YYYY|YY|Y|MM|DD|DDD|HH24|HH|MI|SS|MS|FF2|CC|W|WW|IW|ID|TZH|FM|FX|th| | |-|-|:|"x"`)))
	s.Entries = s.Entries[:2]
	functiontest.Check(t, s)
}
