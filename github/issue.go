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
	assignees []string
}

// Issue reads an issue or a pull request, in one call.
func (c *Client) Issue(ctx context.Context, it item.Item) (Issue, error) {
	at := time.Now()
	t, err := get[thread](ctx, c, inRepo(it.Repo, "/issues/%d", it.Thread.Number))
	return t.asIssue(it, at), err
}

func (t *thread) asIssue(it item.Item, at time.Time) Issue {
	t.Number = it.Thread.Number
	return Issue{Signal: t.readSignal(it.Kind, it.Repo, at), assignees: t.assignees()}
}

// IsAssignedTo reports whether a login is among the assignees.
func (i Issue) IsAssignedTo(login string) bool {
	return slices.ContainsFunc(i.assignees, func(assignee string) bool { return strings.EqualFold(assignee, login) })
}

// Assign adds an assignee to an issue or a pull request. It is safe to repeat.
func (c *Client) Assign(ctx context.Context, it item.Item, login string) error {
	var t thread
	body := map[string][]string{"assignees": {login}}
	if err := c.write(ctx, http.MethodPost, inRepo(it.Repo, "/issues/%d/assignees", it.Thread.Number), body, &t); err != nil {
		return err
	}
	// GitHub answers with success even where it ignores the request.
	if !t.asIssue(it, time.Now()).IsAssignedTo(login) {
		return ownRefusal("GitHub ignored it: " + login + " or the token lacks access, or there are ten assignees already")
	}
	return nil
}
