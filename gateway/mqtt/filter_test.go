package mqtt

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAFilterMatchesAsMQTTSays(t *testing.T) {
	for filter, want := range map[string]string{
		"#": "a a/b a/b/c /a", "a/#": "a a/b a/b/c", "+": "a", "+/+": "a/b /a", "a/+/#": "a/b a/b/c", "a/b": "a/b", "$SYS/#": "$SYS/a",
	} {
		names := slices.DeleteFunc(strings.Fields("a a/b a/b/c /a $SYS/a"), func(name string) bool { return !overlap(filter, name) })
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s matches %q, want %q", filter, got, want)
		}
	}
}

func TestAWantedMessageMatchesExactlyOneSubscription(t *testing.T) {
	path := func(levels ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(levels), 1, 3), func(l []string) string { return strings.Join(l, "/") })
	}
	filters := path("a", "b", "$s", "+", "+", "#").Filter(func(f string) bool { return checkFilter(f) == nil })
	rapid.Check(t, func(t *rapid.T) {
		var topics []topic
		for _, filter := range rapid.SliceOfN(filters, 1, 5).Draw(t, "filters") {
			topics = append(topics, topic{Filter: filter})
		}
		list := subscriptions(topics)
		for _, name := range rapid.SliceOfN(path("a", "b", "c", "$s"), 20, 20).Draw(t, "names") {
			copies := 0
			for _, s := range list {
				if overlap(s.Topic, name) {
					copies++
				}
			}
			if wanted := slices.ContainsFunc(topics, func(t topic) bool { return overlap(t.Filter, name) }); copies > 1 || wanted && copies == 0 {
				t.Fatalf("%s comes %d times through %v", name, copies, list)
			}
		}
	})
}
