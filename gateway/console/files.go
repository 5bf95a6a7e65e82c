package console

import (
	"cmp"
	"embed"
	"io"
	"net/http"
	"path"
)

//go:embed web
var web embed.FS

const page = "index.html"

// media is not left to package mime, whose answers depend on the machine's own tables.
var media = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// policy lets the page load from and talk to its node alone, turn no string into markup or code, and be framed by nobody.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// File writes a file of web, or for the empty name the page.
func File(w http.ResponseWriter, name string) (found bool) {
	kind := media[path.Ext(cmp.Or(name, page))]
	// The page's links are relative, so it works only at the root.
	if kind == "" || name == page {
		return false
	}
	file, err := web.Open("web/" + cmp.Or(name, page))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	header := w.Header()
	header.Set("Content-Type", kind)
	header.Set("Content-Security-Policy", policy)
	// A page that opened the console could otherwise go on changing its address, and so the editor's text.
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	_, _ = io.Copy(w, file)
	return true
}
