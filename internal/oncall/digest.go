package oncall

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// This file says who gets a digest, when and where. digest_content.go says what is in it.

// lateDigest is how late a daily digest may be. After that, the next one has its news.
const lateDigest = 6 * time.Hour

// A digestRequest is the input of the flow "digest".
type digestRequest struct {
	// Person is the Telegram id of whom it is for. Zero is all who cannot be reached in private.
	Person int64 `json:"person,omitempty"`
	// Returned is set if the person has come back from an absence.
	Returned time.Time `json:"returned,omitzero"`
	// Command is set if they have asked for it.
	Command records.Message `json:"command,omitzero"`

	tick time.Time // set for a daily digest
}

func (r digestRequest) isAsked() bool { return r.Command.ID != 0 }

var lastDigests = store.NewTable[time.Time]("digests")

func digestKey(chat, person int64) string { return store.IntKey(chat) + store.IntKey(person) }

func (s *Service) defineDigest() (err error) {
	spec := flow.Spec[digestRequest]{Name: "digest", Policy: flow.Doubling, Tries: maxTries}
	s.digestFlow, err = flow.Define(s.Engine, spec, s.runDigest)
	return err
}

// scheduleDigests gives each person a schedule in their own time zone, and the groups one in the general zone.
func (s *Service) scheduleDigests(policy item.Policy) error {
	if policy.Digest.IsZero() {
		return s.digestFlow.SetSchedules()
	}
	groups := flow.Schedule[digestRequest]{Name: "groups", Cron: policy.Digest.Cron(), Zone: policy.Zone, SkipAfter: lateDigest}
	schedules := []flow.Schedule[digestRequest]{groups}
	for _, person := range policy.Team {
		own := groups
		own.Name = personKey(person.Telegram)
		own.Zone = s.ZoneOf(person.Telegram)
		own.Input.Person = person.Telegram
		schedules = append(schedules, own)
	}
	return s.digestFlow.SetSchedules(schedules...)
}

// SendDigest has a person's digest sent in reply to their command.
func (s *Service) SendDigest(tx *store.Tx, person int64, command records.Message) error {
	_, err := s.digestFlow.StartIn(tx, digestRequest{Person: person, Command: command})
	return err
}

// runDigest is the flow "digest".
func (s *Service) runDigest(ctx context.Context, request digestRequest) (struct{}, error) {
	request.tick = flow.Tick(ctx)
	return struct{}{}, sendStep(ctx, "send", func(ctx context.Context) error { return s.sendDigest(ctx, request) })
}

func (s *Service) sendDigest(ctx context.Context, request digestRequest) error {
	isDaily := !request.tick.IsZero()
	compose := func(audience show.Audience) (show.List, error) { return s.composeDigest(request, audience) }
	switch {
	case request.isAsked():
		return s.Reconciler.SendList(ctx, request.Command.Chat, telegram.PriorityHigh, compose)
	case isDaily && time.Since(request.tick) > lateDigest+time.Minute: // Telegram has been down
		return nil
	case request.Person == 0:
		return s.sendInGroups(ctx, compose)
	}
	reachable, err := s.isReachable(request.Person)
	if err != nil {
		return err
	}
	if isDaily && !reachable {
		return nil // the groups' own schedule covers them
	}
	if sent, err := s.sendInPrivate(ctx, request.Person, telegram.PriorityNormal, compose); sent || err != nil {
		return err
	}
	return s.sendInGroups(ctx, compose)
}

// sendInGroups gives each group a digest of its own items. One that refuses costs only itself.
func (s *Service) sendInGroups(ctx context.Context, compose show.Composer) error {
	var errs []error
	for _, route := range s.Policy().Chats() {
		if isPrivate := route > 0; isPrivate {
			continue
		}
		chat, err := s.presentChat(route)
		if err == nil {
			err = s.Reconciler.SendList(ctx, chat, telegram.PriorityNormal, compose)
		}
		if !show.IsRefusal(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// A reader is someone whom a digest is for.
type reader struct {
	person     item.Person
	lastDigest time.Time
}

// readersOf returns those who are due a digest in a chat.
func (s *Service) readersOf(tx *store.Tx, request digestRequest, chat int64) ([]reader, error) {
	policy, err := s.policyIn(tx)
	if err != nil {
		return nil, err
	}
	var readers []reader
	for _, person := range policy.Team {
		reachable, err := canReach(s.Records, tx, policy, person.Telegram)
		if err != nil {
			return nil, err
		}
		last, err := records.Lookup(s.Records, tx, lastDigests, digestKey(chat, person.Telegram))
		if err != nil {
			return nil, err
		}
		isMeant := request.Person == person.Telegram
		if request.Person == 0 {
			isMeant = !reachable
		}
		isDue := !policy.IsAway(person.Telegram, false, time.Now()) && !request.isServedBy(last, s.ZoneOf(chat))
		if isMeant && (isDue || request.isAsked()) {
			readers = append(readers, reader{person: person, lastDigest: last})
		}
	}
	return readers, nil
}

// isServedBy reports whether a digest of an earlier time has made the request needless.
func (r digestRequest) isServedBy(last time.Time, zone *time.Location) bool {
	if r.tick.IsZero() {
		return !last.Before(r.Returned)
	}
	date := func(t time.Time) string { return t.In(zone).Format(time.DateOnly) }
	return date(last) >= date(r.tick)
}

func (s *Service) composeDigest(request digestRequest, audience show.Audience) (show.List, error) {
	chat := audience.Chat()
	readers, err := records.Read(s.Records, func(tx *store.Tx) ([]reader, error) { return s.readersOf(tx, request, chat) })
	if err != nil {
		return show.List{}, err
	}
	now := time.Now()
	content := digestContent{Service: s, audience: audience, readers: readers, now: now}
	if err := content.gather(); err != nil {
		return show.List{}, err
	}
	if content.digest.IsEmpty() && !request.isAsked() {
		return show.List{}, nil
	}
	// A sound in a team's group would reach those too who have had their own digest.
	isForAllInChat := audience.IsPrivate() || len(s.Policy().Team) == 1
	return show.List{
		Content: card.DrawDigest(content.digest, now),
		Items:   content.named,
		ReplyTo: request.Command,
		Silent:  request.isAsked() || !isForAllInChat || s.InQuietHoursOf(chat, now),
		Record: func(tx *store.Tx, _ records.Message) error {
			if err := s.Records.RemoveDigestLines(tx, content.news...); err != nil || request.isAsked() {
				return err
			}
			for _, r := range readers {
				// A late digest counts for the day of its tick.
				if err := lastDigests.Put(tx, digestKey(chat, r.person.Telegram), cmp.Or(request.tick, now)); err != nil {
					return err
				}
			}
			return nil
		},
	}, nil
}
