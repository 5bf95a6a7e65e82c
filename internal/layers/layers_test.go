// Package layers holds the source tree to the table of packages in docs/architecture.md. It reads files, and builds none.
package layers

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

const page = "docs/architecture.md"

func TestImportsPointDownTheTable(t *testing.T) {
	for _, fault := range faults(t, os.DirFS("../..")) {
		t.Error(fault)
	}
}

func TestEachKindOfFaultIsFound(t *testing.T) {
	tree := fstest.MapFS{}
	for name, text := range map[string]string{
		"go.mod":                 "module m\n",
		page:                     "## Packages\n| `top` | Not `this` |\n| `left`, `right` | |\n| `top/low`, `gone` | |\n## Next\n| `new` | |",
		"top/fine.go":            "// Doc.\npackage top; import (`m/left`; `m/top/low`; `m/top/part`; `fmt`)",
		"top/support.go":         "package top; import (`m/left/lefttest`; `m/testsql/client`; `testing`)",
		"top/part/part.go":       "package part",
		"top/low/up_plan9.go":    "// Doc.\npackage low; import `m/top/part`",
		"left/across.go":         "// Doc.\npackage left; import `m/right`",
		"left/lefttest/free.go":  "// Doc.\npackage lefttest; import (`m/top`; `testing`)",
		"right/free_test.go":     "// Doc.\npackage right; import (`m/top`; `m/left/lefttest`)",
		"right/testdata/free.go": "not Go",
		"new/new.go":             "// Doc.\npackage new",
	} {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	want := []string{
		"gone has no package: take it out of the table in " + page,
		"left/across.go imports right, which is not below left in " + page + ": move what they share down, or pass it in",
		"new has no layer: add it to the table of packages in " + page + ", above all that it imports",
		"top/low/up_plan9.go imports top/part, which is not below top/low in " + page + ": move what they share down, or pass it in",
		"top/part has no package comment: say what its job is",
		"top/support.go imports left/lefttest, which is for tests only",
		"top/support.go imports testing, which is for tests only",
		"top/support.go imports testsql/client, which is for tests only",
	}
	if diff := cmp.Diff(want, faults(t, tree)); diff != "" {
		t.Error(diff)
	}
}

func faults(t *testing.T, tree fs.FS) (found []string) {
	report := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	module, layers := strings.Fields(read(t, tree, "go.mod"))[1], tableIn(read(t, tree, page))
	empty, described := maps.Clone(layers), map[string]bool{}
	for _, file := range sources(t, tree) {
		dir := path.Dir(file.name)
		described[dir] = described[dir] || file.hasComment
		own := layers.entry(dir)
		delete(empty, own)
		if strings.HasSuffix(file.name, "_test.go") || supportsTests(dir) {
			continue
		}
		if own == "" {
			report("%s has no layer: add it to the table of packages in %s, above all that it imports", dir, page)
			continue
		}
		for _, imported := range file.imports {
			imported, ours := strings.CutPrefix(imported, module+"/")
			switch other := layers.entry(imported); {
			case ours && supportsTests(imported), within(imported, "testing"):
				report("%s imports %s, which is for tests only", file.name, imported)
			case ours && other != "" && other != own && layers[other] <= layers[own]:
				report("%s imports %s, which is not below %s in %s: move what they share down, or pass it in", file.name, imported, own, page)
			}
		}
	}
	for entry := range empty {
		report("%s has no package: take it out of the table in %s", entry, page)
	}
	for dir, has := range described {
		if !has {
			report("%s has no package comment: say what its job is", dir)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func supportsTests(dir string) bool { return within(dir, "testsql") || strings.HasSuffix(dir, "test") }

func within(dir, root string) bool { return strings.HasPrefix(dir+"/", root+"/") }

// table gives the row of each folder that the page names.
type table map[string]int

func tableIn(text string) table {
	_, section, _ := strings.Cut(text, "## Packages\n")
	section, _, _ = strings.Cut(section, "\n## ")
	layers, code := table{}, regexp.MustCompile("`([^`]+)`")
	for row, line := range strings.Split(section, "\n") {
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, name := range code.FindAllStringSubmatch(cells[1], -1) {
				layers[name[1]] = row
			}
		}
	}
	return layers
}

// entry is the nearest folder in the table that holds dir, or "".
func (layers table) entry(dir string) string {
	for ; dir != "."; dir = path.Dir(dir) {
		if _, listed := layers[dir]; listed {
			return dir
		}
	}
	return ""
}

type source struct {
	name       string
	imports    []string
	hasComment bool
}

// sources are the Go files for every system.
func sources(t *testing.T, tree fs.FS) (files []source) {
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, read(t, tree, name), parser.ImportsOnly|parser.ParseComments)
		if err != nil {
			return err
		}
		file := source{name: name, hasComment: parsed.Doc != nil}
		for _, spec := range parsed.Imports {
			file.imports = append(file.imports, strings.Trim(spec.Path.Value, "\"`"))
		}
		files = append(files, file)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func read(t *testing.T, tree fs.FS, name string) string {
	text, err := fs.ReadFile(tree, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
