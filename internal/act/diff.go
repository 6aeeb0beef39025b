package act

import (
	"context"
	"errors"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A press of Diff starts a reply to the card, whose run reads the pull request's
// changes. Reading and sending are one step, so that no patch is stored.

// A diffRequest is what a press of Diff asks for. Its JSON is stored data.
type diffRequest struct {
	Item item.ID `json:"item"`
	By   int64   `json:"by"` // the Telegram id of whoever pressed
	// Head and Base are those that the card showed.
	Head string `json:"head"`
	Base string `json:"base"`
}

// diffKey lets the presses that come while a diff is on its way share it. Other replies have no key.
func (r reply) diffKey() string {
	if r.Diff == nil {
		return ""
	}
	return "diff " + string(r.Diff.Item)
}

func (a *Actor) startDiff(tx *store.Tx, it item.Item, by int64) error {
	refs := it.Thread.Refs
	return a.startReply(tx, reply{Owner: it.Owner, Diff: &diffRequest{Item: it.ID, By: by, Head: refs.Head, Base: refs.Base}})
}

// sendDiff answers with the diff, or with why it could not be read. A failed read is not
// tried again, since the person is waiting and can press again.
func (a *Actor) sendDiff(ctx context.Context, request diffRequest) error {
	rec, err := a.Records.Load(request.Item)
	if err != nil || rec.ID == "" {
		return err
	}
	it := rec.Item
	shown := *it.Thread
	shown.Refs.Head, shown.Refs.Base = request.Head, request.Base
	it.Thread = &shown

	var text telegram.HTML
	changes, repo, readErr := a.readDiff(ctx, it, request.By)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(readErr, github.ErrPullChanged):
		text = card.DiffChanged
		// The webhook may have been lost, and the card would then stay as it is.
		if err := a.Records.Update(func(tx *store.Tx) error { return a.Intake.RequestDetails(tx, it.ID) }); err != nil {
			return err
		}
	case readErr != nil:
		text = card.DiffFailed(toFailure(readErr).reason)
	default:
		it.Repo = repo
		text = card.Diff(it, changes)
	}

	to, err := records.Read(a.Records, func(tx *store.Tx) (records.Message, error) {
		return a.Reconciler.ReplyTarget(tx, records.Message{}, rec, a.Policy())
	})
	if err != nil {
		return err
	}
	return a.Reconciler.SendReply(ctx, show.Reply{To: to, Silent: true, Compose: func(audience show.Audience) (card.Card, error) {
		if _, visible := audience.View(it); !visible {
			return card.Blank(), nil
		}
		return card.Card{Text: text}, nil
	}})
}

// readDiff reads the repository last, since one that has just become private must not pass for public.
func (a *Actor) readDiff(ctx context.Context, it item.Item, person int64) (item.Changes, item.Repo, error) {
	client, err := a.clientFor(person, it)
	if err != nil {
		return item.Changes{}, item.Repo{}, err
	}
	changes, err := client.Diff(ctx, it.Repo, it.Thread.Number, it.Thread.Refs)
	if err != nil {
		return item.Changes{}, item.Repo{}, err
	}
	repo, err := client.CurrentRepo(ctx, it.Repo)
	return changes, repo, err
}
