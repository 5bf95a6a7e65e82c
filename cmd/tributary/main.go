// Tributary answers as one PostgreSQL over data that many sites each keep for themselves.
package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/joho/godotenv"
)

type commandLine struct {
	EnvFile     string      `placeholder:"FILE" help:"Read TRIBUTARY_… variables from a file. Flags and the environment come first."`
	ShowVersion versionFlag `name:"version" env:"-" help:"Do as the command version does."`

	Serve   serve       `cmd:"" help:"Run a node."`
	Shell   converse    `cmd:"" help:"Type commands and SQL at a node."`
	Load    loadFile    `cmd:"" help:"Load a CSV, JSON or Parquet file into a table."`
	MCP     relay       `cmd:"" name:"mcp" help:"Serve a running node's tools to an AI agent, by MCP on standard input and output."`
	Backup  backUp      `cmd:"" help:"Copy a running node into one file."`
	Restore restore     `cmd:"" help:"Make a node's folder from a backup."`
	Secret  newSecret   `cmd:"" help:"Print a new random secret, for a network or as a password."`
	Demo    demonstrate `cmd:"" help:"Run a query node and three sites with a week of sensor data, until Ctrl-C."`

	Help       help       `cmd:"" help:"Show the commands, or the flags of one."`
	Version    version    `cmd:"" help:"Print the release, its commit, and the versions of its parts and formats."`
	Completion completion `cmd:"" help:"Print the script that completes commands and flags in bash, zsh or fish."`
}

func main() {
	var flags commandLine
	parser := kong.Must(&flags, kong.Name("tributary"), kong.DefaultEnvars("TRIBUTARY"), kong.ValueFormatter(flagHelp),
		kong.Description("One PostgreSQL over data that many sites each keep for themselves."))
	answerShell(parser)
	command, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	if flags.EnvFile != "" {
		parser.FatalIfErrorf(godotenv.Load(flags.EnvFile), "--env-file")
		command, err = parser.Parse(os.Args[1:])
		parser.FatalIfErrorf(err)
	}

	paceCollector()
	allowThreads()
	parser.FatalIfErrorf(command.BindToProvider(untilSignal))
	parser.FatalIfErrorf(command.Run())
}

// flagHelp keeps kong from showing env:"-", which says that a flag has no variable, as the variable $-.
func flagHelp(value *kong.Value) string {
	return strings.Replace(kong.DefaultHelpValueFormatter(value), " ($-)", "", 1)
}

// untilSignal is called only for a command that asks for a context. The shell has its own use for Ctrl-C.
func untilSignal() (context.Context, error) {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		<-signals
		stop()
		// A second signal ends the process at once, with the status that a shell would report.
		os.Exit(128 + int((<-signals).(syscall.Signal)))
	}()
	return ctx, nil
}
