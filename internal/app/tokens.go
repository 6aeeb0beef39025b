package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

// tokensStep checks each token, and then sends each reminder that is due. A check's id is
// the name of the token's setting, and a reminder's is its item's. They succeed and fail
// apart, so a reminder is sent even while GitHub is down.
func (p *Pager) tokensStep() schedule.Step {
	reminders := p.reconciler.DueStep(item.StepTokens)
	step := reminders
	step.Due = func(now time.Time) ([]string, error) {
		due, err := reminders.Due(now)
		return append(slices.Sorted(maps.Keys(p.settings.tokens())), due...), err
	}
	step.Do = func(ctx context.Context, id string) error {
		tokens := p.settings.tokens()
		if client := tokens[id]; client != nil {
			return p.checkToken(ctx, id, client)
		}
		rec, _ := p.Records.Load(item.ID(id)) // the reminder reports a damaged record
		if rec.Token != nil && tokens[rec.Token.Name] == nil {
			// The token has left the settings, so its item settles.
			return p.recordToken(item.Token{Name: rec.Token.Name})
		}
		return reminders.Do(ctx, id)
	}
	return step
}

// checkToken makes the one call that tells whether GitHub accepts a token, and when the
// token expires. A refusal is an answer, and not a failure of the check.
func (p *Pager) checkToken(ctx context.Context, name string, client *github.Client) error {
	login, err := client.Login(ctx)
	if _, rateLimited := github.RetryAt(err); rateLimited {
		return schedule.ErrNotNow
	}
	if err != nil && github.Refusal(err) == nil {
		return err
	}
	status := client.Health()
	refused := status.Refusal != ""
	if err != nil && !refused {
		return nil // GitHub refuses this call but not the token, so nothing was learned
	}
	if err := p.recordToken(item.Token{Name: name, Expires: status.Expires, Refused: refused}); err != nil {
		return err
	}
	if client == p.settings.owner && login != "" {
		return p.saveOwnerLogin(login)
	}
	return nil
}

// recordToken updates a token's item, unless the item says the same already.
func (p *Pager) recordToken(t item.Token) error {
	rec, _ := p.Records.Load(t.Signal().ID()) // a damaged record starts afresh
	known := cmp.Or(rec.Token, &item.Token{})
	stillRefused := known.Refused && t.Refused
	sameExpiry := !known.Refused && !t.Refused && known.Expires.Equal(t.Expires)
	if stillRefused || sameExpiry {
		return nil
	}
	now := time.Now().UTC()
	t.Stamp = item.Stamp{At: now, Seq: item.SeqRead(now)}
	return p.Records.Update(func(tx *store.Tx) error { return p.intake.Apply(tx, item.SourceTokenCheck, t.Signal()) })
}
