package source

import (
	"bufio"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// opener gives the file's text in UTF-8, from its start.
type opener func() io.Reader

func (f *File) decode(name string) (opener, error) {
	var chosen encoding.Encoding
	var err error
	switch {
	case name != "":
		if chosen, err = htmlindex.Get(name); err != nil {
			return nil, fmt.Errorf("--encoding %s is unknown: use a name such as utf-8, utf-16le, windows-1251 or shift_jis", name)
		}
	case f.content.startsWith("\xff\xfe\x00\x00", "\x00\x00\xfe\xff"):
		f.note("UTF-32")
		return func() io.Reader {
			return utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM).NewDecoder().Reader(f.content.reader())
		}, nil
	case f.content.startsWith("\xff\xfe", "\xfe\xff"):
		f.note("UTF-16")
		chosen = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	default:
		if chosen, err = f.unmarkedEncoding(); err != nil {
			return nil, err
		}
	}
	return func() io.Reader {
		return transform.NewReader(f.content.reader(), unicode.BOMOverride(chosen.NewDecoder()))
	}, nil
}

// unmarkedEncoding is UTF-8 if all of the file is. It is Windows-1252 if none of it is, and
// its other bytes stand among ASCII as accents do, where other scripts fill whole words.
func (f *File) unmarkedEncoding() (encoding.Encoding, error) {
	const longestAccents = 3
	r := bufio.NewReaderSize(f.content.reader(), 64<<10)
	var line, firstBad, run int64 = 1, 0, 0
	var multibyte, otherScript bool
	for offset := 0; ; offset++ {
		c, size, err := r.ReadRune()
		switch {
		case err == io.EOF && firstBad == 0:
			return encoding.Nop, nil
		case err == io.EOF && (multibyte || otherScript):
			return nil, fmt.Errorf("line %d is not UTF-8, and the file does not look like Windows-1252: name its encoding with --encoding, such as windows-1251", firstBad)
		case err == io.EOF:
			f.note("not UTF-8 at line %d, so read as Windows-1252 (--encoding names another)", firstBad)
			return charmap.Windows1252, nil
		case err != nil:
			return nil, err
		case c == 0 && offset < 2:
			f.note("UTF-16")
			return unicode.UTF16(unicode.Endianness(offset != 0), unicode.IgnoreBOM), nil
		case c == utf8.RuneError && size == 1:
			if run++; firstBad == 0 {
				firstBad = line
			}
			otherScript = otherScript || run > longestAccents
		default:
			run, multibyte = 0, multibyte || size > 1
			if c == '\n' {
				line++
			}
		}
	}
}

// returnsAsNewlines reads a file whose lines end in CR alone.
type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
