package oncall

import (
	"context"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// Who is on call follows from the stored rotation and the clock. The flow "handoff" only
// tells the incoming person, so no shift depends on its running in time.

// A handoff is the input of that flow.
type handoff struct {
	OverrideEnds time.Time `json:"override_ends,omitzero"` // if set, the run waits until then
}

// overrideKey is the key of the run that waits for the end of an override.
const overrideKey = "override"

func (s *Service) defineHandoff() (err error) {
	key := func(h handoff) string {
		if h.OverrideEnds.IsZero() {
			return ""
		}
		return overrideKey
	}
	spec := flow.Spec[handoff]{Name: "handoff", Key: key, Policy: flow.Doubling, Tries: maxTries}
	s.handoffFlow, err = flow.Define(s.Engine, spec, s.runHandoff)
	return err
}

func handoffSchedule(policy item.Policy) flow.Schedule[handoff] {
	return flow.Schedule[handoff]{Name: "shift", Cron: policy.OnCall.Handoff.Cron(), Zone: policy.Zone}
}

// scheduleHandoffs also stores the rotation with the settings' people, who count from now on.
func (s *Service) scheduleHandoffs(policy item.Policy) error {
	var schedules []flow.Schedule[handoff]
	if len(policy.OnCall.People) > 0 {
		schedules = append(schedules, handoffSchedule(policy))
	}
	if err := s.handoffFlow.SetSchedules(schedules...); err != nil {
		return err
	}
	return s.Records.Update(func(tx *store.Tx) error {
		if err := s.changeRotation(tx, func(*rotation) {}); err != nil {
			return err
		}
		return s.announceIn(tx)
	})
}

// announceIn has whoever is on call told so, unless they know.
func (s *Service) announceIn(tx *store.Tx) error {
	incoming, err := s.incoming(tx)
	if err != nil || incoming.Telegram == 0 {
		return err
	}
	_, err = s.handoffFlow.StartIn(tx, handoff{})
	return err
}

// incoming returns who is on call and has not been told so, or the zero person.
func (s *Service) incoming(tx *store.Tx) (item.Person, error) {
	policy, err := s.policyIn(tx)
	if err != nil {
		return item.Person{}, err
	}
	r, err := readRotation(s.Records, tx, policy, time.Now())
	if err != nil {
		return item.Person{}, err
	}
	person := r.firstPresent(policy, time.Now())
	if strings.EqualFold(person.GitHub, r.Told) {
		return item.Person{}, nil
	}
	return person, nil
}

// runHandoff is the flow "handoff".
func (s *Service) runHandoff(ctx context.Context, h handoff) (struct{}, error) {
	if !h.OverrideEnds.IsZero() {
		flow.SleepUntil(ctx, "wait for the override's end", h.OverrideEnds)
	}
	return struct{}{}, sendStep(ctx, "tell", s.tellIncoming)
}

// tellIncoming tells the person in private, or else by a mention in the main chat.
func (s *Service) tellIncoming(ctx context.Context) error {
	person, err := records.Read(s.Records, s.incoming)
	if err != nil || person.Telegram == 0 {
		return err
	}
	compose := func(audience show.Audience) (show.List, error) {
		return records.Read(s.Records, func(tx *store.Tx) (show.List, error) { return s.composeHandoff(tx, person, audience) })
	}
	if sent, err := s.sendInPrivate(ctx, person.Telegram, telegram.PriorityHigh, compose); sent || err != nil {
		return err
	}
	chat, err := s.presentChat(0)
	if err != nil {
		return err
	}
	return s.Reconciler.SendList(ctx, chat, telegram.PriorityHigh, compose)
}

func (s *Service) composeHandoff(tx *store.Tx, person item.Person, audience show.Audience) (show.List, error) {
	if incoming, err := s.incoming(tx); err != nil || incoming.Telegram != person.Telegram {
		return show.List{}, err // another run has told them
	}
	status, err := ReadStatus(s.Records, tx, s.Policy())
	if err != nil || len(status.Shifts) == 0 {
		return show.List{}, err
	}
	list := show.List{
		Silent: s.InQuietHoursOf(audience.Chat(), time.Now()),
		Record: func(tx *store.Tx, _ records.Message) error {
			return s.changeRotation(tx, func(r *rotation) { r.Told = person.GitHub })
		},
	}
	notice := card.HandoffNotice{To: person, Shift: status.Shifts[0], InPrivate: audience.IsPrivate()}
	for _, route := range audience.Routes() {
		urgent, err := s.Records.Urgent(tx, route, readItems)
		if err != nil {
			return show.List{}, err
		}
		for _, rec := range urgent {
			if entry, visible := listed(rec, audience); visible {
				notice.Urgent = append(notice.Urgent, entry)
				list.Items = append(list.Items, entry.Item)
			}
		}
	}
	list.Content = card.Handoff(notice, time.Now().In(s.ZoneOf(audience.Chat())))
	return list, nil
}
