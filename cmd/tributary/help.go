package main

import "github.com/alecthomas/kong"

type help struct {
	Command string `arg:"" optional:"" env:"-" help:"The command whose flags to show."`
}

func (h help) Run(asked *kong.Context) error {
	var words []string
	if h.Command != "" {
		words = []string{h.Command}
	}
	about, err := kong.Trace(asked.Kong, words)
	if err != nil {
		return err
	}
	if about.Error != nil {
		return about.Error
	}
	return about.PrintUsage(false)
}
