// Package oncall sees to it that somebody answers. It has:
//
//   - the rotation, which says who is on call (rotation.go), and its handoffs (handoff.go);
//   - escalation, which takes an urgent card from one person to the next (escalation.go),
//     and the pages that it sends (page.go);
//   - absences (away.go); and
//   - the daily digest (digest.go).
//
// An escalation's state is part of its item, so a press ends it in the write that accepts
// the press. Its flow run only keeps the time, and takes whichever step that state calls for.
// Every message goes through [show.Reconciler.SendList], and so through the privacy gate.
//
// # Stored data
//
//	rotation  "all"        -> who has the present shift, and any override
//	digests   chat, person -> when they last had a digest there that they did not ask for
//
// The names of the flows and of their steps, and their inputs, are stored too.
//
// The package promises no stable API.
package oncall

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// Config is what a [Service] works with. Every field is required.
type Config struct {
	Records    *records.Records
	Engine     *flow.Engine
	Reconciler *show.Reconciler
	Policy     func() item.Policy
	// ZoneOf and InQuietHoursOf answer for a person, given by Telegram id. For a group's id
	// they answer with the general settings.
	ZoneOf         func(person int64) *time.Location
	InQuietHoursOf func(person int64, t time.Time) bool
	Log            *slog.Logger
}

// A Service runs the rotation, escalations, absences and digests. It is safe for concurrent use.
type Service struct {
	Config
	escalateFlow *flow.Flow[item.ID, struct{}]
	answeredFlow *flow.Flow[[]item.PageMessage, struct{}]
	handoffFlow  *flow.Flow[handoff, struct{}]
	awayFlow     *flow.Flow[item.Absence, struct{}]
	digestFlow   *flow.Flow[digestRequest, struct{}]
}

// New returns a Service. It defines its flows in the engine, and becomes the records' escalator.
func New(cfg Config) (*Service, error) {
	s := &Service{Config: cfg}
	err := errors.Join(s.defineEscalation(), s.defineAnswered(), s.defineHandoff(), s.defineAway(), s.defineDigest())
	if err != nil {
		return nil, err
	}
	s.Records.SetEscalator(s)
	return s, nil
}

// ApplySettings makes the rotation and the times of handoffs and digests follow the settings.
// Call it at the start, and after each reload.
func (s *Service) ApplySettings() error {
	policy := s.Policy()
	return errors.Join(s.scheduleHandoffs(policy), s.scheduleDigests(policy))
}

// policyIn returns the settings, with the absences.
func (s *Service) policyIn(tx *store.Tx) (item.Policy, error) {
	return s.Records.WithAbsences(tx, s.Policy())
}

// sendInPrivate sends a list to a person. It reports false if the bot cannot write to them.
func (s *Service) sendInPrivate(ctx context.Context, person int64, p telegram.Priority, compose show.Composer) (bool, error) {
	reachable, err := s.isReachable(person)
	if err != nil || !reachable {
		return false, err
	}
	err = s.Reconciler.SendList(ctx, person, p, compose)
	if errors.Is(err, telegram.ErrChatRefused) {
		return false, s.Records.Update(func(tx *store.Tx) error { return s.Records.SetReachable(tx, person, false) })
	}
	return err == nil, err
}

func (s *Service) isReachable(person int64) (bool, error) {
	return records.Read(s.Records, func(tx *store.Tx) (bool, error) { return canReach(s.Records, tx, s.Policy(), person) })
}

// canReach reports whether a person has started the bot, or their private chat is the main chat.
func canReach(r *records.Records, tx *store.Tx, policy item.Policy, person int64) (bool, error) {
	contact, err := r.Contact(tx, person)
	return contact.Reachable || person == policy.Chat, err
}

// listed returns as much of an item as an audience may see, and whether that is anything.
func listed(rec records.Record, audience show.Audience) (card.Listed, bool) {
	if rec.ID == "" {
		return card.Listed{}, false
	}
	view, visible := audience.View(rec.Item)
	if !visible {
		return card.Listed{}, false
	}
	return card.Listed{Item: view, CardURL: card.MessageURL(rec.Card.Chat, rec.Card.Topic, rec.Card.ID)}, true
}

// presentChat returns the id that a chat has now, given as an item's routing names it.
func (s *Service) presentChat(route int64) (int64, error) {
	return records.Read(s.Records, func(tx *store.Tx) (int64, error) {
		return s.Records.CurrentChat(tx, cmp.Or(route, s.Policy().Chat))
	})
}
