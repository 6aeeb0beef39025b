package control

import (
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

// A proposal is a job's suggestion that somebody press a button. If it applies, the
// item's card shows that button's usual Confirm, so nothing happens without a person.
//
// It is the input of the flow "proposal". Its JSON, and the names of that flow and its
// steps, are stored data.
type proposal struct {
	Button  item.Button `json:"button"`
	Kind    item.Kind   `json:"kind"`
	Repo    item.Repo   `json:"repo"`
	Number  int64       `json:"number"`            // of an issue or a pull request, or a workflow run's id
	Text    string      `json:"text"`              // why the job proposes it
	Message int64       `json:"message,omitempty"` // the id of the free text that it answers
}

// proposalShown is the result of a run whose proposal is on its card.
const proposalShown = "shown"

func (p proposal) isAboutThread() bool { return p.Kind == item.KindIssue || p.Kind == item.KindPull }

// proposableButton returns the button with a name, or "" if there is none that may be proposed.
func proposableButton(name string) item.Button {
	button := item.Button(strings.ToLower(name))
	if !button.IsProposable() {
		return ""
	}
	return button
}

// proposableNames lists the buttons that may be proposed, for an error message.
func proposableNames() string {
	var names []string
	for _, button := range item.Buttons() {
		if button.IsProposable() {
			names = append(names, string(button))
		}
	}
	return strings.Join(names, ", ")
}

// targetKind returns the kind of item that a [Target] names, or "".
func targetKind(name string) item.Kind {
	switch strings.ToLower(name) {
	case "issue":
		return item.KindIssue
	case "pull":
		return item.KindPull
	case "deployment":
		return item.KindDeployment
	case "workflow", "alarm":
		return item.KindWorkflow
	default:
		return ""
	}
}

// handleProposal checks a proposal, and starts the run that puts it on a card.
func (h requestHandler) handleProposal() error {
	p, err := h.parseProposal()
	if err != nil {
		return err
	}
	if _, err := h.control.proposalFlow.StartIn(h.tx, p); err != nil {
		return err
	}
	return h.control.setTextState(h.tx, h.req.Message, textAnswered)
}

func (h requestHandler) parseProposal() (proposal, error) {
	target := h.req.Target
	if err := checkRequired("text", h.req.Text, item.MaxComment); err != nil {
		return proposal{}, err
	}
	if err := checkRequired("target.repo", target.Repo, maxRepoName); err != nil {
		return proposal{}, err
	}
	repo, err := h.control.Records.RepoNamed(h.tx, target.Repo)
	if err != nil {
		return proposal{}, err
	}
	p := proposal{
		Button:  proposableButton(h.req.Action),
		Kind:    targetKind(target.Kind),
		Repo:    repo.Repo,
		Number:  target.Number,
		Text:    h.req.Text,
		Message: h.req.Message,
	}
	isTooLarge := p.isAboutThread() && p.Number > math.MaxInt32
	switch {
	case p.Button == "":
		return proposal{}, badField("action", "must be one of "+proposableNames())
	case p.Kind == "":
		return proposal{}, badField("target.kind", "must be one of issue, pull, workflow, deployment")
	case p.Number <= 0, isTooLarge:
		return proposal{}, badField("target.number", "must be the number of an issue or pull request, or the id of a run")
	case repo.ID == 0, !repo.Watched(h.control.Policy()):
		return proposal{}, badField("target.repo", "is not a repository that pager watches")
	default:
		return p, nil
	}
}

func (c *Control) defineProposalFlow() (err error) {
	c.proposalFlow, err = flow.Define(c.Engine, flow.Spec[proposal]{Name: "proposal"}, c.runProposal)
	return err
}

// runProposal is the flow "proposal". It reads the target from GitHub first, so that the
// card describes what Confirm would do from pager's own facts, and not from the job's.
func (c *Control) runProposal(ctx context.Context, p proposal) (string, error) {
	readErr := flow.Do(ctx, "read the target", func(ctx context.Context) error { return c.readTarget(ctx, p) })
	summary, err := flow.Transact(ctx, "propose", func(tx *store.Tx) (string, error) {
		if readErr != nil {
			return c.refuseProposal(tx, p, errors.New(retry.Reason(readErr)))
		}
		return c.showProposal(tx, p)
	})
	return retry.Result(summary, err)
}

// readTarget brings the record of a proposal's issue or pull request up to date. A
// workflow run is not read: it must already have an item, and its action reads it again.
func (c *Control) readTarget(ctx context.Context, p proposal) error {
	if !p.isAboutThread() {
		return nil
	}
	facts := item.Facts{Thread: &item.Thread{Number: int(p.Number)}}
	target := item.Item{Subject: item.Subject{Kind: p.Kind, Repo: p.Repo, Facts: facts}}
	signals, err := c.GitHub.Details(ctx, target)
	if len(signals) == 0 { // a partial read is enough
		return retry.Classify(err)
	}
	return c.Records.Update(func(tx *store.Tx) error { return c.Intake.Apply(tx, item.SourceProposal, signals...) })
}

// showProposal puts a proposal on its item's card if it applies. It returns the run's summary.
func (c *Control) showProposal(tx *store.Tx, p proposal) (string, error) {
	rec, err := c.findTarget(tx, p)
	if err != nil {
		return "", err
	}
	if rec.ID == "" {
		return c.refuseProposal(tx, p, item.ErrNoSuchItem)
	}
	proposed, refusal := rec.Propose(p.Button, p.Text, c.Policy().Options, time.Now())
	if refusal != nil {
		return c.refuseProposal(tx, p, refusal)
	}
	rec.Item = proposed
	rec.Card.Requested = rec.Card.Fold != nil // a folded item needs a card of its own now
	if err := c.Records.Save(tx, rec, records.PriorityPress); err != nil {
		return "", err
	}
	return proposalShown, c.PreparePrompt(tx, rec.Item)
}

// refuseProposal shows a proposal in a note, with the reason why it has no button. It
// returns the run's summary.
func (c *Control) refuseProposal(tx *store.Tx, p proposal, refusal error) (string, error) {
	n := note{Message: p.Message, Repo: p.Repo.ID, Text: card.ProposalNotOnCard(p.Text, refusal)}
	if err := c.startNote(tx, n); err != nil {
		return "", err
	}
	return retry.NotDone(card.Refusal(refusal)).Error(), nil
}

// findTarget returns the item that a proposal is about. It returns the zero record if
// there is none, or if that item has ended.
func (c *Control) findTarget(tx *store.Tx, p proposal) (records.Record, error) {
	ids, err := c.candidateIDs(tx, p)
	if err != nil {
		return records.Record{}, err
	}
	for _, id := range ids {
		rec, err := c.Records.Get(tx, id)
		if err != nil {
			return records.Record{}, err
		}
		if rec.Kind == p.Kind && !rec.Need(time.Now()).Ended {
			return rec, nil
		}
	}
	return records.Record{}, nil
}

// candidateIDs returns the items that a proposal may be about. One workflow run can have
// several: its workflow's item, and one for each deployment.
func (c *Control) candidateIDs(tx *store.Tx, p proposal) ([]item.ID, error) {
	if p.isAboutThread() {
		return []item.ID{item.ThreadID(p.Kind, p.Repo.ID, int(p.Number))}, nil
	}
	return c.Records.FindByLookupKey(tx, item.RunLookupKey(p.Repo.ID, p.Number))
}
