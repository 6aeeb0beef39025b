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

// tokensStep checks each token and then sends each reminder. They are items of
// their own, so a reminder needs no answer from GitHub.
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
		if rec, _ := p.Records.Load(item.ID(id)); rec.Token != nil && tokens[rec.Token.Name] == nil {
			return p.noteToken(item.Token{Name: rec.Token.Name}) // it has left the settings
		}
		return reminders.Do(ctx, id)
	}
	return step
}

// checkToken makes the one call that tells whether GitHub takes a token, and when
// it expires. A refusal is an answer, not a failure.
func (p *Pager) checkToken(ctx context.Context, name string, client *github.Client) error {
	login, err := client.Login(ctx)
	status := client.Status()
	switch _, limited := github.RetryAt(err); {
	case limited:
		return schedule.ErrNotNow
	case err != nil && github.Refusal(err) == nil:
		return err
	case err != nil && status.Refusal == "":
		return nil // GitHub knows the token, but tells it nothing
	}
	noted := p.noteToken(item.Token{Name: name, Expires: status.Expires, Refused: status.Refusal != ""})
	if err == nil && client == p.settings.owners && login != "" {
		return cmp.Or(p.learnOwner(login), noted)
	}
	return noted
}

// noteToken takes in what is known of a token, if that is news.
func (p *Pager) noteToken(t item.Token) error {
	rec, _ := p.Records.Load(t.Signal().ID()) // a damaged record starts afresh
	if known := cmp.Or(rec.Token, &item.Token{}); known.Refused == t.Refused && (t.Refused || known.Expires.Equal(t.Expires)) {
		return nil
	}
	now := time.Now().UTC()
	t.Stamp = item.Stamp{At: now, Seq: item.SeqRead(now)}
	return p.Records.Update(func(tx *store.Tx) error { return p.catchup.Intake.Apply(tx, item.SourceTokenCheck, t.Signal()) })
}
