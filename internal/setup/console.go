package setup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// A Console asks questions, and reads each answer as one line from a terminal
// or a pipe.
type Console struct {
	lines    *bufio.Reader
	terminal *os.File // nil if the input is not one
	out      io.Writer
}

// NewConsole returns a console that reads answers from in.
func NewConsole(in io.Reader, out io.Writer) *Console {
	c := &Console{lines: bufio.NewReader(in), out: out}
	if f, ok := in.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		c.terminal = f
	}
	return c
}

// Interactive reports whether the input is a terminal.
func (c *Console) Interactive() bool { return c.terminal != nil }

func (c *Console) print(format string, args ...any)        { fmt.Fprintf(c.out, format+"\n", args...) }
func (c *Console) printOK(format string, args ...any)      { c.print("✓ "+format, args...) }
func (c *Console) printWarning(format string, args ...any) { c.print("! "+format, args...) }
func (c *Console) printError(err error)                    { c.print("✗ %v", err) }

type question struct {
	prompt        string
	secret        bool   // the answer is not echoed
	defaultAnswer string // what Enter alone means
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

func (c *Console) confirm(ctx context.Context, prompt string, byDefault bool) (yes bool, err error) {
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
	fmt.Fprint(c.out, q.prompt+": ")
	answer := make(chan string, 1) // closed without a line at the end of the input
	go func() {
		defer close(answer)
		line, err := c.readLine(hidden)
		if err == nil || line != "" {
			answer <- line
		}
	}()
	select {
	case line, ok := <-answer:
		if ok {
			if hidden || !c.Interactive() {
				c.print("") // Enter was not echoed
			}
			return line, nil
		}
	case <-ctx.Done():
	}
	c.print("")
	return "", ErrInterrupted
}

func (c *Console) readLine(hidden bool) (string, error) {
	if !hidden {
		return c.lines.ReadString('\n')
	}
	line, err := term.ReadPassword(int(c.terminal.Fd()))
	return string(line), err
}
