// Pager turns what needs a person on GitHub into cards in a Telegram chat.
//
// Run "pager demo" to see it work, and "pager --help" for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Config string `help:"The settings file (default: PAGER_CONFIG, else pager.toml in the data folder)." placeholder:"FILE"`

	Demo       demoCmd       `cmd:"" help:"Watch pager work against built-in stand-ins, with no account or network."`
	Serve      serveCmd      `cmd:"" help:"Run pager."`
	Setup      setupCmd      `cmd:"" help:"Answer a few questions to make the settings."`
	Doctor     doctorCmd     `cmd:"" help:"Check the settings, credentials, rights and hooks, and name each fix."`
	Items      itemsCmd      `cmd:"" help:"List what is open."`
	Why        whyCmd        `cmd:"" help:"Tell why something did or did not page."`
	Audit      auditCmd      `cmd:"" help:"List who pressed what."`
	Runs       runsCmd       `cmd:"" help:"Look at the step engine's runs, and stop or retry them."`
	Check      checkCmd      `cmd:"" help:"Ask a pager whether it is well, and exit with 1 if it is not."`
	Ask        askCmd        `cmd:"" help:"Put a question in the chat, wait for the press and print the choice."`
	Report     reportCmd     `cmd:"" help:"Show standard input in the chat, as a silent card."`
	Answer     answerCmd     `cmd:"" help:"Send a control job's answer, read from standard input."`
	Backup     backupCmd     `cmd:"" help:"Copy the records to a file, also while pager runs."`
	Restore    restoreCmd    `cmd:"" help:"Put a backup into pager.db or PostgreSQL."`
	Completion completionCmd `cmd:"" help:"Print the completion script for a shell."`
	Version    versionCmd    `cmd:"" help:"Print the version."`
}

// An invocation is what a command gets from the process, so that tests can give their own.
type invocation struct {
	ctx            context.Context // ends at SIGINT or SIGTERM
	environ        []string
	stdin          io.Reader
	stdout, stderr io.Writer
	transport      http.RoundTripper // to another pager; nil is the default
	config         string            // the --config flag
}

// The exit codes.
const (
	exitOK = iota
	exitFailure
	exitUsage
)

// A usageError is a mistake on the command line that the parser cannot see.
type usageError struct{ error }

// softMemoryLimit has garbage collected sooner when the largest webhooks come in
// numbers, which would otherwise take twice the memory that they need.
const softMemoryLimit = 192 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(invocation{ctx: ctx, environ: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}, os.Args[1:]))
}

func run(in invocation, args []string) int {
	var (
		cli    commands
		helped bool
	)
	parser := kong.Must(&cli,
		kong.Name("pager"),
		kong.Description("What needs a person on GitHub becomes a card in Telegram, with buttons that act.\n\nExample:\n\n\tpager demo"),
		kong.Writers(in.stdout, in.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { helped = true }),
	)
	if len(args) == 0 {
		_, _ = parser.Parse([]string{"--help"}) // it stops at the missing command
		return exitUsage
	}
	command, err := parser.Parse(args)
	switch {
	case helped:
		return exitOK
	case err != nil:
		err = usageError{err}
	default:
		in.config = cli.Config
		err = command.Run(in)
	}
	if err == nil {
		return exitOK
	}
	fmt.Fprintln(in.stderr, "pager:", err)
	if _, usage := errors.AsType[usageError](err); usage {
		fmt.Fprintln(in.stderr, `Try "pager --help".`)
		return exitUsage
	}
	return exitFailure
}

// example is the closing part of a command's help.
func example(line string) string { return "Example:\n\n\t" + line }
