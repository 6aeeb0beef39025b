package github

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

// latestReviews returns, by login, each reviewer's last approval or request for changes
// that has not been dismissed. It goes by the newest hundred reviews.
func (c *Client) latestReviews(ctx context.Context, repo item.Repo, number int) (map[string]comment, error) {
	all, err := listTail[comment](ctx, c, inRepo(repo, "/pulls/%d/reviews", number))
	latest := map[string]comment{}
	for _, review := range all {
		login := review.User.actor("").Login
		switch review.reviewVerb() {
		case item.Approved, item.RequestedChanges:
			latest[login] = review
		case item.ReviewDismissed:
			delete(latest, login)
		}
	}
	return latest, err
}

// maxAccessReads bounds the reviewers whose permission is read for one pull request.
// Anyone can review a public one.
const maxAccessReads = 6

// countReviews reads the reviews, and finds out which of them GitHub counts: those by
// people with write access.
func (c *Client) countReviews(ctx context.Context, repo item.Repo, pull Pull) (item.Reviews, error) {
	var reviews item.Reviews
	latest, err := c.latestReviews(ctx, repo, pull.Number)
	if err != nil {
		return reviews, err
	}
	for i, login := range slices.Sorted(maps.Keys(latest)) {
		review := latest[login]
		if review.reviewVerb() == item.RequestedChanges {
			reviews.Objectors = append(reviews.Objectors, login)
		} else {
			reviews.Approvers = append(reviews.Approvers, login)
		}
		if review.reviewVerb() == item.Approved && review.Commit != pull.Refs.Head {
			reviews.Outdated = append(reviews.Outdated, login)
		}
		if review.Association == "OWNER" {
			continue
		}
		var permission string
		if i < maxAccessReads {
			permission = c.permission(ctx, repo, review.User)
		}
		mayWrite := permission == "admin" || permission == "write"
		if permission == "" {
			reviews.Unverified = append(reviews.Unverified, login)
		} else if !mayWrite {
			reviews.Uncounted = append(reviews.Uncounted, login)
		}
	}
	return reviews, nil
}

// permission returns a user's access to a repository, or "" if GitHub does not
// tell. author_association will not do: a member may only have read access, and a
// private member is shown as an outsider.
func (c *Client) permission(ctx context.Context, repo item.Repo, who user) string {
	if who.Login == "" {
		return "none" // the account is deleted
	}
	if who.isBot() {
		return "" // an App's access is not a collaborator's
	}
	permission, err := c.readPermission(ctx, repo, who.Login)
	if err != nil {
		return ""
	}
	return permission
}

// Approved reports whether the last review by the credential's user approves a commit.
func (c *Client) Approved(ctx context.Context, repo item.Repo, number int, commit string) (bool, error) {
	me, err := c.Login(ctx)
	if err != nil {
		return false, err
	}
	reviews, err := c.latestReviews(ctx, repo, number)
	if err != nil {
		return false, err
	}
	mine := reviews[me]
	return mine.reviewVerb() == item.Approved && mine.Commit == commit, nil
}

// Approve adds an approving review of a commit, unless [Client.Approved] finds one.
func (c *Client) Approve(ctx context.Context, repo item.Repo, number int, commit string) error {
	approved, err := c.Approved(ctx, repo, number, commit)
	if err != nil || approved {
		return err
	}
	body := map[string]string{"event": "APPROVE", "commit_id": commit}
	return c.write(ctx, http.MethodPost, inRepo(repo, "/pulls/%d/reviews", number), body, nil)
}

// ReviewPosted reports whether a pull request has a review with the draft's key. It only reads.
func (c *Client) ReviewPosted(ctx context.Context, repo item.Repo, number int, draft Comment) (bool, error) {
	reviews, err := listTail[comment](ctx, c, inRepo(repo, "/pulls/%d/reviews", number))
	return slices.ContainsFunc(reviews, func(review comment) bool { return strings.Contains(review.Body, draft.marker()) }), err
}

// RequestChanges adds a review of a commit that asks for changes. A repeat adds another.
func (c *Client) RequestChanges(ctx context.Context, repo item.Repo, number int, commit string, draft Comment) error {
	body := map[string]string{"event": "REQUEST_CHANGES", "commit_id": commit, "body": draft.markedText()}
	return c.write(ctx, http.MethodPost, inRepo(repo, "/pulls/%d/reviews", number), body, nil)
}
