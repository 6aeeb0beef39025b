package github

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// An Issue is an issue as GitHub has it now, or the part of a pull request that is one.
type Issue struct {
	Signal    item.Signal
	Locked    bool
	assignees []string
}

// An issue is an [Issue] in JSON.
type issue struct {
	thread
	Locked bool `json:"locked"`
}

func (i issue) of(it item.Item, readAt time.Time) Issue {
	i.Number = it.Thread.Number
	return Issue{Signal: i.readSignal(it.Kind, it.Repo, readAt), Locked: i.Locked, assignees: i.assignees()}
}

// Issue reads an issue or a pull request, in one call.
func (c *Client) Issue(ctx context.Context, it item.Item) (Issue, error) {
	at := time.Now()
	read, err := get[issue](ctx, c, inRepo(it.Repo, "/issues/%d", it.Thread.Number))
	return read.of(it, at), err
}

// LockAsSpam locks an issue or a pull request, so that outsiders cannot comment. It is safe to repeat.
func (c *Client) LockAsSpam(ctx context.Context, it item.Item) error {
	body := map[string]string{"lock_reason": "spam"}
	return c.write(ctx, http.MethodPut, inRepo(it.Repo, "/issues/%d/lock", it.Thread.Number), body, nil)
}

// IsAssignedTo reports whether a login is among the assignees.
func (i Issue) IsAssignedTo(login string) bool {
	return slices.ContainsFunc(i.assignees, func(assignee string) bool { return strings.EqualFold(assignee, login) })
}

// Assign adds an assignee to an issue or a pull request. It is safe to repeat.
func (c *Client) Assign(ctx context.Context, it item.Item, login string) error {
	var after issue
	body := map[string][]string{"assignees": {login}}
	if err := c.write(ctx, http.MethodPost, inRepo(it.Repo, "/issues/%d/assignees", it.Thread.Number), body, &after); err != nil {
		return err
	}
	// GitHub answers with success even where it ignores the request.
	if !after.of(it, time.Now()).IsAssignedTo(login) {
		return ownRefusal("GitHub ignored it: " + login + " or the token lacks access, or there are ten assignees already")
	}
	return nil
}
