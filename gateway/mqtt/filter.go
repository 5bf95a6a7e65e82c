package mqtt

import (
	"slices"
	"strings"

	"github.com/eclipse/paho.golang/packets"

	"tributary/dialect/pgerr"
)

const maxString = 1<<16 - 1

func checkFilter(filter string) error {
	if filter == "" || len(filter) > maxString || strings.ContainsRune(filter, 0) {
		return pgerr.New(pgerr.InvalidParameterValue, "a topic's name must have 1 to %d bytes, none of them zero", maxString)
	}
	if strings.HasPrefix(filter, "$share/") {
		return pgerr.Unsupported("a shared subscription").WithDetail("The broker could give a stored message to another node too.")
	}
	levels := strings.Split(filter, "/")
	for i, level := range levels {
		if len(level) > 1 && strings.ContainsAny(level, "+#") || level == "#" && i < len(levels)-1 {
			return pgerr.New(pgerr.InvalidParameterValue, "%q is no topic filter: + and # each stand for a whole level, and # comes last", filter)
		}
	}
	return nil
}

// overlap reports whether some topic matches both filters. A topic is the filter that only it matches.
func overlap(a, b string) bool {
	// No wildcard stands for a first level that starts with $.
	if strings.HasPrefix(a, "$") != strings.HasPrefix(b, "$") {
		return false
	}
	for {
		levelA, restA, moreA := strings.Cut(a, "/")
		levelB, restB, moreB := strings.Cut(b, "/")
		switch {
		case levelA == "#" || levelB == "#":
			return true
		case levelA != levelB && levelA != "+" && levelB != "+":
			return false
		case !moreA || !moreB:
			return moreA == moreB || restA == "#" || restB == "#"
		}
		a, b = restA, restB
	}
}

// cover is the narrowest filter that matches all that two overlapping ones do.
func cover(a, b string) string {
	levelsA, levelsB := strings.Split(a, "/"), strings.Split(b, "/")
	var levels []string
	for i := range max(len(levelsA), len(levelsB)) {
		switch {
		case i == len(levelsA) || i == len(levelsB) || levelsA[i] == "#" || levelsB[i] == "#":
			return strings.Join(append(levels, "#"), "/")
		case levelsA[i] == levelsB[i]:
			levels = append(levels, levelsA[i])
		default:
			levels = append(levels, "+")
		}
	}
	return strings.Join(levels, "/")
}

// subscriptions cover the topics and do not overlap, as a broker may send a copy of a message for each that it matches.
func subscriptions(topics []topic) (list []packets.SubOptions) {
	for _, t := range topics {
		next := packets.SubOptions{Topic: t.Filter, QoS: t.QoS}
		for {
			at := slices.IndexFunc(list, func(s packets.SubOptions) bool { return overlap(s.Topic, next.Topic) })
			if at < 0 {
				break
			}
			next.Topic, next.QoS = cover(list[at].Topic, next.Topic), max(list[at].QoS, next.QoS)
			list = slices.Delete(list, at, at+1)
		}
		list = append(list, next)
	}
	return list
}
