package main

import (
	"embed"
	"os"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
)

//go:embed completion
var completionScripts embed.FS

type completion struct {
	Shell string `arg:"" env:"-" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c completion) Run() error {
	script, err := completionScripts.ReadFile("completion/" + c.Shell)
	if err == nil {
		_, err = os.Stdout.Write(script)
	}
	return err
}

// answerShell prints the words that may come next, and exits, if one of the scripts is asking.
// They call the program with no arguments, and with the line so far in COMP_LINE.
func answerShell(parser *kong.Kong) {
	if len(os.Args) == 1 {
		kongplete.Complete(parser)
	}
}
