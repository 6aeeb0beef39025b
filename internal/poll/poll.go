// Package poll reads from GitHub what webhooks do not bring, and passes it to the intake.
// It promises no stable API. It has five jobs:
//
//   - discover.go finds the repositories that the settings name.
//   - dispatcher.go decides which feed of which repository to poll next. Start at [Poller.Run].
//   - hinter.go asks GitHub which repositories have changed, if there are many.
//   - details.go is the flow that reads one item, for the details that its card needs.
//   - access.go notices when a repository can no longer be read: see [Poller.WatchAccess].
//
// It keeps one table:
//
//	polls  repository id -> github.PollState
package poll

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// Config is what a [Poller] works with.
type Config struct {
	Records *records.Records
	Intake  *intake.Intake
	Engine  *flow.Engine
	GitHub  *github.Client
	Policy  func() item.Policy
	Log     *slog.Logger
	// OwnToken returns the client with a person's own token, or nil. It reads the items that they own.
	OwnToken func(telegramID int64) *github.Client
	// BeforeWatching, if set, is called before new repositories get their first poll.
	BeforeWatching func(context.Context)

	// Period is how often a repository is polled. It is zero if polling is off.
	Period time.Duration
	// PeriodWithWebhooks applies instead to a repository whose webhooks are arriving.
	PeriodWithWebhooks time.Duration
	// AlwaysListRepos is set if all watched repositories must be found even while
	// polling is off, so that their hooks can be found.
	AlwaysListRepos bool
	// FirstStart is when this pager first ran. What is older counts as backlog.
	FirstStart time.Time
}

// A Poller reads GitHub. It is safe for concurrent use.
type Poller struct {
	cfg  Config
	wake chan struct{} // see [Poller.Wake]

	details, evidence, updateChecks *flow.Flow[item.ID, struct{}]

	searches searchLog
	failures failureLog
	access   accessLog
	hinter   *hinter
}

// New returns a Poller, and defines its flows in the engine.
func New(cfg Config) (*Poller, error) {
	p := &Poller{
		cfg:      cfg,
		wake:     make(chan struct{}, 1),
		searches: searchLog{byID: map[string]search{}},
		failures: failureLog{log: cfg.Log, byRepo: map[int64]map[string]feedFailure{}},
		access:   accessLog{byRepo: map[repoKey]*repoAccess{}},
		hinter:   newHinter(cfg.GitHub, cfg.Log),
	}
	if err := errors.Join(p.defineDetails(), p.defineEvidence()); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Poller) pollingIsOn() bool { return p.cfg.Period > 0 }

// reposAMinute is how many repositories can have their threads and runs polled in a minute.
const reposAMinute = 100

// areMany reports whether there are too many repositories to poll each of them in each period.
func (p *Poller) areMany(repos int) bool {
	return p.pollingIsOn() && float64(repos) > reposAMinute*p.cfg.Period.Minutes()
}

// Run finds the watched repositories and polls them, until ctx ends. It returns at once
// if polling is off.
func (p *Poller) Run(ctx context.Context) {
	if !p.pollingIsOn() {
		return
	}
	var running sync.WaitGroup
	defer running.Wait()
	d := newDispatcher(p)
	running.Go(func() { d.run(ctx) })
	running.Go(func() { p.hinter.run(ctx, d.hints) })
	known := map[int64]bool{}
	for ctx.Err() == nil {
		p.runDueSearches(ctx)
		repos, err := p.cfg.Records.WatchedRepos(p.cfg.Policy())
		if err != nil {
			p.cfg.Log.Error("The repositories to poll could not be read", "error", err)
		}
		repos = slices.DeleteFunc(repos, func(repo records.Repo) bool { return known[repo.ID] })
		for _, repo := range repos {
			known[repo.ID] = true
		}
		if len(repos) > 0 {
			if p.cfg.BeforeWatching != nil {
				p.cfg.BeforeWatching(ctx)
			}
			send(ctx, d.found, repos)
		}
		select {
		case <-ctx.Done():
		case <-p.wake:
		case <-time.After(min(p.cfg.Period, time.Minute)):
		}
	}
}

// Wake makes [Poller.Run] look for new repositories in the records now. It does not block.
func (p *Poller) Wake() {
	select {
	case p.wake <- struct{}{}:
	default: // a wake-up is pending already
	}
}

// send sends a value, unless ctx ends first.
func send[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}
