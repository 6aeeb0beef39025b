package control

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/internal/backoff"
)

const (
	// answerPollEvery is how often [Client.Ask] requests the answer.
	answerPollEvery = time.Second
	withdrawTimeout = 5 * time.Second
)

// Ask puts a question in the chat, and waits until someone chooses an option. When the
// timeout passes or ctx ends, it withdraws the question and returns an error.
func (c Client) Ask(ctx context.Context, question string, options []string, timeout time.Duration) (Answer, error) {
	id := time.Now().UTC().Format("20060102-150405-") + rand.Text() // new, so that no old answer fits it
	if _, err := Send[Receipt](ctx, c, Request{Type: "ask", ID: id, Question: question, Options: options}); err != nil {
		return Answer{}, err
	}
	waiting, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("nobody answered within %v", timeout))
	defer cancel()
	answer, err := c.awaitAnswer(waiting, id)
	if err == nil || waiting.Err() == nil {
		return answer, err
	}

	withdrawing, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	_, withdrawErr := Send[Receipt](withdrawing, c, Request{Type: "withdraw", ID: id, Reason: err.Error()})
	// Pager refuses to withdraw a question that someone has answered since the last poll.
	if errors.Is(withdrawErr, ErrRefused) && ctx.Err() == nil {
		return c.awaitAnswer(withdrawing, id)
	}
	return answer, err
}

// awaitAnswer keeps polling while pager is away, whatever a proxy answers in its place.
func (c Client) awaitAnswer(ctx context.Context, id string) (Answer, error) {
	for {
		answer, err := Send[Answer](ctx, c, Request{Type: "answer", ID: id})
		if answer.Choice != nil || errors.Is(err, ErrRefused) {
			return answer, err
		}
		if answer.Withdrawn {
			return answer, errors.New("the question was withdrawn")
		}
		if backoff.Sleep(ctx, answerPollEvery) != nil {
			return answer, context.Cause(ctx)
		}
	}
}
