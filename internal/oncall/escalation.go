package oncall

import (
	"context"
	"slices"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	// While a page cannot be sent, a step tries again and again. After stepPatience it ends
	// and the next takes over, so an escalation outlasts an outage of any length.
	firstRetry   = 250 * time.Millisecond
	longestRetry = 5 * time.Second
	stepPatience = 10 * time.Minute

	// staleAfter is how long a page may wait to be sent before its person is looked up again.
	staleAfter = time.Minute

	escalationsAtOnce = 200
)

func (s *Service) defineEscalation() (err error) {
	s.escalateFlow, err = flow.Define(s.Engine, flow.Spec[item.ID]{
		Name:     "escalate",
		Key:      func(id item.ID) string { return string(id) },
		Together: flow.Together{Max: escalationsAtOnce},
		Policy:   flow.Doubling,
		Tries:    maxTries,
		Timeout:  stepPatience + 2*time.Minute,
	}, s.runEscalation)
	return err
}

// Begin is part of [records.Escalator]. It chooses the first person at once, so that they
// get no private notice with a sound besides their page.
func (s *Service) Begin(tx *store.Tx, rec *records.Record) error {
	if _, err := s.escalateFlow.StopIn(tx, string(rec.ID)); err != nil {
		return err
	}
	if err := s.chooseStep(tx, rec); err != nil {
		return err
	}
	_, err := s.escalateFlow.StartIn(tx, rec.ID)
	return err
}

// End is part of [records.Escalator].
func (s *Service) End(tx *store.Tx, rec records.Record) error {
	if _, err := s.escalateFlow.StopIn(tx, string(rec.ID)); err != nil {
		return err
	}
	if len(rec.Escalation.Pages) == 0 {
		return nil
	}
	_, err := s.answeredFlow.StartIn(tx, rec.Escalation.Pages)
	return err
}

// A stepReport is the result of a run's step, which the dashboard shows.
type stepReport struct {
	Last item.EscalationStep `json:"last,omitzero"`
	Due  time.Time           `json:"due,omitzero"` // of the next step; zero if there is none
}

// runEscalation is the flow "escalate".
func (s *Service) runEscalation(ctx context.Context, id item.ID) (struct{}, error) {
	for {
		report, err := flow.Step(ctx, "page", func(ctx context.Context) (stepReport, error) { return s.takeStep(ctx, id) })
		if err != nil || report.Due.IsZero() {
			return struct{}{}, err
		}
		flow.SleepUntil(ctx, "wait for an answer", report.Due)
	}
}

// takeStep sends the page that is due, if one is.
func (s *Service) takeStep(ctx context.Context, id item.ID) (stepReport, error) {
	began := time.Now()
	for failures := 1; time.Since(began) < stepPatience; failures++ {
		report, err := s.tryStep(ctx, id)
		if err == nil || ctx.Err() != nil {
			return report, err
		}
		if failures == 1 {
			s.Log.Warn("A page could not be sent, and will be tried again", "item", id, "error", err)
		}
		if err := backoff.Sleep(ctx, backoff.Delay(firstRetry, longestRetry, failures)); err != nil {
			return stepReport{}, err
		}
	}
	return stepReport{Due: time.Now()}, nil
}

// tryStep goes on until a page has been sent, since a person may turn out to be unreachable.
func (s *Service) tryStep(ctx context.Context, id item.ID) (stepReport, error) {
	for {
		rec, err := s.advance(id)
		if err != nil {
			return stepReport{}, err
		}
		last := rec.Escalation.LastStep()
		switch {
		case !rec.Escalation.IsUnderWay():
			return stepReport{Last: last}, nil
		case last.Result != item.StepPending:
			return stepReport{Last: last, Due: rec.Escalation.Due}, nil
		}
		if err := s.page(ctx, rec); err != nil {
			return stepReport{}, err
		}
	}
}

