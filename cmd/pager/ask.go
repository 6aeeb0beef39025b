package main

import (
	"errors"
	"fmt"
	"time"
)

type askCmd struct {
	Question string        `arg:"" help:"What to ask."`
	Options  []string      `arg:"" sep:"none" help:"Two to four choices."`
	Timeout  time.Duration `default:"6h" help:"How long to wait before the question is withdrawn and the command fails."`
	urlFlag
	jsonFlag
}

func (askCmd) Help() string {
	return "The request is signed with PAGER_CONTROL_SECRET. " +
		"The exit code is 0 for any choice, so compare the output.\n\n" +
		example(`test "$(pager ask 'Run the migration?' yes no)" = yes`)
}

func (c askCmd) Run(in invocation) error {
	if len(c.Options) < 2 || len(c.Options) > 4 {
		return usageError{errors.New("give two to four choices after the question")}
	}
	if c.Timeout <= 0 {
		return usageError{errors.New("--timeout must be above zero")}
	}
	client, err := c.controlClient(in)
	if err != nil {
		return err
	}
	answer, err := client.Ask(in.ctx, c.Question, c.Options, c.Timeout)
	if err != nil {
		return err
	}
	return printResult(in, c.jsonFlag, answer, func() { fmt.Fprintln(in.stdout, answer.Answer) })
}
