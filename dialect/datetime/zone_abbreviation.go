package datetime

import (
	"cmp"
	"strings"
	"sync"
)

// The abbreviations that PostgreSQL knows by default: those of standard and of
// daylight-saving times, by their minutes east of Greenwich, and those whose
// offset has changed, by the zone that knows when.
var (
	standardTimes = map[int64]string{
		-600: "hst taht", -570: "mart", -540: "akst gamt", -480: "pst", -420: "mst", -360: "cst galt",
		-300: "act cot est pet", -240: "amt ast bot", -210: "nft nst", -180: "bra brt gft pmst uyt wgt", -120: "fnt",
		-60: "azot egt", 0: "gmt uct ut utc wet z zulu", 60: "cet met mez wat", 120: "eet ist sast", 180: "eat fet",
		210: "irt", 240: "mut ret sct", 270: "aft", 300: "mvt pkt tft tjt uzt", 345: "npt", 360: "almt bdt btt xjt",
		390: "mmt", 420: "cxt ict wast", 480: "awst bnt bort cct hkt myt pht", 525: "acwst", 540: "jayt jst kst pwt",
		570: "acst cast", 600: "aest chut ddut ligt mpt pgt trut yapt", 630: "lhst", 660: "pont vut",
		720: "fjt gilt mht nzst nzt tvt wakt wft", 765: "chast", 780: "tot",
	}
	daylightTimes = map[int64]string{
		-480: "akdt", -420: "pdt", -360: "mdt", -300: "cdt", -240: "edt", -180: "adt clst pyst", -150: "ndt",
		-120: "brst pmdt uyst wgst", -60: "fnst", 0: "azost egst", 60: "bst wetdst",
		120: "bdst cest cetdst mest mesz metdst", 180: "eest eetdst idt", 240: "msd", 300: "must",
		360: "kgst pkst uzst yekst", 420: "almst", 480: "wadt", 540: "awsst ulast wdt", 600: "kdt",
		630: "acdt acsst cadt sadt", 660: "aedt aesst", 780: "fjst nzdt", 825: "chadt",
	}
	changingTimes = map[string]string{
		"America/Argentina/Buenos_Aires": "art arst", "America/Asuncion": "pyt", "America/Caracas": "vet",
		"America/Guyana": "gyt", "America/Santiago": "clt", "Antarctica/Davis": "davt", "Antarctica/Mawson": "mawt",
		"Asia/Anadyr": "anast anat", "Asia/Ashgabat": "tmt", "Asia/Baku": "azst azt", "Asia/Bishkek": "kgt",
		"Asia/Colombo": "lkt", "Asia/Irkutsk": "irkst irkt", "Asia/Kamchatka": "petst pett",
		"Asia/Krasnoyarsk": "krast krat", "Asia/Magadan": "magst magt", "Asia/Novosibirsk": "novst novt",
		"Asia/Omsk": "omsst omst", "Asia/Singapore": "sgt", "Asia/Tbilisi": "gest get", "Asia/Ulaanbaatar": "ulat",
		"Asia/Vladivostok": "vlast vlat", "Asia/Yakutsk": "yakst yakt", "Asia/Yekaterinburg": "yekt",
		"Asia/Yerevan": "amst", "Atlantic/Stanley": "fkst fkt", "Australia/Lord_Howe": "lhdt", "Europe/Moscow": "msk",
		"Europe/Volgograd": "volt", "Indian/Chagos": "iot", "Pacific/Easter": "easst east", "Pacific/Fakaofo": "tkt",
		"Pacific/Kiritimati": "lint", "Pacific/Kosrae": "kost", "Pacific/Niue": "nut", "Pacific/Rarotonga": "ckt",
	}
)

type abbreviation struct {
	zone func() *Zone
	// standard says that DST may follow, to add an hour.
	standard, changing bool
}

var abbreviations = sync.OnceValue(func() map[string]abbreviation {
	all := map[string]abbreviation{}
	for standard, times := range map[bool]map[int64]string{true: standardTimes, false: daylightTimes} {
		for word, minutes := range bySpelling(times) {
			z := offsetZone(minutes * 60)
			all[word] = abbreviation{zone: func() *Zone { return z }, standard: standard}
		}
	}
	for word, name := range bySpelling(changingTimes) {
		all[word] = abbreviation{changing: true, zone: sync.OnceValue(func() *Zone { return namedZone(name).called(strings.ToUpper(word)) })}
	}
	return all
})

// called is the zone whose offset is always what the abbreviation last meant in
// z. If z never uses the abbreviation, it stands for z itself.
func (z *Zone) called(abbreviation string) *Zone {
	var narrowed *Zone
	for i, p := range z.periods {
		switch {
		case p.abbreviation != abbreviation:
		case narrowed == nil:
			narrowed = &Zone{name: abbreviation, periods: []period{p}, source: z}
		default:
			narrowed.change(z.changes[i-1], p)
		}
	}
	return cmp.Or(narrowed, z)
}
