package follow

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

const (
	// searchEvery applies while notifications cannot be read.
	searchEvery = 5 * time.Minute
	// recheckEvery is for what GitHub notifies nobody of: a person's own doing, a withdrawn
	// request, a conflict. A search and a look at the stored items find those.
	recheckEvery = 15 * time.Minute
	// retryRefusedAfter is long, because a token does not gain the right to read notifications.
	retryRefusedAfter = 6 * time.Hour
	// teamsLifetime is how long the person's GitHub teams are taken to stay the same.
	teamsLifetime = 6 * time.Hour
)

// A session follows one person for as long as their token stays the same. It holds what
// need not survive a restart.
type session struct {
	follower *Follower
	client   *github.Client

	began                           time.Time // progress.Began in the last round
	inboxErr, searchErr             error     // how each ended when it was last tried
	inboxRefused                    bool
	inboxDue, searchDue, recheckDue time.Time
	etags                           map[item.ID]string // of the threads that have been read
	rechecked                       int                // how many items ever were, so that each gets its turn
	teams                           github.OwnTeams
	teamsRead                       time.Time
	lastFailure                     item.CallFailure
}

func newSession(f *Follower, client *github.Client) *session {
	return &session{follower: f, client: client, etags: map[item.ID]string{}}
}

// follow runs one round, if the person is followed. It logs a failure only when it is new.
func (s *session) follow(ctx context.Context, person item.Person) {
	err := s.runRound(ctx, person)
	if ctx.Err() != nil {
		return
	}
	if saveErr := s.saveFailure(person.Telegram); saveErr != nil {
		err = saveErr
	}
	failure := github.FailureOf(err)
	if err != nil && failure != s.lastFailure {
		s.follower.cfg.Log.Warn("A person could not be followed", "person", person.Telegram, "error", github.WithoutMessage(err))
	}
	s.lastFailure = failure
}

func (s *session) runRound(ctx context.Context, person item.Person) (err error) {
	defer func() {
		if v := recover(); v != nil { // its value is left out, since it may quote a thread
			err = fmt.Errorf("panic with a value of type %T\n%s", v, debug.Stack())
			s.inboxErr = err
			s.searchErr = err
		}
	}()
	var (
		before   state
		followed bool
	)
	err = s.follower.cfg.Records.View(func(tx *store.Tx) (err error) {
		before, followed, err = s.follower.load(tx, person.Telegram)
		return err
	})
	if err != nil {
		return err
	}
	if !followed {
		s.inboxErr = nil
		s.searchErr = nil
		return nil
	}
	now := time.Now()
	r := newRound(s, person, before.Progress)
	if !s.began.Equal(r.progress.Began) { // the person may have left and come back
		s.began = r.progress.Began
		s.inboxDue = now
		s.searchDue = now
	}
	if !now.Before(s.inboxDue) {
		s.inboxErr = s.readInbox(ctx, r, now)
		if !github.Denied(s.inboxErr) { // a token that may not read them is followed by search
			r.note(s.inboxErr)
		}
	}
	if !now.Before(s.searchDue) || s.isBlind() {
		s.searchErr = s.search(ctx, r, now)
		if s.inboxRefused || !github.Denied(s.searchErr) { // otherwise the notifications are enough
			r.note(s.searchErr)
		}
	}
	if !now.Before(s.recheckDue) {
		s.recheckDue = now.Add(recheckEvery)
		r.note(r.recheck(ctx))
	}
	r.note(r.askToStart(ctx))
	if err := r.save(); err != nil {
		return err
	}
	return r.firstErr
}

// readInbox reads the person's notifications. The cursor moves only once all that they lead
// to has been read.
func (s *session) readInbox(ctx context.Context, r *round, now time.Time) error {
	inbox, err := s.client.Notifications(ctx, r.progress.Inbox)
	if github.Denied(err) {
		s.inboxRefused = true
		s.inboxDue = now.Add(retryRefusedAfter)
	}
	if err != nil {
		return err
	}
	s.inboxRefused = false
	s.inboxDue = now.Add(inbox.Interval)
	if err := r.readLeads(ctx, inbox.Leads); err != nil {
		return err
	}
	r.progress.Inbox = inbox.Next
	return nil
}

func (s *session) search(ctx context.Context, r *round, now time.Time) error {
	s.searchDue = now.Add(recheckEvery)
	if s.inboxRefused {
		s.searchDue = now.Add(searchEvery)
	}
	leads, next, err := s.client.Search(ctx, r.owner.Login, r.progress.SearchSince)
	if err != nil {
		return err
	}
	if err := r.readLeads(ctx, leads); err != nil {
		return err
	}
	r.progress.SearchSince = next
	return nil
}

// ownTeams returns the person's GitHub teams. A request to one of them is the person's turn.
func (s *session) ownTeams(ctx context.Context) (github.OwnTeams, error) {
	if time.Since(s.teamsRead) < teamsLifetime {
		return s.teams, nil
	}
	teams, err := s.client.OwnTeams(ctx)
	if err != nil {
		return teams, err
	}
	s.teams = teams
	s.teamsRead = time.Now()
	return teams, nil
}
