package follow

import (
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A Failure says that neither a person's notifications nor a search for them works. It holds
// none of GitHub's words, which may name a repository. The zero value is no failure.
type Failure struct {
	Since  time.Time `json:"since"`
	Status int       `json:"status,omitempty"` // the search's HTTP status, or 0 if it had none
}

// Failures returns the failure of each followed person who has one, by Telegram id.
func (f *Follower) Failures() (map[int64]Failure, error) {
	return records.Read(f.cfg.Records, func(tx *store.Tx) (map[int64]Failure, error) {
		failures := map[int64]Failure{}
		for _, person := range f.cfg.Policy().Team {
			s, followed, err := f.load(tx, person.Telegram)
			if err != nil {
				return nil, err
			}
			if followed && !s.Failure.Since.IsZero() {
				failures[person.Telegram] = s.Failure
			}
		}
		return failures, nil
	})
}

// isBlind reports whether both ways of following failed when they were last tried.
func (s *session) isBlind() bool { return s.inboxErr != nil && s.searchErr != nil }

// saveFailure stores that the session is blind, or that it is no longer. The time when that
// began survives a restart.
func (s *session) saveFailure(person int64) error {
	f := s.follower
	failures, err := f.Failures()
	if err != nil {
		return err
	}
	stored := failures[person]
	var failure Failure
	if s.isBlind() {
		failure = Failure{Since: stored.Since, Status: github.FailureOf(s.searchErr).Status}
		if failure.Since.IsZero() {
			failure.Since = time.Now().UTC()
		}
	}
	if failure == stored {
		return nil
	}
	return f.cfg.Records.Update(func(tx *store.Tx) error {
		state, followed, err := f.load(tx, person)
		if err != nil || !followed {
			return err
		}
		state.Failure = failure
		return follows.Put(tx, store.IntKey(person), state)
	})
}
