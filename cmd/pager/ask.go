package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/internal/control"
)

type askCmd struct {
	Question string        `arg:"" help:"What to ask."`
	Options  []string      `arg:"" sep:"none" help:"Two to four choices."`
	Timeout  time.Duration `default:"6h" help:"How long to wait before the question is withdrawn and the command fails."`
	remote
	jsonFlag
}

func (askCmd) Help() string {
	return "It signs with PAGER_CONTROL_SECRET. It exits with 0 for any choice, so compare what it prints.\n\n" +
		example(`test "$(pager ask 'Run the migration?' yes no)" = yes`)
}

const askEvery = time.Second

func (c askCmd) Run(in invocation) error {
	if len(c.Options) < 2 || len(c.Options) > 4 {
		return usageError{errors.New("give two to four choices after the question")}
	}
	if c.Timeout <= 0 {
		return usageError{errors.New("--timeout must be above zero")}
	}
	client, err := c.control(in)
	if err != nil {
		return err
	}
	id := time.Now().UTC().Format("20060102-150405-") + rand.Text() // fresh, so that no old answer fits it
	question := control.Request{Type: "ask", ID: id, Question: c.Question, Options: c.Options}
	if _, err := control.Send[control.Receipt](in.ctx, client, question); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(in.ctx, c.Timeout, fmt.Errorf("nobody answered within %v", c.Timeout))
	defer cancel()
	answer, err := awaitAnswer(ctx, client, id)
	if ctx.Err() != nil && err != nil {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_, refusal := control.Send[control.Receipt](last, client, control.Request{Type: "withdraw", ID: id, Reason: err.Error()})
		if errors.Is(refusal, control.ErrRefused) && in.ctx.Err() == nil { // someone has chosen since the last look
			answer, err = awaitAnswer(last, client, id)
		}
	}
	if err != nil {
		return err
	}
	return report(in, c.jsonFlag, answer, func() { fmt.Fprintln(in.stdout, answer.Answer) })
}

// awaitAnswer outlasts a pager that is away for a while, whatever answers in its place.
func awaitAnswer(ctx context.Context, client control.Client, id string) (control.Answer, error) {
	for {
		answer, err := control.Send[control.Answer](ctx, client, control.Request{Type: "answer", ID: id})
		switch {
		case answer.Choice != nil, errors.Is(err, control.ErrRefused):
			return answer, err
		case answer.Withdrawn:
			return answer, errors.New("the question was withdrawn")
		}
		select {
		case <-time.After(askEvery):
		case <-ctx.Done():
			return answer, context.Cause(ctx)
		}
	}
}
