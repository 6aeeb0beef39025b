package web

import (
	"net/http"
	"slices"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/oncall"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// OnCall says who is on call.
func (api API) OnCall() (oncall.Status, error) {
	return records.Read(api.Records, func(tx *store.Tx) (oncall.Status, error) {
		return oncall.ReadStatus(api.Records, tx, api.Policy())
	})
}

type onCallPage struct {
	oncall.Status
	Escalations []escalation // those under way first
}

// An escalation is an item's newest, in words.
type escalation struct {
	card.Summary
	Item  item.ID
	Began time.Time
	State string
	Tag   string // the class that colours the state
	Steps []escalationStep
}

type escalationStep struct {
	At   time.Time
	Text string
}

// listedEscalations is how many of those under way the page has, and how many of the others.
const listedEscalations = 25

func (s *server) onCallPage(*http.Request) (onCallPage, error) {
	status, err := s.dashboard.OnCall()
	if err != nil {
		return onCallPage{}, err
	}
	recs, err := records.Read(s.dashboard.Records, func(tx *store.Tx) ([]records.Record, error) {
		underWay, err := s.dashboard.Records.Escalations(tx, true, listedEscalations)
		if err != nil {
			return nil, err
		}
		over, err := s.dashboard.Records.Escalations(tx, false, listedEscalations)
		return slices.Concat(underWay, over), err
	})
	page := onCallPage{Status: status}
	for _, rec := range recs {
		if s.dashboard.shows(rec.Item) {
			page.Escalations = append(page.Escalations, newEscalation(rec.Item))
		}
	}
	return page, err
}

func newEscalation(it item.Item) escalation {
	e := escalation{Summary: card.Summarize(it), Item: it.ID, Began: it.Escalation.Began}
	add := func(at time.Time, text string) { e.Steps = append(e.Steps, escalationStep{At: at, Text: text}) }
	for _, step := range it.Escalation.Steps {
		if step.Result != item.StepPending || it.Escalation.IsUnderWay() {
			add(step.At, card.EscalationStep(step))
		}
	}
	switch {
	case it.Escalation.IsUnderWay():
		e.State, e.Tag = "under way", "working"
		if it.Escalation.LastStep().Result != item.StepPending {
			add(it.Escalation.Due, "next: "+card.WhoIsPaged(item.Addressee{Login: it.Escalation.Next}))
		}
	case it.Escalation.IsUnanswered():
		e.State, e.Tag = "nobody answered", "failed"
	default:
		e.State, e.Tag = "ended", "succeeded"
		add(it.Escalation.Ended, card.EscalationEnd(it))
	}
	return e
}
