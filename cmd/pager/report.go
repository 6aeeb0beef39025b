package main

import (
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

type reportCmd struct {
	Title string `help:"The card's heading."`
	remote
}

func (reportCmd) Help() string {
	return "It signs with PAGER_CONTROL_SECRET. The card shows the first 3,000 characters, as Markdown.\n\n" +
		example("pager report --title Backup < summary.txt")
}

func (c reportCmd) Run(in invocation) error {
	return c.sendInput(in, control.Request{Type: "report", Title: c.Title})
}

// sendInput sends a request whose text is standard input. A draft is sent whole
// or not at all; of anything else, more than the chat can show is left out.
func (r remote) sendInput(in invocation, req control.Request) error {
	client, err := r.control(in)
	if err != nil {
		return err
	}
	input, err := io.ReadAll(io.LimitReader(transform.NewReader(in.stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder())), 1<<20))
	if err != nil {
		return err
	}
	req.Text = telegram.Cut(strings.TrimSpace(strings.ReplaceAll(string(input), "\r\n", "\n")), 3*item.MaxComment)
	if req.Text == "" {
		return usageError{errors.New("standard input is empty")}
	}
	_, err = control.Send[control.Receipt](in.ctx, client, req)
	return err
}
