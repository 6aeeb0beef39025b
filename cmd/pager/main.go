// Pager turns what needs a person on GitHub into cards in a Telegram chat.
//
// Run "pager demo" to see it work, and "pager --help" for the commands.
//
// This package holds only flags and output, in a file per command. The parts that do
// the work are wired together in internal/app.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Config string `help:"The settings file (default: PAGER_CONFIG, else pager.toml in the data folder)." placeholder:"FILE"`

	Demo       demoCmd       `cmd:"" help:"Run a demo with a fake GitHub and Telegram. It needs no account or network."`
	Serve      serveCmd      `cmd:"" help:"Run pager."`
	Setup      setupCmd      `cmd:"" help:"Create the settings file by answering a few questions."`
	AddPerson  addPersonCmd  `cmd:"" help:"Let another person use the bot."`
	Doctor     doctorCmd     `cmd:"" help:"Check the settings, tokens, permissions and webhooks, and suggest fixes."`
	Items      itemsCmd      `cmd:"" help:"List the open items."`
	Why        whyCmd        `cmd:"" help:"Explain why something did or did not page anyone."`
	OnCall     onCallCmd     `cmd:"" name:"oncall" help:"Show who is on call, and the next shifts."`
	Audit      auditCmd      `cmd:"" help:"List who pressed which buttons."`
	Runs       runsCmd       `cmd:"" help:"List, stop or retry background runs, such as merges and redeliveries."`
	Check      checkCmd      `cmd:"" help:"Print a running pager's health, and exit with 1 if it is unhealthy."`
	Ask        askCmd        `cmd:"" help:"Ask a question in the chat, wait for the answer and print it."`
	Report     reportCmd     `cmd:"" help:"Post standard input to the chat as a silent card."`
	Answer     answerCmd     `cmd:"" help:"Send the result of a job in the control repository, from standard input."`
	Backup     backupCmd     `cmd:"" help:"Back up pager's data to a file. It is safe while pager runs."`
	Restore    restoreCmd    `cmd:"" help:"Restore a backup into pager.db or PostgreSQL."`
	Completion completionCmd `cmd:"" help:"Print the completion script for a shell."`
	Version    versionCmd    `cmd:"" help:"Print the version."`
}

// The exit codes.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// A usageError is a mistake on the command line that the parser cannot see.
type usageError struct{ error }

// softMemoryLimit makes the garbage collector run sooner during a burst of very large
// webhooks. Without it, the heap grows to twice what they need.
const softMemoryLimit = 192 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	in := invocation{ctx: ctx, environ: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(run(in, os.Args[1:]))
}

// run runs a command line, and returns the exit code.
func run(in invocation, args []string) int {
	var cli commands
	printedHelp := false
	parser := kong.Must(&cli,
		kong.Name("pager"),
		kong.Description("What needs a person on GitHub becomes a card in Telegram, with buttons that act.\n\n"+example("pager demo")),
		kong.Writers(in.stdout, in.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { printedHelp = true }), // kong would end the process after --help
	)
	if len(args) == 0 {
		_, _ = parser.Parse([]string{"--help"}) // its error is only that the command is missing
		return exitUsage
	}
	command, err := parser.Parse(args)
	if printedHelp {
		return exitOK
	}
	if err != nil {
		return fail(in.stderr, usageError{err})
	}
	in.configPath = cli.Config
	if err := command.Run(in); err != nil {
		return fail(in.stderr, err)
	}
	return exitOK
}

// fail prints an error, and returns the exit code for it.
func fail(stderr io.Writer, err error) int {
	fmt.Fprintln(stderr, "pager:", err)
	if _, usage := errors.AsType[usageError](err); usage {
		fmt.Fprintln(stderr, `Try "pager --help".`)
		return exitUsage
	}
	return exitFailure
}

// example is the closing part of a command's help.
func example(line string) string { return "Example:\n\n\t" + line }
