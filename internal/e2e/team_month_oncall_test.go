package e2e

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// The rotation of a team's month has all four people, and a handoff each day.
const (
	monthWait   = time.Minute
	monthRounds = 2
)

func monthRotation() []string {
	return []string{
		"PAGER_ONCALL_PEOPLE=maintainer,reviewer,teammate,tester", "PAGER_ONCALL_HANDOFF=00:10",
		"PAGER_ONCALL_WAIT=1m", "PAGER_ONCALL_ROUNDS=2", "PAGER_DIGEST=00:05",
	}
}

func isDigest(text string) bool { return strings.HasPrefix(text, "☀️") }

// A monthOnCall is the urgent items of a [teamMonth]. It has random numbers of its own.
type monthOnCall struct {
	random    *rand.Rand
	incidents []*incident
}

// An incident is one workflow that has turned red on main.
type incident struct {
	workflow string
	fixed    bool
}

// actOnCall may break main, acknowledge the newest incident or fix it. Some are left alone.
func (m *teamMonth) actOnCall() {
	c := &m.onCall
	dice := c.random.IntN(40)
	if dice < 2 || len(c.incidents) == 0 {
		c.incidents = append(c.incidents, &incident{workflow: m.faults.uniqueTextIn(nil, "Job")})
		m.breakMain(c.incidents[len(c.incidents)-1].workflow)
		return
	}
	newest := c.incidents[len(c.incidents)-1]
	switch dice {
	case 2:
		m.fix(newest)
	case 3:
		if rec, escalated := m.recordOf(newest); escalated {
			card := m.telegram.Message(rec.Card.Chat, rec.Card.ID)
			_, _ = m.telegram.Press(teammate, card, label(card, "Ack")) // it may have no Ack by now
		}
	}
}

func (m *teamMonth) fix(in *incident) {
	in.fixed = true
	m.repo.StartRun(fakehub.RunSpec{Workflow: in.workflow, By: "someone"}).Finish("success")
}

// recordOf returns an incident's record, and whether it has had an escalation.
func (m *teamMonth) recordOf(in *incident) (records.Record, bool) {
	for _, underWay := range []bool{true, false} {
		recs, err := records.Read(m.Pager.Records, func(tx *store.Tx) ([]records.Record, error) {
			return m.Pager.Records.Escalations(tx, underWay, records.All)
		})
		m.must(err)
		for _, rec := range recs {
			if rec.Workflow != nil && rec.Workflow.Newest.Name == in.workflow {
				return rec, true
			}
		}
	}
	return records.Record{}, false
}

// checkOnCall wants each incident acknowledged, settled, or taken through all its rounds on
// time. It then fixes them all. Call it after [teamMonth.endFaults].
func (m *teamMonth) checkOnCall() {
	m.advance(monthWait * time.Duration(monthRounds*len(monthTeam)+1))
	for _, in := range m.onCall.incidents {
		rec, escalated := m.recordOf(in)
		if escalated {
			m.checkEscalation(in, rec)
		} else if !in.fixed {
			m.faults.errorf("%s is red, and never escalated", in.workflow)
		}
		m.fix(in)
	}
	m.onCall.incidents = nil
}

func (m *teamMonth) checkEscalation(in *incident, rec records.Record) {
	e := rec.Escalation
	pages := slices.DeleteFunc(m.telegram.Writes(), func(call fakegram.Call) bool {
		return !strings.HasPrefix(call.Params["text"], "🚨") || !strings.Contains(call.Params["text"], in.workflow)
	})
	isAfterAnswer := func(page fakegram.Call) bool { return page.Method == "sendMessage" && page.At.Sub(e.Ended) > slowSend }
	if !e.IsUnanswered() && slices.ContainsFunc(pages, isAfterAnswer) {
		m.faults.errorf("%s paged someone after it was answered", in.workflow)
	}
	isAnswered := !e.IsUnanswered() && (in.fixed || rec.Triage.Ack != nil)
	tries := slices.DeleteFunc(slices.Clone(e.Steps), func(step item.EscalationStep) bool { return step.Person == 0 })
	wentRound := len(tries) == monthRounds*len(monthTeam) && e.LastStep().Final && e.LastStep().WasSent()
	if !isAnswered && !wentRound {
		m.faults.errorf("nobody answered for %s, and it did not go through all its rounds: %+v", in.workflow, e)
	}
	due := e.Began
	for _, step := range e.Steps {
		if !step.WasSent() {
			continue
		}
		isItsPage := func(page fakegram.Call) bool {
			// A step shares the page of the last 30 seconds, which needs no edit if it already lists the item.
			return page.At.Sub(step.At) <= slowSend && step.At.Sub(page.At) <= 30*time.Second+slowSend
		}
		if !slices.ContainsFunc(pages, isItsPage) {
			m.faults.errorf("Telegram has no page for this step of %s: %+v", in.workflow, step)
		}
		if late := step.At.Sub(due); late < 0 || late > time.Second && !m.wasHindered(due, step.At) {
			m.faults.errorf("this step of %s came %v after it was due: %+v", in.workflow, late, step)
		}
		due = step.At.Add(monthWait)
	}
}

// wasHindered reports whether something outside pager explains a delay between two times: a
// failed call to Telegram, one of the slow ones that a fault makes, or a restart.
func (m *teamMonth) wasHindered(from, until time.Time) bool {
	hinders := func(call fakegram.Call) bool {
		isStart := call.Method == "setMyCommands"
		isBetween := call.At.After(from.Add(-time.Minute)) && !call.At.After(until.Add(time.Second))
		return isBetween && (isStart || call.Code != http.StatusOK)
	}
	return m.faults.wasSlow(from, until) || slices.ContainsFunc(m.telegram.Calls(), hinders)
}
