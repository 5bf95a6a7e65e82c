package copyformat

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"tributary/dialect/rows"
)

// Masks of one bit in each byte of a word.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// below marks, by its high bit, each byte of word that is less than n, which is at most 128.
func below(word uint64, n byte) uint64 {
	return ^(word&^highBits + lowBits*uint64(0x80-n) | word) & highBits
}

func equalTo(word uint64, c byte) uint64 { return below(word^lowBits*uint64(c), 1) }

func firstWord(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// takePlainLine is the short way for the usual line: one that has arrived, has the right number
// of fields, and has no quote, escape or control character. It finds the line's end and its
// fields in one pass, eight bytes at a time. Any other line it leaves in the window.
func (d *textDecoder) takePlainLine(row rows.Row) bool {
	window, delimiter, special := d.window, d.format.Delimiter, byte('\\')
	if d.csv {
		special = d.format.Quote
	}
	if d.ending == unknownEnding || len(row) == 0 || strings.HasPrefix(window, `\.`) {
		return false
	}
	var seen uint64
	last, count, start := len(row)-1, 0, 0
	for at := 0; at+8 <= min(len(window), blockSize); at += 8 {
		word := firstWord(window[at:])
		seen |= word
		delimiters := equalTo(word, delimiter)
		stops := below(word, ' ')&^delimiters | equalTo(word, special)
		for delimiters &= stops ^ (stops - 1); delimiters != 0; delimiters &= delimiters - 1 {
			if count == last {
				return false
			}
			end := at + bits.TrailingZeros64(delimiters)/8
			row[count] = d.splitter.plainField(window[start:end])
			count, start = count+1, end+1
		}
		if stops == 0 {
			continue
		}
		end := at + bits.TrailingZeros64(stops)/8
		if count != last || !strings.HasPrefix(window[end:], d.ending) || seen&highBits != 0 && !utf8.ValidString(window[:end]) {
			return false
		}
		row[last] = d.splitter.plainField(window[start:end])
		d.take(end + len(d.ending))
		d.line++
		return true
	}
	return false
}
