package poll

import (
	"errors"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

var polls = store.NewTable[github.PollState]("polls")

// A repoStore is the [github.PollStore] of one repository.
type repoStore struct {
	cfg    *Config
	repoID int64
	state  github.PollState // as it is stored
}

// load reads the repository's record. Until something has been saved it also reads the
// poll state. A damaged state counts as none, so polling starts over.
func (s *repoStore) load() (records.Repo, error) {
	return records.Read(s.cfg.Records, func(tx *store.Tx) (records.Repo, error) {
		if s.state.Cursors == nil {
			state, err := polls.Get(tx, store.IntKey(s.repoID))
			_, damaged := errors.AsType[*store.DamagedError](err)
			if err == nil {
				s.state = state
			} else if !damaged && !errors.Is(err, store.ErrNotFound) {
				return records.Repo{}, err
			}
		}
		return s.cfg.Records.Repo(tx, s.repoID)
	})
}

// maxNewsAge is how old a change may be for a first poll to treat it as new. It covers
// the time until a new repository is found and polled.
const maxNewsAge = 2 * listReposEvery

// NewsSince implements [github.PollStore].
func (s *repoStore) NewsSince() time.Time {
	firstStart := s.cfg.FirstStart.Truncate(time.Second) // as GitHub's times are
	if time.Since(firstStart) < maxNewsAge {
		return firstStart
	}
	return time.Now().Add(-maxNewsAge)
}

// Team implements [github.PollStore].
func (s *repoStore) Team() item.Team { return s.cfg.Policy().Team }

// Item implements [github.PollStore]. A damaged record counts as none.
func (s *repoStore) Item(id item.ID) (item.Item, error) {
	rec, err := s.cfg.Records.Load(id)
	return rec.Item, err
}

// Unsettled implements [github.PollStore].
func (s *repoStore) Unsettled() ([]item.Item, error) {
	unsettled, err := records.Read(s.cfg.Records, func(tx *store.Tx) ([]records.Record, error) {
		return s.cfg.Records.Unsettled(tx, s.repoID)
	})
	if err != nil {
		return nil, err
	}
	var items []item.Item
	for _, rec := range unsettled {
		items = append(items, rec.Item)
	}
	return items, nil
}

// Save implements [github.PollStore].
func (s *repoStore) Save(result github.PollResult) error {
	err := s.cfg.Records.Update(func(tx *store.Tx) error {
		if err := polls.Put(tx, store.IntKey(s.repoID), result.State); err != nil {
			return err
		}
		if _, err := s.cfg.Records.MergeRepo(tx, result.Repo); err != nil {
			return err
		}
		if err := s.cfg.Intake.ApplyBacklog(tx, item.SourceFirstPoll, result.Backlog...); err != nil {
			return err
		}
		return s.cfg.Intake.Apply(tx, item.SourcePoll, result.New...)
	})
	if err != nil {
		return err
	}
	s.state = result.State
	return nil
}
