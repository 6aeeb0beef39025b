package github

import (
	"context"
	"strings"
	"time"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// Discussions have no REST API.
const (
	discussionQuery = `query($id: ID!) { node(id: $id) { ... on Discussion {
		repository { databaseId } title body closed closedAt answerChosenAt updatedAt
		comments(last: 100) { nodes { id databaseId body replies(last: 20) { nodes { body } } } } } } }`
	discussionCommentQuery       = `query($id: ID!) { node(id: $id) { ... on DiscussionComment { ` + postFields + ` } } }`
	addDiscussionCommentMutation = `mutation($input: AddDiscussionCommentInput!) {
		addDiscussionComment(input: $input) { comment { id } } }`
)

// A repositoryNode tells which repository GraphQL has answered about.
type repositoryNode struct{ DatabaseID int64 }

type discussion struct {
	Repository                          repositoryNode
	Title, Body                         string
	Closed                              bool
	ClosedAt, AnswerChosenAt, UpdatedAt timestamp
	Comments                            discussionComments
}

type discussionComments struct {
	Nodes []struct {
		ID         string
		DatabaseID int64
		Body       string
		Replies    discussionComments
	}
}

// contain reports whether any of the comments or their replies contains text.
func (cs discussionComments) contain(text string) bool {
	for _, c := range cs.Nodes {
		if strings.Contains(c.Body, text) || c.Replies.contain(text) {
			return true
		}
	}
	return false
}

func (c *Client) discussion(ctx context.Context, it item.Item) (discussion, error) {
	variables := map[string]string{"id": it.Thread.Header.Node}
	data, err := graphQL[struct{ Node discussion }](ctx, c, it.Repo, discussionQuery, variables)
	if err != nil {
		return discussion{}, err
	}
	if data.Node.Repository.DatabaseID != it.Repo.ID {
		return discussion{}, errMoved
	}
	return data.Node, nil
}

func (c *Client) discussionComment(ctx context.Context, repo item.Repo, node string) (comment, error) {
	data, err := graphQL[struct{ Node comment }](ctx, c, repo, discussionCommentQuery, map[string]string{"id": node})
	return data.Node, err
}

func (c *Client) readDiscussion(ctx context.Context, it item.Item) ([]item.Signal, error) {
	at := time.Now()
	d, err := c.discussion(ctx, it)
	if err != nil {
		return nil, err
	}
	state := thread{Closed: d.ClosedAt, Answered: d.AnswerChosenAt}
	if d.Closed {
		state.State = "closed"
	}
	header := it.Thread.Header
	header.Stamp = item.Stamp{At: d.UpdatedAt.Time, Seq: item.SeqRead(at)}
	header.Title = truncate.Runes(d.Title, maxTitle)
	header.Text = excerpt(d.Body)
	header.Ended = state.ended()
	header.EndedAt = newest(d.ClosedAt, d.AnswerChosenAt)
	return fromAPI(item.Signal{Kind: it.Kind, Repo: it.Repo, Facts: item.Facts{
		Thread: &item.Thread{Number: it.Thread.Number, Header: header},
	}}), nil
}

// commentInDiscussion posts text, unless a comment with the marker is already there. It
// posts a reply to the root comment if that is among the newest hundred, and otherwise
// a new comment.
func (c *Client) commentInDiscussion(ctx context.Context, it item.Item, root int64, text, marker string) error {
	d, err := c.discussion(ctx, it)
	if err != nil || d.Comments.contain(marker) {
		return err
	}
	input := map[string]string{"discussionId": it.Thread.Header.Node, "body": text}
	for _, comment := range d.Comments.Nodes {
		if root != 0 && comment.DatabaseID == root {
			input["replyToId"] = comment.ID
		}
	}
	_, err = graphQL[struct{}](ctx, c, it.Repo, addDiscussionCommentMutation, map[string]map[string]string{"input": input})
	return err
}
