package follow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

const (
	// maxBacklogAge is how long before following began something may last have changed.
	maxBacklogAge = 30 * 24 * time.Hour
	// rechecksAtOnce bounds a recheck. If there are more items, the next takes the next ones.
	rechecksAtOnce = 30
)

// A round collects what there is to read for one person now, and saves it in one write.
type round struct {
	session *session
	cfg     *Config
	person  item.Person
	owner   item.Owner

	saved, progress progress // before the round, and after it

	reposByName   map[string]item.Repo
	etags         map[item.ID]string // of the threads read; the session gets them once they are saved
	backlog, news []item.Signal
	wantDetails   []item.ID
	firstErr      error
}

func newRound(s *session, person item.Person, saved progress) *round {
	return &round{
		session: s, cfg: &s.follower.cfg, person: person, owner: item.OwnerOf(person), saved: saved, progress: saved.begun(),
		reposByName: map[string]item.Repo{}, etags: map[item.ID]string{},
	}
}

// note keeps the round's first failure. The round goes on, since other calls may succeed.
func (r *round) note(err error) { r.firstErr = cmp.Or(r.firstErr, err) }

// readLeads reads each lead, and returns the first failure that is worth another try.
func (r *round) readLeads(ctx context.Context, leads []github.Lead) (firstErr error) {
	for _, lead := range leads {
		err := r.readLead(ctx, lead)
		if github.AffectsAllCalls(ctx, err) {
			return err
		}
		if !github.Denied(err) {
			firstErr = cmp.Or(firstErr, err)
		}
	}
	return firstErr
}

// readLead reads the thread that a lead names. If there is none, or GitHub will not show it,
// a notification that is addressed to the person gets a plain card.
func (r *round) readLead(ctx context.Context, lead github.Lead) error {
	if lead.Updated.Before(r.progress.Began.Add(-maxBacklogAge)) {
		return nil
	}
	watched, err := records.Read(r.cfg.Records, func(tx *store.Tx) (bool, error) { return r.isWatched(tx, lead.Repo) })
	if err != nil || watched && lead.Polled {
		return err
	}
	if lead.Number != 0 {
		signals, err := r.readThreadAt(ctx, lead)
		if !github.Denied(err) {
			r.collect(lead.Updated, signals...)
			return err
		}
	}
	if lead.Plain != nil {
		r.collect(lead.Updated, lead.Plain.OwnedBy(r.owner))
	}
	return nil
}

func (r *round) collect(updated time.Time, signals ...item.Signal) {
	if updated.Before(r.progress.Began) {
		r.backlog = append(r.backlog, signals...)
	} else {
		r.news = append(r.news, signals...)
	}
}

// isWatched reports whether pager watches a repository, which may have only a name.
func (r *round) isWatched(tx *store.Tx, repo item.Repo) (bool, error) {
	known, err := r.cfg.Records.Repo(tx, repo.ID)
	if repo.ID == 0 {
		known, err = r.cfg.Records.RepoNamed(tx, repo.Name)
	}
	return known.ID != 0 && known.Watched(r.cfg.Policy()), err
}

func (r *round) readThreadAt(ctx context.Context, lead github.Lead) ([]item.Signal, error) {
	repo := cmp.Or(r.reposByName[lead.Repo.Name], lead.Repo)
	if repo.ID == 0 {
		var err error
		repo, err = r.session.client.Repo(ctx, repo.Name)
		if err != nil {
			return nil, err
		}
	}
	r.reposByName[lead.Repo.Name] = repo
	// A search gives only the name, which is new to pager if the repository has just been renamed.
	watched, err := records.Read(r.cfg.Records, func(tx *store.Tx) (bool, error) { return r.isWatched(tx, repo) })
	if err != nil || watched && lead.Polled {
		return nil, err
	}

	var stored item.Item
	for _, kind := range []item.Kind{item.KindIssue, item.KindPull} {
		id := r.owner.ThreadID(kind, repo.ID, lead.Number)
		if _, readAlready := r.etags[id]; readAlready {
			return nil, nil
		}
		rec, err := r.cfg.Records.Load(id)
		if err != nil {
			return nil, err
		}
		if rec.ID != "" {
			stored = rec.Item
		}
	}
	return r.readThread(ctx, repo, lead.Number, stored)
}

// readThread returns the signals of a thread, or none if it has not changed since it was stored.
func (r *round) readThread(ctx context.Context, repo item.Repo, number int, stored item.Item) ([]item.Signal, error) {
	teams, err := r.session.ownTeams(ctx)
	if err != nil {
		return nil, err
	}
	thread := github.FollowedThread{
		Owner: r.owner, Teams: teams, Repo: repo, Number: number, Stored: stored, ETag: r.session.etags[stored.ID],
	}
	if r.progress.CaughtUp {
		thread.Horizon = r.progress.Began // a new label on an old thread must not page for an old question
	}
	signals, etag, err := r.session.client.ReadFollowed(ctx, thread)
	if len(signals) > 0 {
		r.etags[signals[0].ID()] = etag
	}
	return signals, err
}

