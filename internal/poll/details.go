package poll

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

func (p *Poller) defineDetails() (err error) {
	p.details, err = flow.Define(p.cfg.Engine, flow.Spec[item.ID]{
		Name: "details",
		Key:  func(id item.ID) string { return string(id) },
		// Webhooks about one item come in bursts, and one read after the burst is enough.
		Pace:     flow.Pace{Debounce: 300 * time.Millisecond},
		Together: flow.Together{Max: 4},
		Policy:   flow.Doubling,
		Tries:    14, // between one and two hours
	}, func(ctx context.Context, id item.ID) (struct{}, error) {
		return struct{}{}, flow.Do(ctx, "read", func(ctx context.Context) error {
			return retry.ClassifyRetrying401(ctx, p.readDetails(ctx, id))
		})
	})
	return err
}

// RequestDetails starts, in the caller's write, a run that reads an item from GitHub.
func (p *Poller) RequestDetails(tx *store.Tx, id item.ID) error {
	_, err := p.details.StartIn(tx, id)
	return err
}

// A reader is one of the GitHub client's ways to read an item.
type reader func(*github.Client, context.Context, item.Item) ([]item.Signal, error)

func (p *Poller) readDetails(ctx context.Context, id item.ID) error {
	return p.readInto(ctx, id, (*github.Client).Details)
}

// readInto reads an item from GitHub and stores what it learned, even if some calls
// failed. A denied call is no error: the card does without those details.
func (p *Poller) readInto(ctx context.Context, id item.ID, read reader) error {
	rec, err := p.cfg.Records.Load(id)
	if err != nil || rec.ID == "" {
		return err
	}
	if rec.Card.Fold != nil && rec.Kind == item.KindPull {
		return nil // a storm must not use up the rate limit on cards that nobody has opened
	}
	rec.Repo, err = p.cfg.Records.CurrentRepo(rec.Repo)
	if err != nil {
		return err
	}
	signals, readErr := p.readWithItsToken(ctx, rec.Item, read)
	if github.Denied(readErr) {
		p.cfg.Log.Warn("GitHub would not tell more about an item", "item", id, "error", readErr)
		readErr = nil
	}
	saveErr := p.cfg.Records.Update(func(tx *store.Tx) error {
		return p.cfg.Intake.ApplyAbout(tx, item.SourceDetails, rec.Item, signals...)
	})
	return errors.Join(readErr, saveErr)
}

// readWithItsToken reads an item that has an owner with their token, and with no other.
func (p *Poller) readWithItsToken(ctx context.Context, it item.Item, read reader) ([]item.Signal, error) {
	if !it.IsOwned() {
		return read(p.cfg.GitHub, ctx, it)
	}
	client := p.cfg.OwnToken(it.Owner.Telegram)
	if client == nil {
		return nil, nil
	}
	signals, err := read(client, ctx, it)
	return signals, github.WithoutMessage(err)
}

// WithFreshItems wraps a step whose ids are items, so that it reads each item from GitHub
// first. Nobody is then reminded of something that has ended without a webhook. If the
// read fails, the step still runs.
func (p *Poller) WithFreshItems(step schedule.Step) schedule.Step {
	do := step.Do
	step.Do = func(ctx context.Context, id string) error {
		if err := p.readDetails(ctx, item.ID(id)); err != nil {
			p.cfg.Log.Warn("GitHub could not be asked before a reminder", "item", id, "error", err)
		}
		return do(ctx, id)
	}
	return step
}
