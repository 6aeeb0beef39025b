package github

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// The aliases spell the fields as webhooks do.
const (
	postFields = `body html_url: url created_at: createdAt updated_at: updatedAt
		author_association: authorAssociation user: author { login type: __typename }`
	discussionsQuery = `query($owner: String!, $name: String!, $after: String) { repository(owner: $owner, name: $name) { databaseId
		discussions(first: 100, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
			pageInfo { hasNextPage endCursor } nodes { id closed updatedAt } } } }`
	wholeDiscussionQuery = `query($id: ID!) { node(id: $id) { ... on Discussion {
		repository { databaseId } node_id: id number title ` + postFields + `
		closed closed_at: closedAt answer_chosen_at: answerChosenAt answerChosenBy { login }
		labelled: labels(first: 50) { nodes { name } }
		talk: comments(last: 100) { nodes { node_id: id id: databaseId ` + postFields + `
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

type wholeDiscussion struct {
	thread
	Repository     repositoryNode
	IsClosed       bool `json:"closed"`
	AnswerChosenBy user
	Labelled       struct{ Nodes []label }
	Talk           struct {
		Nodes []struct {
			comment
			Replies struct{ Nodes []comment }
		}
	}
}

// listDiscussions reads a page of them, the one that changed last going first.
func (c *Client) listDiscussions(ctx context.Context, repo item.Repo, after *string) (discussionPage, error) {
	owner, name, _ := strings.Cut(repo.Name, "/")
	data, err := graphQL[struct {
		Repository struct {
			DatabaseID  int64
			Discussions discussionPage
		}
	}](ctx, c, repo, discussionsQuery, map[string]*string{"owner": &owner, "name": &name, "after": after})
	if err == nil && data.Repository.DatabaseID != repo.ID {
		return discussionPage{}, errors.New("another repository has just taken its name") // a later look knows the new one
	}
	return data.Repository.Discussions, err
}

// discussions reads those that have changed. GraphQL has no conditional requests.
func (l *poller) discussions(ctx context.Context) error {
	if !l.position.Discussions {
		return nil
	}
	began := time.Now().UTC()
	all, err := l.changedDiscussions(ctx)
	if err != nil || len(all) == 0 && !l.first() {
		return err
	}
	if err := l.confirm(ctx); err != nil {
		return err
	}
	// The cursor goes just past the newest change, unless more may come in that second.
	through := time.Unix(0, 0).UTC()
	if len(all) > 0 {
		through = slices.MinFunc([]time.Time{all[0].UpdatedAt.Add(overlap + time.Second), began}, time.Time.Compare)
	}
	for _, d := range slices.Backward(all) {
		if d.Closed && l.first() {
			continue
		}
		switch err := l.discussion(ctx, d.ID); {
		case affectsAllCalls(ctx, err):
			return err
		case err != nil && !isGoneOrMoved(err):
			l.owe(d.ID, nil, err)
		}
		if err := l.take(l.from); err != nil {
			return err
		}
	}
	return l.take(l.from.after(through, ""))
}

func (l *poller) discussionAgain(ctx context.Context, node string, _ pendingRetry) error {
	return l.discussion(ctx, node)
}

func (l *poller) changedDiscussions(ctx context.Context) (all []listedDiscussion, err error) {
	var page discussionPage
	for range maxPages {
		if page, err = l.Client.listDiscussions(ctx, l.repo, page.PageInfo.EndCursor); err != nil {
			return nil, err
		}
		if old := slices.IndexFunc(page.Nodes, func(d listedDiscussion) bool { return d.UpdatedAt.Before(l.from.Since) }); old >= 0 {
			return append(all, page.Nodes[:old]...), nil
		}
		if all = append(all, page.Nodes...); l.first() || !page.PageInfo.HasNextPage {
			break
		}
	}
	return all, nil
}

func (l *poller) discussion(ctx context.Context, node string) error {
	at := time.Now()
	data, err := graphQL[struct{ Node wholeDiscussion }](ctx, l.Client, l.repo, wholeDiscussionQuery, map[string]string{"id": node})
	if err != nil {
		return err
	}
	d := data.Node
	if d.Repository.DatabaseID != l.repo.ID {
		return errMoved
	}
	d.User = d.User.asInREST()
	if d.Labels = d.Labelled.Nodes; d.IsClosed {
		d.State = "closed"
	}
	s, err := l.story(&d.thread, item.KindDiscussion, at)
	if err != nil {
		return err
	}
	for _, c := range d.Talk.Nodes {
		c.User = c.User.asInREST()
		s.addComment(c.comment)
		for _, reply := range c.Replies.Nodes {
			reply.Parent, reply.User = c.ID, reply.User.asInREST()
			s.addComment(reply)
		}
	}
	if !d.Answered.IsZero() {
		p := s.payload("answered")
		p.Sender, p.Discussion.Updated = d.AnswerChosenBy, d.Answered
		s.add(p.threadSignals())
	}
	if err := s.readWithdrawn(ctx); err != nil {
		return err
	}
	l.find(d.Updated.Time, s.signals()...)
	return nil
}

// asInREST gives a bot's login the ending that GraphQL leaves off.
func (u user) asInREST() user {
	if u.Type == "Bot" {
		u.Login += "[bot]"
	}
	return u
}
