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

// A Console puts questions to a person, or to a script's input, a line each.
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

func (c *Console) say(format string, args ...any)  { fmt.Fprintf(c.out, format+"\n", args...) }
func (c *Console) done(format string, args ...any) { c.say("✓ "+format, args...) }
func (c *Console) note(format string, args ...any) { c.say("! "+format, args...) }
func (c *Console) complain(err error)              { c.say("✗ %v", err) }

type question struct {
	prompt   string
	secret   bool   // the answer is not echoed
	fallback string // what Enter alone means
	// check says why an answer is wrong, or takes it.
	check func(answer string) error
}

// ask repeats a question until its check takes the answer.
func (c *Console) ask(ctx context.Context, q question) error {
	for {
		answer, err := c.read(ctx, q)
		if err != nil {
			return err
		}
		if err = q.check(cmp.Or(strings.TrimSpace(answer), q.fallback)); err == nil || ctx.Err() != nil {
			return err
		}
		c.complain(err)
	}
}

func (c *Console) confirm(ctx context.Context, prompt string, byDefault bool) (yes bool, err error) {
	q := question{prompt: prompt + " [y/N]", fallback: "n"}
	if byDefault {
		q = question{prompt: prompt + " [Y/n]", fallback: "y"}
	}
	q.check = func(answer string) error {
		switch strings.ToLower(answer) {
		case "y", "yes":
			yes = true
		case "n", "no":
		default:
			return errors.New("answer y or n")
		}
		return nil
	}
	err = c.ask(ctx, q)
	return yes, err
}

// read returns the next line. A read cannot be cancelled, so when ctx ends it is
// left behind, and the console must not be used again.
func (c *Console) read(ctx context.Context, q question) (string, error) {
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
	answer := make(chan string, 1)
	go func() {
		defer close(answer)
		if line, err := c.line(hidden); err == nil || line != "" {
			answer <- line
		}
	}()
	select {
	case line, ok := <-answer:
		if !ok {
			break
		}
		if hidden || !c.Interactive() {
			c.say("") // Enter was not echoed
		}
		return line, nil
	case <-ctx.Done():
	}
	c.say("")
	return "", ErrInterrupted
}

func (c *Console) line(hidden bool) (string, error) {
	if !hidden {
		return c.lines.ReadString('\n')
	}
	line, err := term.ReadPassword(int(c.terminal.Fd()))
	return string(line), err
}