// advance returns an item's record, with a pending step if one is due.
func (s *Service) advance(id item.ID) (records.Record, error) {
	rec, err := s.Records.Load(id)
	if err != nil || !needsStep(rec.Escalation) {
		return rec, err
	}
	err = s.Records.Update(func(tx *store.Tx) error {
		rec, err = s.Records.Get(tx, id)
		if err != nil || !needsStep(rec.Escalation) {
			return err
		}
		rec.Item = rec.WithAnswers(time.Now()) // time alone can settle an item
		if !rec.Escalation.IsUnderWay() {
			return s.Records.Save(tx, rec, records.PriorityEdit)
		}
		if len(s.Policy().OnCall.People) == 0 && len(rec.Escalation.Pages) > 0 {
			rec.Escalation.Ended = time.Now() // the rotation has left the settings
			return s.Records.Save(tx, rec, records.PriorityEdit)
		}
		if err := s.chooseStep(tx, &rec); err != nil {
			return err
		}
		return s.Records.Save(tx, rec, records.NoRender)
	})
	return rec, err
}

// needsStep reports whether it is time to look up whom to page.
func needsStep(e *item.Escalation) bool {
	if !e.IsUnderWay() {
		return false
	}
	if last := e.LastStep(); last.Result == item.StepPending {
		return time.Since(last.At) > staleAfter
	}
	return !e.Due.After(time.Now())
}

// chooseStep gives the record's escalation its next pending step, in place of any that it has.
func (s *Service) chooseStep(tx *store.Tx, rec *records.Record) error {
	policy, err := s.policyIn(tx)
	if err != nil {
		return err
	}
	now := time.Now()
	rotation, err := readRotation(s.Records, tx, policy, now)
	if err != nil {
		return err
	}
	e := rec.Escalation.Clone()
	p := plan{people: responders(policy, rotation.order(), e.First), policy: policy, now: now}
	e.Steps = p.withNextStep(slices.DeleteFunc(e.Steps, func(step item.EscalationStep) bool {
		return step.Result == item.StepPending
	}))
	after := p.withNextStep(slices.Clone(e.Steps))
	e.Next = after[len(after)-1].Login
	rec.Escalation = e
	return nil
}

// responders returns the people behind some logins. The one whose Telegram id is first comes first.
func responders(policy item.Policy, logins []string, first int64) []item.Person {
	var people []item.Person
	if person, onTeam := policy.Team.FindByTelegramID(first); onTeam {
		people = append(people, person)
	}
	for _, login := range logins {
		if person, found := policy.Responder(login); found && person.Telegram != first {
			people = append(people, person)
		}
	}
	return people
}

// A plan is who can be paged at one moment, in order.
type plan struct {
	people []item.Person
	policy item.Policy
	now    time.Time
}

// withNextStep adds a pending step, and before it one for each person who is away. A round
// tries each person once. If it reaches nobody, it pages the group.
func (p plan) withNextStep(steps []item.EscalationStep) []item.EscalationStep {
	round := 1
	if len(steps) > 0 {
		round = steps[len(steps)-1].Round
	}
	add := func(to item.Addressee, result item.StepResult) []item.EscalationStep {
		return append(steps, item.EscalationStep{Addressee: to, Round: round, At: p.now, Result: result})
	}
	inRound := func(matches func(item.EscalationStep) bool) bool {
		return slices.ContainsFunc(steps, func(step item.EscalationStep) bool { return step.Round == round && matches(step) })
	}
	for ; ; round++ {
		for _, person := range p.people {
			if inRound(func(step item.EscalationStep) bool { return step.Person == person.Telegram }) {
				continue
			}
			to := item.Addressee{Person: person.Telegram, Login: person.GitHub}
			if !p.policy.IsAway(person.Telegram, true, p.now) {
				return add(to, item.StepPending)
			}
			steps = add(to, item.StepAway)
		}
		if !inRound(tookItsTime) {
			return add(item.Addressee{}, item.StepPending)
		}
		if round >= p.policy.OnCall.Rounds {
			return add(item.Addressee{Final: true}, item.StepPending)
		}
	}
}

// tookItsTime reports whether a wait follows a step. None follows a person who is skipped.
func tookItsTime(step item.EscalationStep) bool {
	return step.Person == 0 || step.WasSent() || step.Result == item.StepPending
}
