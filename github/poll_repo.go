package github

import (
	"context"
	"errors"
	"time"
)

// pollRepo reads the repository's name, privacy and default branch, and saves them
// if they have changed.
func (p *poller) pollRepo(ctx context.Context) error {
	var r repository
	at := time.Now()
	cursor := p.state.Cursors[repoFeed]
	res, err := p.client.do(ctx, inRepo(p.repo, "").ifChanged(cursor.ETag), &r)
	if err != nil {
		return ignoreUnchanged(err)
	}
	p.repo = r.readAt(at)
	p.state.DefaultBranch = r.DefaultBranch
	p.state.HasDiscussions = r.Discussions
	return p.saveCursor(repoFeed, cursor.after(answeredAt(res), res.Header.Get("ETag")))
}

// confirmRepoOnce reads the repository again before a poll stores anything new. It may
// have become private since it was last read, and its text must then stay out of
// public chats. A first poll needs no such call, since its caller has just polled the repository.
func (p *poller) confirmRepoOnce(ctx context.Context) error {
	if p.repoConfirmed || p.isFirstPoll() {
		return nil
	}
	p.repoConfirmed = true
	return p.pollRepo(ctx)
}

// confirmRepo reads the repository again after reads of single threads or comments.
// It does not pass a 404 on, which the caller would take to mean that the thread is gone.
func (p *poller) confirmRepo(ctx context.Context) error {
	err := p.pollRepo(ctx)
	if isGone(err) {
		return errors.New("the repository could no longer be read")
	}
	return err
}
