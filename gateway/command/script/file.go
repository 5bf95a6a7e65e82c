package script

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tributary/dialect/pgerr"
	"tributary/gateway/command"
)

const maxFileBytes = 16 << 20

// Load reads a file of UTF-8, or of UTF-16 with a byte order mark.
func Load(path string) (Script, error) {
	text, err := read(path)
	if err != nil {
		code := pgerr.IOError
		if errors.Is(err, fs.ErrNotExist) {
			code = pgerr.UndefinedFile
		}
		return Script{}, pgerr.New(code, "cannot read the script: %v", err)
	}
	if len(text) > maxFileBytes {
		return Script{}, pgerr.New(pgerr.ProgramLimitExceeded, "the script %s is longer than %d MB", path, maxFileBytes>>20)
	}
	lines, err := command.Lines(string(text))
	if err != nil {
		return Script{}, pgerr.New(pgerr.SyntaxError, "%s: %s", path, pgerr.From(err).Message)
	}
	return Script{Name: path, Lines: lines}, nil
}

func read(path string) ([]byte, error) {
	// Opening a pipe could wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a plain file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
}
