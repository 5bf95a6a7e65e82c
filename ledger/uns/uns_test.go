package uns

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// spellings gives every text of up to length of the parts.
func spellings(length int, parts ...string) []string {
	all := []string{""}
	for from := 0; length > 0; length-- {
		shorter := all[from:]
		from = len(all)
		for _, text := range shorter {
			for _, part := range parts {
				all = append(all, text+part)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestPaths(t *testing.T) {
	for _, bad := range []string{"", "/a", "a/", "a//b", "a+", "a/#", "a\nb", "a\u0085", "\xff", strings.Repeat("a", MaxPathBytes+1), strings.Repeat("a/", MaxDepth) + "a"} {
		if _, err := ParsePath(bad); err == nil {
			t.Errorf("%q is taken for a path", bad)
		}
	}
	p, err := ParsePath("Tromsø/line 2/温度")
	if err != nil || p.Name() != "温度" || p.Parent() != "Tromsø/line 2" || p.Depth() != 3 || p.Parent().Parent().Parent() != Root {
		t.Errorf("got %q, %v", p, err)
	}
	if !p.Within(p) || !p.Within("Tromsø") || !p.Within(Root) || p.Within("Tromsø/line") || Root.Within(p) {
		t.Error("Within must go by whole levels")
	}
}

func TestForeignNamesGiveDistinctLevels(t *testing.T) {
	for name, want := range map[string]string{"Tank 1": "Tank 1", "50%": "50%", "in/out": "in%2Fout", "%2F": "%252F", "": "(empty)", "å\xff": "å%FF"} {
		if got := Level(name); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
	seen := map[string]string{}
	for _, name := range spellings(4, "%", "2", "F", "5", "8", "/", "#", "\xff", "(", "empty)") {
		level := Level(name)
		if p, err := ParsePath(level); err != nil || p.Depth() != 1 {
			t.Fatalf("%q gives %q, which is no level: %v", name, level, err)
		}
		if other, taken := seen[level]; taken {
			t.Fatalf("%q and %q both give %q", name, other, level)
		}
		seen[level] = name
	}
}

func TestTableNamesArePlainAndDistinct(t *testing.T) {
	if got := TableName("Acme/line 1/temp"); !strings.HasPrefix(got, "acme_line_1_temp_") {
		t.Errorf("got %q", got)
	}
	plain, seen := regexp.MustCompile(`^[a-z][a-z0-9_]{0,48}$`), map[string]bool{}
	for _, path := range spellings(4, "a", "A", "_", "/", "1", "温", "pg", strings.Repeat("7", 40)) {
		name := TableName(Path(path))
		if !plain.MatchString(name) || strings.HasPrefix(name, "pg_") || seen[name] {
			t.Fatalf("%q gives %q", path, name)
		}
		seen[name] = true
	}
}

func TestFiltersSelectFromATree(t *testing.T) {
	tree := NewTree([]Node{{Path: "b"}, {Path: "a/y/t"}, {Path: "a b"}, {Path: "a/x/t"}, {Path: "a/x"}})
	for text, want := range map[string]string{
		"#": "a,a/x,a/x/t,a/y,a/y/t,a b,b", "a/#": "a,a/x,a/x/t,a/y,a/y/t", "+": "a,a b,b", "a/+": "a/x,a/y",
		"+/+/t": "a/x/t,a/y/t", "a/+/#": "a/x,a/x/t,a/y,a/y/t", "a/x": "a/x", "b/+": "", "c/#": "",
	} {
		f, err := ParseFilter(text)
		if err != nil {
			t.Fatal(err)
		}
		tested := slices.DeleteFunc(tree.Branch(Root, MaxDepth), func(n Node) bool { return !f.Match(n.Path) })
		for _, nodes := range [][]Node{tree.Match(f), tested} {
			var got []string
			for _, n := range nodes {
				got = append(got, string(n.Path))
			}
			if strings.Join(got, ",") != want {
				t.Errorf("%s selects %q, want %s", text, got, want)
			}
		}
	}
	for _, bad := range []string{"", "a/#/b", "a+", "a/b#", "a//#"} {
		if _, err := ParseFilter(bad); err == nil {
			t.Errorf("%q is taken for a filter", bad)
		}
	}
}
