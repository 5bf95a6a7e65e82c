// Package manual tests the Markdown pages: the README's and the tutorial's commands give the outputs that are printed
// beside them, and every link leads somewhere.
//
// Such a page is followed from top to bottom, as a reader would. A fenced block's first word says what it is:
//
//	sh    is typed into one bash, in an empty folder. A block that is only a psql line without -c opens psql instead.
//	sql   is typed into that psql.
//	text  is what the block before it prints. Without one, that block must print nothing.
//
// A second word, which is not rendered, stands for what the page tells its reader in prose:
//
//	eventually  repeats the block until it prints its text, for what happens in the background.
//	terminals   gives each line a terminal of its own, and goes on once the line has ended or offers Ctrl-C.
//
// In a text, … stands for any part of a line, and alone for any lines. Times in ms and the widths of columns may differ.
// Each port is exchanged for a free one. make runs silently and with a go that does nothing, as the program is built already.
package manual
