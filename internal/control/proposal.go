package control

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// proposable returns the button that an action names, or "" if none may be proposed by that name.
func proposable(action string) item.Button {
	button := item.Button(strings.ToLower(action))
	if !button.IsProposable() {
		return ""
	}
	return button
}

// proposableNames lists the actions that may be proposed, for an error message.
func proposableNames() string {
	var names []string
	for _, button := range item.Buttons() {
		if button.IsProposable() {
			names = append(names, string(button))
		}
	}
	return strings.Join(names, ", ")
}

func targetKind(name string) item.Kind {
	return map[string]item.Kind{
		"issue": item.KindIssue, "pull": item.KindPull, "deployment": item.KindDeployment,
		"workflow": item.KindWorkflow, "alarm": item.KindWorkflow,
	}[strings.ToLower(name)]
}

// A proposal is a request that has been checked, but whose target is still to be read.
type proposal struct {
	Button  item.Button `json:"button"`
	Kind    item.Kind   `json:"kind"`
	Repo    item.Repo   `json:"repo"`
	Number  int64       `json:"number"`
	Text    string      `json:"text"`
	Message int64       `json:"message,omitempty"`
}

func (t taking) proposal() error {
	p := proposal{Button: proposable(t.Action), Kind: targetKind(t.Target.Kind), Number: t.Target.Number, Text: t.Text, Message: t.Message}
	if err := cmp.Or(checkText("text", t.Text, item.MaxComment, true), checkText("target.repo", t.Target.Repo, 200, true)); err != nil {
		return err
	}
	repo, err := t.Records.RepoNamed(t.tx, t.Target.Repo)
	switch p.Repo = repo.Repo; {
	case err != nil:
		return err
	case p.Button == "":
		return badField("action", "must be one of %s", proposableNames())
	case p.Kind == "":
		return badField("target.kind", "must be one of issue, pull, workflow, deployment")
	case p.Number <= 0 || p.isThread() && p.Number > math.MaxInt32:
		return badField("target.number", "must be the number of an issue or pull request, or the id of a run")
	case repo.ID == 0 || !repo.Watched(t.Policy()):
		return badField("target.repo", "is not a repository that pager watches")
	}
	_, err = t.proposals.StartIn(t.tx, p)
	return cmp.Or(err, t.textEnded(t.tx, t.Message, answered))
}

func (p proposal) isThread() bool { return p.Kind == item.KindIssue || p.Kind == item.KindPull }

// propose reads the target, so that what Confirm would do is pager's own account.
func (c *Control) propose(ctx context.Context, p proposal) (string, error) {
	failure := flow.Do(ctx, "read the target", func(ctx context.Context) error {
		if !p.isThread() {
			return nil // only a run that has paged can be proposed, and its action reads it again
		}
		signals, err := c.GitHub.Details(ctx, item.Item{Subject: item.Subject{Kind: p.Kind, Repo: p.Repo, Facts: item.Facts{Thread: &item.Thread{Number: int(p.Number)}}}})
		if len(signals) == 0 {
			return retry.Classify(err)
		}
		return c.Records.Update(func(tx *store.Tx) error { return c.Intake.Apply(tx, item.SourceProposal, signals...) })
	})
	result, err := flow.Transact(ctx, "propose", func(tx *store.Tx) (string, error) {
		rec, err := c.target(tx, p)
		if err != nil {
			return "", err
		}
		var refusal error = item.ErrNoSuchItem
		if failure != nil {
			refusal = errors.New(retry.Reason(failure))
		} else if rec.ID != "" {
			rec.Item, refusal = rec.Propose(p.Button, p.Text, c.Policy().Options, time.Now())
		}
		if refusal != nil {
			return retry.NotDone(card.Refusal(refusal)).Error(), c.tell(tx, note{Message: p.Message, Repo: p.Repo.ID, Text: card.NotOnCard("proposal", p.Text, refusal)})
		}
		rec.Card.Requested = rec.Card.Fold != nil
		return "shown", c.Records.Save(tx, rec, records.PriorityPress)
	})
	return retry.Result(result, err)
}

// target returns the one item that a proposal is about, or the zero record.
func (c *Control) target(tx *store.Tx, p proposal) (records.Record, error) {
	ids := []item.ID{item.ThreadID(p.Kind, p.Repo.ID, int(p.Number))}
	var err error
	if !p.isThread() {
		ids, err = c.Records.FindByLookupKey(tx, item.RunLookupKey(p.Repo.ID, p.Number))
	}
	for _, id := range ids {
		if rec, err := c.Records.Get(tx, id); err != nil || rec.Kind == p.Kind && !rec.Need(time.Now()).Ended {
			return rec, err
		}
	}
	return records.Record{}, err
}
