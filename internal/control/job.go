package control

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// StartJob has an item's Draft or Fix dispatched.
func (c *Control) StartJob(tx *store.Tx, it item.Item) error {
	_, err := c.jobs.StartIn(tx, it)
	return err
}

// job leaves the item waiting for the answer, unless the dispatch was refused.
func (c *Control) job(ctx context.Context, it item.Item) (result string, failure error) {
	if it.Repo, failure = c.Records.Current(it.Repo); failure != nil {
		return "", failure
	}
	if lapse := it.Action.At.Add(item.Lapse); it.Action.Button == item.Draft {
		result, failure = dispatch(ctx, c, "pager-draft", c.draftPayload(it), lapse)
	} else {
		result, failure = dispatch(ctx, c, "pager-fix", c.fixPayload(it), lapse)
	}
	return flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		if failure == nil {
			return result, c.Records.Audit(tx, it, *it.Action, result)
		}
		result := "not done: " + retry.Reason(failure)
		return result, errors.Join(c.Records.Audit(tx, it, *it.Action, result), c.Records.Change(tx, it.ID, records.RankPressed, func(rec *records.Record) {
			rec.Item = rec.Finish(item.Outcome{Action: *it.Action, Detail: retry.Reason(failure)}, time.Now())
		}))
	})
}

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
	switch word := it.Thread.Quoted(it.Verdict); {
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
		p.Kind, p.Entries = "alarm", []entry{{it.Workflow.Red.Name, it.Workflow.Red.URL}}
		return p
	}
	for _, a := range it.Alerts.Listed() {
		p.Entries = append(p.Entries, entry{a.Title, a.URL})
	}
	return p
}
