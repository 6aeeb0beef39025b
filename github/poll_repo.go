package github

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/item"
)

const detailsFeed = "details"

// details follows the repository's name, privacy and default branch.
func (l *poller) details(ctx context.Context) error {
	var r repository
	at, from := time.Now(), l.position.Cursors[detailsFeed]
	res, err := l.do(ctx, inRepo(l.repo, "").ifChanged(from.ETag), &r)
	if err != nil {
		return err
	}
	l.repo, l.position.DefaultBranch, l.position.Discussions = r.readAt(at), r.DefaultBranch, r.Discussions
	return l.takeFor(detailsFeed, from.after(answeredAt(res), res.Header.Get("ETag")))
}

// confirm reads the details again, once, before a look believes a listing that has
// changed: the repository may have become private since they were read. A first
// look comes after the details anyway.
func (l *poller) confirm(ctx context.Context) error {
	if l.confirmed || l.first() {
		return nil
	}
	l.confirmed = true
	return l.refreshDetails(ctx)
}

func (l *poller) refreshDetails(ctx context.Context) error {
	if err := l.details(ctx); !errors.Is(err, errUnchanged) {
		return err
	}
	return nil
}

// confirmAgain reads the details after reads of single things. Its "not found"
// must not be taken for theirs, so that is not passed on as a refusal.
func (l *poller) confirmAgain(ctx context.Context) error {
	err := l.refreshDetails(ctx)
	if isGone(err) {
		return errors.New("the repository could no longer be read")
	}
	return err
}

// storeConfirmed stores what reads of single items have found, which moves no cursor.
func (l *poller) storeConfirmed(ctx context.Context, signals []item.Signal) error {
	if len(signals) == 0 {
		return nil
	}
	if err := l.confirmAgain(ctx); err != nil {
		return err
	}
	return l.Save(PollResult{State: l.position, Repo: l.repo, New: signals})
}
