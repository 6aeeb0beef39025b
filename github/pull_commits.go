package github

import (
	"cmp"
	"context"

	"github.com/pager/pager/item"
)

type pullCommit struct {
	SHA               string
	Author, Committer user
	Commit            struct {
		Committer    struct{ Date timestamp }
		Verification struct{ Verified bool }
	}
}

// webFlow is the committer of the commits that GitHub itself makes for someone.
const webFlow = "web-flow"

// pusher guesses who pushed the commit.
func (c pullCommit) pusher() user {
	if c.Committer.Login == webFlow {
		return c.Author
	}
	return cmp.Or(c.Committer, c.Author)
}

// isVerifiablyBy reports whether login, or GitHub on its behalf, made and signed the commit.
// The author alone proves nothing. Anyone can give a bot as the author and sign with a
// key of their own, but GitHub verifies the signature only if they are the committer.
func (c pullCommit) isVerifiablyBy(login string) bool {
	trustedCommitter := c.Committer.Login == login || c.Committer.Login == webFlow
	return c.Author.Login == login && trustedCommitter && c.Commit.Verification.Verified
}

// AllCommitsBy reports whether a pull request ends at head, and all its commits are
// verifiably by login.
func (c *Client) AllCommitsBy(ctx context.Context, repo item.Repo, number int, head, login string) (bool, error) {
	commits, err := list[pullCommit](ctx, c, inRepo(repo, "/pulls/%d/commits", number))
	if err != nil || len(commits) == 0 {
		return false, err
	}
	for _, commit := range commits {
		if !commit.isVerifiablyBy(login) {
			return false, nil
		}
	}
	return commits[len(commits)-1].SHA == head, nil
}
