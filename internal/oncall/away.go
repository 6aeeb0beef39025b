package oncall

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

func personKey(person int64) string { return strconv.FormatInt(person, 10) }

func (s *Service) defineAway() (err error) {
	spec := flow.Spec[item.Absence]{Name: "away", Key: func(a item.Absence) string { return personKey(a.Person) }}
	s.awayFlow, err = flow.Define(s.Engine, spec, s.runAway)
	return err
}

// SetAbsence replaces a person's absence. One that ends now brings them back.
func (s *Service) SetAbsence(tx *store.Tx, absence item.Absence) error {
	if err := s.Records.SetAbsence(tx, absence); err != nil {
		return err
	}
	if _, err := s.awayFlow.StopIn(tx, personKey(absence.Person)); err != nil {
		return err
	}
	if _, err := s.awayFlow.StartIn(tx, absence); err != nil {
		return err
	}
	return s.announceIn(tx)
}

// runAway is the flow "away". It has the person's cards drawn again at both ends of their absence.
func (s *Service) runAway(ctx context.Context, absence item.Absence) (struct{}, error) {
	redraw := func(context.Context) error { return s.redrawTurnsOf(absence.Person) }
	if err := flow.Do(ctx, "leave", redraw); err != nil {
		return struct{}{}, err
	}
	flow.SleepUntil(ctx, "wait for the return", absence.Until)
	if err := flow.Do(ctx, "return", redraw); err != nil {
		return struct{}{}, err
	}
	return flow.Transact(ctx, "catch up", func(tx *store.Tx) (struct{}, error) {
		if _, err := s.digestFlow.StartIn(tx, digestRequest{Person: absence.Person, Returned: absence.Until}); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, s.announceIn(tx)
	})
}

// redrawTurnsOf has the cards rendered again in which it is a person's own turn.
func (s *Service) redrawTurnsOf(telegramID int64) error {
	policy := s.Policy()
	person, _ := policy.Team.FindByTelegramID(telegramID)
	routes := policy.Chats()
	routes[0] = 0 // the main chat
	open, err := s.inboxOf(person, routes)
	if err != nil {
		return err
	}
	return s.Records.Update(func(tx *store.Tx) error {
		for _, rec := range open {
			if rec.Card.ID == 0 || len(rec.TurnsOf(strings.ToLower(person.GitHub), time.Now())) == 0 {
				continue
			}
			if err := s.Records.Redraw(tx, rec.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

// readItems is how many of a person's open items are read at most.
const readItems = 1000

func (s *Service) inboxOf(person item.Person, routes []int64) ([]records.Record, error) {
	return records.Read(s.Records, func(tx *store.Tx) ([]records.Record, error) {
		return s.Records.InboxOf(tx, person, routes, 0, readItems)
	})
}
