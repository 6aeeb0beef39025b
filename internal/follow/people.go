package follow

import (
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A state is what is stored about following one person.
type state struct {
	// Wanted is what the person last asked for, or nil if they never have.
	Wanted   *bool    `json:"wanted,omitempty"`
	Progress progress `json:"progress,omitzero"`
	Failure  Failure  `json:"failure,omitzero"`
}

// progress is how far GitHub has been read for a person.
type progress struct {
	// Began is when following began. What had happened by then goes into one summary.
	Began time.Time `json:"began,omitzero"`
	// CaughtUp is set once all of that has been read.
	CaughtUp    bool               `json:"caught_up,omitempty"`
	Inbox       github.InboxCursor `json:"inbox,omitzero"`
	SearchSince time.Time          `json:"search_since,omitzero"`
	// AskedToStart is set once the main chat has been told that the person must start the bot.
	AskedToStart bool `json:"asked_to_start,omitempty"`
}

// begun returns the progress with its beginning, which is now if it had none.
func (p progress) begun() progress {
	if p.Began.IsZero() {
		p.Began = time.Now().UTC().Truncate(time.Second)
	}
	return p
}

var follows = store.NewTable[state]("follows")

// load returns a person's state, and whether they are followed now. A sole user is followed
// unless they have said no. In a team, each person must have said yes.
func (f *Follower) load(tx *store.Tx, person int64) (s state, followed bool, err error) {
	s, err = records.Lookup(f.cfg.Records, tx, follows, store.IntKey(person))
	if err != nil || !f.canFollow(person) {
		return s, false, err
	}
	if s.Wanted != nil {
		return s, *s.Wanted, nil
	}
	return s, len(f.cfg.Policy().Team) == 1, nil
}

func (f *Follower) canFollow(person int64) bool {
	_, onTeam := f.cfg.Policy().Team.FindByTelegramID(person)
	return f.cfg.Period > 0 && onTeam && f.cfg.OwnToken(person) != nil
}

// Choose stores whether a person wants to be followed. If they do not, it deletes their
// items. It reports false, and stores nothing, if they want to be and cannot.
func (f *Follower) Choose(tx *store.Tx, person int64, wanted bool) (accepted bool, err error) {
	if wanted && !f.canFollow(person) {
		return false, nil
	}
	s, _, err := f.load(tx, person)
	if err != nil {
		return false, err
	}
	s.Wanted = &wanted
	s.Progress = s.Progress.begun() // from now on, events get their own cards and not the summary
	if err := follows.Put(tx, store.IntKey(person), s); err != nil {
		return false, err
	}
	return true, f.applySettingsTo(tx, person)
}

// ApplySettings deletes the items of each person who is no longer followed, and routes the
// others' again. Call it at the start, and whenever the people may have changed.
func (f *Follower) ApplySettings() error {
	people, err := records.Read(f.cfg.Records, func(tx *store.Tx) (people []int64, err error) {
		for row, err := range follows.Range(tx, store.Span{}) {
			if row.Key == "" { // a damaged row still has its key
				return nil, err
			}
			people = append(people, store.KeyInt(row.Key))
		}
		return people, nil
	})
	if err != nil {
		return err
	}
	for _, person := range people {
		if err := f.cfg.Records.Update(func(tx *store.Tx) error { return f.applySettingsTo(tx, person) }); err != nil {
			return err
		}
	}
	return nil
}

func (f *Follower) applySettingsTo(tx *store.Tx, person int64) error {
	s, followed, err := f.load(tx, person)
	if err != nil {
		return err
	}
	if followed {
		return f.cfg.Intake.RerouteOwned(tx, person)
	}
	if err := f.cfg.Records.DeleteOwned(tx, person, func(item.Item) bool { return true }); err != nil {
		return err
	}
	if _, onTeam := f.cfg.Policy().Team.FindByTelegramID(person); !onTeam {
		return follows.Delete(tx, store.IntKey(person))
	}
	return follows.Put(tx, store.IntKey(person), state{Wanted: s.Wanted})
}
