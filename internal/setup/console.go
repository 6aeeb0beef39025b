package setup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"
)

// A Console asks questions, and reads each answer as one line from a terminal
// or a pipe.
type Console struct {
	lines    *bufio.Reader
	terminal *os.File // nil if the input is not one
	out      io.Writer
	work     chan func() // see whenIdle
	atPrompt bool        // the cursor is after a prompt, so output must begin a new line
}

// NewConsole returns a console that reads answers from in.
func NewConsole(in io.Reader, out io.Writer) *Console {
	c := &Console{lines: bufio.NewReader(in), out: out, work: make(chan func())}
	if f, ok := in.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		c.terminal = f
	}
	return c
}

// Interactive reports whether the input is a terminal.
func (c *Console) Interactive() bool { return c.terminal != nil }

func (c *Console) print(format string, args ...any) {
	if c.atPrompt {
		fmt.Fprintln(c.out)
		c.atPrompt = false
	}
	fmt.Fprintf(c.out, format+"\n", args...)
}

func (c *Console) printOK(format string, args ...any)      { c.print("✓ "+format, args...) }
func (c *Console) printWarning(format string, args ...any) { c.print("! "+format, args...) }
func (c *Console) printError(err error)                    { c.print("✗ %v", err) }

type question struct {
	prompt        string
	secret        bool   // the answer is not echoed
	defaultAnswer string // what Enter alone means
	optional      bool   // the end of the input means the same, so a script need not answer it
	// accept stores a good answer, or returns why the answer is wrong.
	accept func(answer string) error
}

// ask repeats a question until an answer is accepted.
func (c *Console) ask(ctx context.Context, q question) error {
	for {
		answer, err := c.readAnswer(ctx, q)
		if err != nil {
			return err
		}
		err = q.accept(cmp.Or(strings.TrimSpace(answer), q.defaultAnswer))
		if err == nil || ctx.Err() != nil {
			return err
		}
		c.printError(err)
	}
}

// Confirm asks a question whose answer is yes or no.
func (c *Console) Confirm(ctx context.Context, prompt string, byDefault bool) (yes bool, err error) {
	q := question{prompt: prompt + " [y/N]", defaultAnswer: "n"}
	if byDefault {
		q = question{prompt: prompt + " [Y/n]", defaultAnswer: "y"}
	}
	q.accept = func(answer string) error {
		switch strings.ToLower(answer) {
		case "y", "yes":
			yes = true
		case "n", "no":
			yes = false
		default:
			return errors.New("answer y or n")
		}
		return nil
	}
	err = c.ask(ctx, q)
	return yes, err
}

// Choose lists some choices, and returns the index of the one that is chosen.
func (c *Console) Choose(ctx context.Context, prompt string, choices []string) (index int, err error) {
	for i, choice := range choices {
		c.print("%3d  %s", i+1, choice)
	}
	accept := func(answer string) error {
		number, err := strconv.Atoi(answer)
		if err != nil || number < 1 || number > len(choices) {
			return errors.New("answer with one of the numbers, or stop with Ctrl-C")
		}
		index = number - 1
		return nil
	}
	err = c.ask(ctx, question{prompt: prompt, accept: accept})
	return index, err
}

// whenIdle has the goroutine that asks the questions call fn, while it waits for an answer.
// It is the one method that another goroutine may call.
func (c *Console) whenIdle(ctx context.Context, fn func() error) error {
	result := make(chan error, 1)
	select {
	case c.work <- func() { result <- fn() }:
		return <-result
	case <-ctx.Done():
		return ctx.Err()
	}
}

// readAnswer shows the prompt and returns the next line. A read cannot be cancelled,
// so if ctx ends its goroutine is left running, and the console must not be used again.
func (c *Console) readAnswer(ctx context.Context, q question) (string, error) {
	hidden := q.secret && c.Interactive()
	if hidden {
		fd := int(c.terminal.Fd())
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer term.Restore(fd, state) //nolint:errcheck // there is nothing else to try
	}
	answer := make(chan string, 1) // closed without a line at the end of the input
	go func() {
		defer close(answer)
		line, err := c.readLine(hidden)
		if err == nil || line != "" {
			answer <- line
		}
	}()
	line, ok := c.awaitLine(ctx, q.prompt, answer)
	if wasEchoed := ok && !hidden && c.Interactive(); !wasEchoed {
		c.print("")
	}
	if mayBeMissing := q.optional && ctx.Err() == nil; !ok && !mayBeMissing {
		return "", ErrInterrupted
	}
	return line, nil
}

// awaitLine shows the prompt, and again after any work that prints something. It reports
// false if the input or ctx ends.
func (c *Console) awaitLine(ctx context.Context, prompt string, lines <-chan string) (line string, ok bool) {
	defer func() { c.atPrompt = false }()
	for {
		if !c.atPrompt {
			fmt.Fprint(c.out, prompt+": ")
			c.atPrompt = true
		}
		select {
		case line, ok := <-lines:
			return line, ok
		case work := <-c.work:
			work()
		case <-ctx.Done():
			return "", false
		}
	}
}

func (c *Console) readLine(hidden bool) (string, error) {
	if !hidden {
		return c.lines.ReadString('\n')
	}
	line, err := term.ReadPassword(int(c.terminal.Fd()))
	return string(line), err
}
