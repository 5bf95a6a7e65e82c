//go:build !linux

package watch

import "os"

func writersOf(*os.File) writers { return unknown }
