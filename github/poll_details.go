package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const detailsFeed = "details"

// details follows the repository's name, privacy and default branch.
func (l *look) details(ctx context.Context) error {
	var r repository
	at, from := time.Now(), l.position.Cursors[detailsFeed]
	res, err := l.do(ctx, request{method: http.MethodGet, path: in(l.repo, ""), etag: from.ETag}, &r)
	if err == nil && r.ID != l.repo.ID { // its name has been given to another
		res, err = l.do(ctx, request{method: http.MethodGet, path: fmt.Sprint("repositories/", l.repo.ID), repo: l.repo.Name}, &r)
	}
	if err != nil {
		return err
	}
	l.repo, l.position.DefaultBranch, l.position.Discussions = r.read(at), r.DefaultBranch, r.Discussions
	return l.takeFor(detailsFeed, from.after(answeredAt(res), res.Header.Get("ETag")))
}

var errRenamed = errors.New("the repository has been renamed")

// confirm reads the details again, once, before a look believes a listing that has
// changed. The repository may have become private since they were read, or its name
// may be another's: after errRenamed the look must begin again. A first look comes
// after the details anyway.
func (l *look) confirm(ctx context.Context) error {
	if l.confirmed || l.first() {
		return nil
	}
	l.confirmed = true
	name := l.repo.Name
	switch err := l.details(ctx); {
	case errors.Is(err, errUnchanged):
		return nil
	case err == nil && l.repo.Name != name:
		return errRenamed
	default:
		return err
	}
}
