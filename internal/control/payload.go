package control

import (
	"strings"

	"github.com/pager/pager/item"
)

type draftPayload struct {
	Item     item.ID `json:"item"`
	Repo     string  `json:"repo"`
	Number   int     `json:"number"`
	Pull     bool    `json:"pull"`
	Language string  `json:"language"`

	// What the reply answers, if not the thread's own text.
	Discussion    bool   `json:"discussion,omitempty"`
	Comment       string `json:"comment,omitempty"` // a discussion's, by its id in GraphQL
	IssueComment  int64  `json:"issueComment,omitempty"`
	Review        int64  `json:"review,omitempty"`
	ReviewComment int64  `json:"reviewComment,omitempty"`
}

func (c *Control) draftPayload(it item.Item) draftPayload {
	p := draftPayload{
		Item: it.ID, Repo: it.Repo.Name, Number: it.Thread.Number, Language: c.Language,
		Pull: it.Kind == item.KindPull, Discussion: it.Kind == item.KindDiscussion,
	}
	// A comment's address tells which kind it is, and its place in its second is its id.
	switch word := it.Thread.Quoted(it.Routing); {
	case word.Seq <= item.SeqEnd:
	case p.Discussion:
		p.Comment = word.Node
	case word.Root != 0:
		p.ReviewComment = word.Seq
	case strings.Contains(word.URL, "#pullrequestreview"):
		p.Review = word.Seq
	default:
		p.IssueComment = word.Seq
	}
	return p
}

type fixPayload struct {
	Item     item.ID `json:"item"`
	Repo     string  `json:"repo"`
	Kind     string  `json:"kind"`
	Entries  []entry `json:"entries"`
	Language string  `json:"language"`
}

type entry struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

func (c *Control) fixPayload(it item.Item) fixPayload {
	p := fixPayload{Item: it.ID, Repo: it.Repo.Name, Kind: "alert", Language: c.Language}
	if it.Workflow != nil {
		p.Kind, p.Entries = "alarm", []entry{{it.Workflow.Red.Name, it.Repo.Link(it.Workflow.Red.URL)}}
		return p
	}
	for _, a := range it.Alerts.Listed() {
		p.Entries = append(p.Entries, entry{a.Title, it.Repo.Link(a.URL)})
	}
	return p
}
