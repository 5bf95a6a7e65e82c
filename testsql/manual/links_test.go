package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark/ast"
)

// Walking the repository also keeps go test from reusing this package's result after the program, which it does not import, has changed.
func TestLinksResolve(t *testing.T) {
	for _, link := range brokenLinks(t, os.DirFS(root)) {
		t.Error(link, "leads nowhere")
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"README.md": {Data: []byte("# Top\n[a](docs/a.md#a-nodes-own-ts_col) [b](docs/a.md#again-1) [c](#top) [d](docs/b.md) ![e](e.png)\n\n" +
			"| x |\n|---|\n| [f](docs/a.md#in-code) |\n")},
		"docs/a.md": {Data: []byte("# A node's own `ts_col`\n## Again\n## Again\n```\n# In code\n[g](gone.md)\n```\n[h](../README.md#bottom)\n")},
	}
	want := []string{"README.md: docs/b.md", "README.md: docs/a.md#in-code", "README.md: e.png", "docs/a.md: ../README.md#bottom"}
	if diff := cmp.Diff(want, brokenLinks(t, files)); diff != "" {
		t.Error(diff)
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	pages, err := fs.Glob(os.DirFS(root), "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("found no pages: ", err)
	}
	listed := readPage(t, "README.md").links()
	for _, name := range pages {
		if !slices.Contains(listed, name) {
			t.Errorf("the README does not link to %s", name)
		}
	}
}

// brokenLinks checks the links among the files. Those to other sites are not followed.
func brokenLinks(t *testing.T, files fs.FS) (broken []string) {
	t.Helper()
	var names []string
	pages := map[string]page{}
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".md" {
			return err
		}
		source, err := fs.ReadFile(files, name)
		names, pages[name] = append(names, name), parsePage(source)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		for _, link := range pages[name].links() {
			if strings.Contains(link, "://") {
				continue
			}
			target := name
			file, anchor, anchored := strings.Cut(link, "#")
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			_, err := fs.Stat(files, target)
			if to, isPage := pages[target]; err != nil || anchored && (!isPage || !slices.Contains(to.anchors(), anchor)) {
				broken = append(broken, name+": "+link)
			}
		}
	}
	return broken
}

func (p page) links() (links []string) {
	for _, link := range all[*ast.Link](p.tree) {
		links = append(links, string(link.Destination))
	}
	for _, image := range all[*ast.Image](p.tree) {
		links = append(links, string(image.Destination))
	}
	return links
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchors names the headings as GitHub does.
func (p page) anchors() (anchors []string) {
	seen := map[string]int{}
	for _, heading := range all[*ast.Heading](p.tree) {
		var title []byte
		for _, words := range all[*ast.Text](heading) {
			title = append(title, words.Value(p.source)...)
		}
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(title)), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprint(anchor, "-", seen[anchor]-1)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}
