package setup

import (
	"cmp"
	"context"
	"errors"

	"github.com/pager/pager/internal/config"
)

// A tokenQuestion asks for the bot's token or GitHub's.
type tokenQuestion struct {
	help     string // says where to get one
	prompt   string
	drafted  *string       // the draft's field that keeps the answer
	existing config.Secret // from the settings; may be empty
	// check tries an answer against the service, and returns the token in it.
	check func(answer string) (token string, err error)
}

// askToken stores a working token in the draft. If the draft already has one, it
// checks that again, and asks only if the check fails.
func (w *wizard) askToken(ctx context.Context, t tokenQuestion) error {
	q := question{prompt: t.prompt + " (not shown)", secret: true, defaultAnswer: cmp.Or(*t.drafted, t.existing.Reveal())}
	if q.defaultAnswer != "" {
		q.prompt = t.prompt + " (not shown; Enter keeps the one you have)"
	}
	q.accept = func(answer string) error {
		if answer == "" {
			return errors.New("nothing was pasted")
		}
		token, err := t.check(answer)
		if err != nil {
			return err
		}
		*t.drafted = token
		return nil
	}
	if *t.drafted != "" {
		err := q.accept(*t.drafted)
		if err == nil || ctx.Err() != nil {
			return err
		}
		w.console.printError(err)
	}
	w.console.print("\n%s", t.help)
	if err := w.console.ask(ctx, q); err != nil {
		return err
	}
	return w.saveDraft()
}