// recheck looks at the threads that wait for the person, and at their open pull requests.
// It deletes the person's threads in a repository that pager has begun to watch.
func (r *round) recheck(ctx context.Context) error {
	owned, err := records.Read(r.cfg.Records, func(tx *store.Tx) ([]records.Record, error) {
		return r.cfg.Records.Owned(tx, r.owner.Telegram)
	})
	if err != nil {
		return err
	}
	etags := map[item.ID]string{} // without those of items that have expired
	var due []item.Item
	for _, rec := range owned {
		if rec.Thread == nil {
			continue
		}
		etags[rec.ID] = r.session.etags[rec.ID]
		if rec.IsOwnersOpenPull() || rec.Status(time.Now()) != item.StatusSettled {
			due = append(due, rec.Item)
		}
	}
	r.session.etags = etags
	for range min(len(due), rechecksAtOnce) {
		it := due[r.session.rechecked%len(due)]
		r.session.rechecked++
		err := r.recheckThread(ctx, it)
		if github.AffectsAllCalls(ctx, err) {
			return err
		}
		if !github.Denied(err) {
			r.note(err)
		}
	}
	return r.deleteWatched(owned)
}

func (r *round) recheckThread(ctx context.Context, it item.Item) error {
	if _, readAlready := r.etags[it.ID]; readAlready {
		return nil
	}
	if it.IsOwnersOpenPull() { // its checks and conflicts do not change its ETag
		r.wantDetails = append(r.wantDetails, it.ID)
	}
	signals, err := r.readThread(ctx, it.Repo, it.Thread.Number, it)
	r.news = append(r.news, signals...)
	return err
}

// deleteWatched deletes the threads that are now everyone's, since their repository is watched.
func (r *round) deleteWatched(owned []records.Record) error {
	watched := map[item.ID]bool{}
	err := r.cfg.Records.View(func(tx *store.Tx) error {
		for _, rec := range owned {
			isWatched, err := r.isWatched(tx, rec.Repo)
			if err != nil {
				return err
			}
			if isWatched && rec.Thread != nil {
				watched[rec.ID] = true
			}
		}
		return nil
	})
	if err != nil || len(watched) == 0 {
		return err
	}
	r.news = slices.DeleteFunc(r.news, func(s item.Signal) bool { return s.Thread != nil && watched[s.ID()] })
	return r.cfg.Records.Update(func(tx *store.Tx) error {
		return r.cfg.Records.DeleteOwned(tx, r.owner.Telegram, func(it item.Item) bool { return watched[it.ID] })
	})
}

// askToStart tells the main chat, once, that items wait for the person to start the bot.
func (r *round) askToStart(ctx context.Context) error {
	waits, err := records.Read(r.cfg.Records, func(tx *store.Tx) (bool, error) {
		contact, err := r.cfg.Records.Contact(tx, r.owner.Telegram)
		if err != nil || contact.Reachable {
			return false, err
		}
		open, err := r.cfg.Records.Inbox(tx, r.owner.Telegram, 0, 1)
		return len(open) > 0, err
	})
	if err != nil || !waits || r.progress.AskedToStart {
		return err
	}
	if err := r.cfg.AskToStart(ctx, r.person); err != nil {
		return err
	}
	r.progress.AskedToStart = true
	return nil
}

// save stores what the round has read, unless the person is no longer followed.
func (r *round) save() error {
	r.progress.CaughtUp = r.progress.CaughtUp || r.firstErr == nil
	if r.progress == r.saved && len(r.backlog)+len(r.news)+len(r.wantDetails) == 0 {
		return nil
	}
	err := r.cfg.Records.Update(func(tx *store.Tx) error {
		s, followed, err := r.session.follower.load(tx, r.owner.Telegram)
		if err != nil || !followed {
			return err
		}
		s.Progress = r.progress
		if err := follows.Put(tx, store.IntKey(r.owner.Telegram), s); err != nil {
			return err
		}
		for _, id := range r.wantDetails {
			if err := r.cfg.Intake.RequestDetails(tx, id); err != nil {
				return err
			}
		}
		if err := r.cfg.Intake.ApplyBacklog(tx, item.SourceFirstPoll, r.backlog...); err != nil {
			return err
		}
		return r.cfg.Intake.Apply(tx, item.SourcePoll, r.news...)
	})
	if err == nil {
		maps.Copy(r.session.etags, r.etags)
	}
	return err
}
