package github

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// The aliases in these queries give the fields the names that they have in webhooks, so
// that both decode into the same structs.
const (
	postFields = `body html_url: url created_at: createdAt updated_at: updatedAt
		author_association: authorAssociation user: author { login type: __typename }`
	discussionsQuery = `query($owner: String!, $name: String!, $after: String) { repository(owner: $owner, name: $name) { databaseId
		discussions(first: 100, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
			pageInfo { hasNextPage endCursor } nodes { id closed updatedAt } } } }`
	wholeDiscussionQuery = `query($id: ID!) { node(id: $id) { ... on Discussion {
		repository { databaseId } node_id: id number title ` + postFields + `
		closed closed_at: closedAt answer_chosen_at: answerChosenAt answerChosenBy { login }
		labelList: labels(first: 50) { nodes { name } }
		commentList: comments(last: 100) { nodes { node_id: id id: databaseId ` + postFields + `
			replies(last: 20) { nodes { node_id: id id: databaseId ` + postFields + ` } } } } } } }`
)

type discussionPage struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
	Nodes []listedDiscussion
}

type listedDiscussion struct {
	ID        string
	Closed    bool
	UpdatedAt timestamp
}

// A wholeDiscussion is the answer to wholeDiscussionQuery.
type wholeDiscussion struct {
	thread
	Repository     repositoryNode
	IsClosed       bool `json:"closed"`
	AnswerChosenBy user
	LabelList      struct{ Nodes []label }
	CommentList    struct {
		Nodes []struct {
			comment
			Replies struct{ Nodes []comment }
		}
	}
}

// listDiscussions reads one page of discussions, the most recently updated first.
func (c *Client) listDiscussions(ctx context.Context, repo item.Repo, after *string) (discussionPage, error) {
	type result struct {
		Repository struct {
			DatabaseID  int64
			Discussions discussionPage
		}
	}
	owner, name, _ := strings.Cut(repo.Name, "/")
	data, err := graphQL[result](ctx, c, repo, discussionsQuery, map[string]*string{"owner": &owner, "name": &name, "after": after})
	if err != nil {
		return discussionPage{}, err
	}
	if data.Repository.DatabaseID != repo.ID {
		// The query goes by name. A later poll will know the repository's new one.
		return discussionPage{}, errors.New("another repository has just taken its name")
	}
	return data.Repository.Discussions, nil
}

// pollDiscussions reads the discussions that were updated, and retries those that failed before.
func (p *poller) pollDiscussions(ctx context.Context) error {
	if p.state.HasDiscussions {
		if err := p.readUpdatedDiscussions(ctx); err != nil {
			return err
		}
	}
	return p.runRetries(ctx, p.readDiscussion)
}

func (p *poller) readUpdatedDiscussions(ctx context.Context) error {
	began := time.Now().UTC()
	updated, err := p.listUpdatedDiscussions(ctx)
	if err != nil {
		return err
	}
	if len(updated) == 0 && !p.isFirstPoll() {
		return nil
	}
	if err := p.confirmRepoOnce(ctx); err != nil {
		return err
	}
	for _, d := range slices.Backward(updated) {
		if d.Closed && p.isFirstPoll() {
			continue
		}
		err := p.readDiscussion(ctx, d.ID)
		if AffectsAllCalls(ctx, err) {
			return err
		}
		if err != nil && !isGoneOrMoved(err) {
			p.retryLater(d.ID, nil, err)
		}
		if err := p.save(p.cursor); err != nil {
			return err
		}
	}
	return p.save(p.cursor.after(discussionsCompleteAt(updated, began), ""))
}

// discussionsCompleteAt returns the time to pass to [Cursor.after]. GraphQL has no ETags,
// so the cursor must go just past the newest update, or each poll would read that
// discussion again. It stays behind an update so recent that more may share its second.
func discussionsCompleteAt(updated []listedDiscussion, pollBegan time.Time) time.Time {
	if len(updated) == 0 {
		return time.Unix(0, 0).UTC()
	}
	pastNewest := updated[0].UpdatedAt.Add(pollOverlap + time.Second)
	if pastNewest.After(pollBegan) {
		return pollBegan
	}
	return pastNewest
}

// listUpdatedDiscussions returns those updated since the last poll, the most recent
// first. A first poll takes one page.
func (p *poller) listUpdatedDiscussions(ctx context.Context) ([]listedDiscussion, error) {
	var updated []listedDiscussion
	var after *string
	for range maxPages {
		page, err := p.client.listDiscussions(ctx, p.repo, after)
		if err != nil {
			return nil, err
		}
		for _, d := range page.Nodes {
			if d.UpdatedAt.Before(p.cursor.Since) {
				return updated, nil
			}
			updated = append(updated, d)
		}
		if p.isFirstPoll() || !page.PageInfo.HasNextPage {
			break
		}
		after = page.PageInfo.EndCursor
	}
	return updated, nil
}

// readDiscussion collects the signals of a discussion and its comments.
func (p *poller) readDiscussion(ctx context.Context, node string) error {
	at := time.Now()
	data, err := graphQL[struct{ Node wholeDiscussion }](ctx, p.client, p.repo, wholeDiscussionQuery, map[string]string{"id": node})
	if err != nil {
		return err
	}
	d := data.Node
	if d.Repository.DatabaseID != p.repo.ID {
		return errMoved
	}
	d.User = d.User.asInREST()
	d.Labels = d.LabelList.Nodes
	if d.IsClosed {
		d.State = "closed"
	}
	r, err := p.newThreadReader(&d.thread, item.KindDiscussion, at)
	if err != nil {
		return err
	}
	for _, c := range d.CommentList.Nodes {
		c.User = c.User.asInREST()
		r.addComment(c.comment)
		for _, reply := range c.Replies.Nodes {
			reply.Parent = c.ID
			reply.User = reply.User.asInREST()
			r.addComment(reply)
		}
	}
	if !d.Answered.IsZero() {
		webhook := r.newPayload("answered")
		webhook.Sender = d.AnswerChosenBy
		webhook.Discussion.Updated = d.Answered
		r.addEvents(webhook.threadSignals())
	}
	if err := r.readTextChanges(ctx); err != nil {
		return err
	}
	p.collect(d.Updated.Time, r.signals()...)
	return nil
}

// asInREST adds "[bot]" to a bot's login, which GraphQL leaves off.
func (u user) asInREST() user {
	if u.Type == "Bot" {
		u.Login += "[bot]"
	}
	return u
}
