package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// root is the top of the repository.
const root = "../.."

// page is a Markdown file, parsed as GitHub would.
type page struct {
	source []byte
	tree   ast.Node
}

func parsePage(source []byte) page {
	return page{source, goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))}
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(source)
}

// all lists the nodes of one kind at or beneath a node, in the order of the text.
func all[T ast.Node](node ast.Node) (found []T) {
	if match, ok := node.(T); ok {
		found = append(found, match)
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		found = append(found, all[T](child)...)
	}
	return found
}

// step is a block that a reader types, and what the page says that it prints.
type step struct {
	line             int
	language, manner string
	typed, printed   string
}

func (p page) steps(t *testing.T) (steps []step) {
	t.Helper()
	for _, block := range all[*ast.FencedCodeBlock](p.tree) {
		if block.Info == nil {
			t.Fatalf("a block has no language, so it would go untested:\n%s", block.Lines().Value(p.source))
		}
		line := 1 + strings.Count(string(p.source[:block.Info.Segment.Start]), "\n")
		language, manner, _ := strings.Cut(string(block.Info.Value(p.source)), " ")
		content := string(block.Lines().Value(p.source))
		switch last := len(steps) - 1; {
		case language != "text":
			steps = append(steps, step{line: line, language: language, manner: manner, typed: content})
		case last < 0 || steps[last].printed != "":
			t.Fatalf("line %d: no command prints this text", line)
		default:
			steps[last].printed = content
		}
	}
	return steps
}
