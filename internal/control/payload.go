package control

import (
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// These are the client_payload of each dispatch. The control repository's workflows read
// them, so their JSON is a public format; see docs/control.md.

// A draftPayload asks for the draft of a reply in a thread.
type draftPayload struct {
	Item       item.ID `json:"item"`
	Repo       string  `json:"repo"`
	Number     int     `json:"number"`
	Pull       bool    `json:"pull"`
	Language   string  `json:"language"`
	Discussion bool    `json:"discussion,omitempty"`

	// At most one of these is set, and names what to reply to. If none is set, the reply
	// is to the thread's own text.
	Comment       string `json:"comment,omitempty"` // in a discussion, by its GraphQL id
	IssueComment  int64  `json:"issueComment,omitempty"`
	Review        int64  `json:"review,omitempty"`
	ReviewComment int64  `json:"reviewComment,omitempty"`
}

func (c *Control) newDraftPayload(it item.Item) draftPayload {
	payload := draftPayload{
		Item:       it.ID,
		Repo:       it.Repo.Name,
		Number:     it.Thread.Number,
		Pull:       it.Kind == item.KindPull,
		Language:   c.Language,
		Discussion: it.Kind == item.KindDiscussion,
	}
	// The reply is to what the card quotes. For a comment or a review, Seq is its id on GitHub.
	quoted := it.Quoted(time.Now())
	isCommentOrReview := quoted.Seq > item.SeqEnd
	if !isCommentOrReview {
		return payload
	}
	switch {
	case payload.Discussion:
		payload.Comment = quoted.Node
	case quoted.Root != 0:
		payload.ReviewComment = quoted.Seq
	case strings.Contains(quoted.URL, "#pullrequestreview"):
		payload.Review = quoted.Seq
	default:
		payload.IssueComment = quoted.Seq
	}
	return payload
}

// A fixPayload asks for a fix of a red workflow, or of security alerts.
type fixPayload struct {
	Item     item.ID    `json:"item"`
	Repo     string     `json:"repo"`
	Kind     string     `json:"kind"` // "alarm" for a workflow, "alert" for alerts
	Entries  []fixEntry `json:"entries"`
	Language string     `json:"language"`
}

// A fixEntry is the failed run, or one of the alerts.
type fixEntry struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

func (c *Control) newFixPayload(it item.Item) fixPayload {
	payload := fixPayload{Item: it.ID, Repo: it.Repo.Name, Language: c.Language}
	if it.Workflow != nil {
		failed := it.Workflow.Red
		payload.Kind = "alarm"
		payload.Entries = []fixEntry{{Label: failed.Name, URL: it.Repo.Link(failed.URL)}}
		return payload
	}
	payload.Kind = "alert"
	for _, alert := range it.Alerts.Listed() {
		payload.Entries = append(payload.Entries, fixEntry{Label: alert.Title, URL: it.Repo.Link(alert.URL)})
	}
	return payload
}

// A textPayload passes on a free text. It is also stored, as part of an [outgoingText].
type textPayload struct {
	Text     string       `json:"text"`
	Message  int64        `json:"message"`
	Reply    string       `json:"reply,omitempty"` // the text of the message that it replies to
	Item     *itemPayload `json:"thing,omitempty"`
	Language string       `json:"language"`
}

// An itemPayload describes the item in whose topic a free text was written.
type itemPayload struct {
	ID     item.ID       `json:"id"`
	Kind   item.Kind     `json:"kind"`
	Repo   string        `json:"repo"`
	State  item.Status   `json:"state"`
	Number int           `json:"number,omitempty"`
	Links  []string      `json:"links"`
	Text   telegram.HTML `json:"text"` // of its card
}

func newItemPayload(it item.Item, policy item.Policy) *itemPayload {
	it.Dialogue.Prompt = nil // it may hold a comment that its author has not chosen to post
	now := policy.Now()
	payload := &itemPayload{
		ID:    it.ID,
		Kind:  it.Kind,
		Repo:  it.Repo.Name,
		State: it.Status(now),
		Links: []string{}, // not null in JSON
		Text:  card.Draw(it, "", policy, now).Text,
	}
	if url := it.URL(); url != "" {
		payload.Links = append(payload.Links, url)
	}
	if it.Thread != nil {
		payload.Number = it.Thread.Number
	}
	return payload
}
