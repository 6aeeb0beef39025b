package poll

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// A dispatcher decides what is polled next. In each period it puts every feed that is due
// in the queue of its priority, whatever the hints say. A hint only moves a feed forward.
//
// Only the goroutine in [dispatcher.run] uses its fields. The others reach it by the channels.
type dispatcher struct {
	poller *Poller

	found chan []records.Repo // new repositories to watch
	hints chan []feedHint
	ended chan endedPoll

	watchers    []*watcher
	byRepo      map[int64]*watcher
	queues      [github.PriorityNews + 1]queue // by priority
	periodBegan time.Time
	many        bool // see [Poller.areMany]
}

// An endedPoll is the result of one poll of a feed.
type endedPoll struct {
	feed   *watchedFeed
	queue  *queue          // whose place it had
	hinted github.Priority // what hints had asked for when it began
	err    error
}

func newDispatcher(p *Poller) *dispatcher {
	d := &dispatcher{
		poller: p, byRepo: map[int64]*watcher{},
		found: make(chan []records.Repo), hints: make(chan []feedHint), ended: make(chan endedPoll),
	}
	for priority := range d.queues {
		d.queues[priority] = queue{priority: github.Priority(priority), free: pollsAtOnce}
	}
	return d
}

// run dispatches until ctx ends, and then waits for the running polls.
func (d *dispatcher) run(ctx context.Context) {
	var polls sync.WaitGroup
	defer polls.Wait()
	var nextPeriod <-chan time.Time // nil until there is a repository
	beginPeriod := func() {
		d.periodBegan = time.Now()
		nextPeriod = time.After(d.poller.cfg.Period)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case repos := <-d.found:
			if nextPeriod == nil {
				beginPeriod()
			}
			d.watch(repos)
			d.plan()
		case <-nextPeriod:
			beginPeriod()
			d.plan()
		case hints := <-d.hints:
			d.follow(hints)
		case ended := <-d.ended:
			d.finish(ended)
		}
		for i := range slices.Backward(d.queues[:]) {
			d.startPolls(ctx, &d.queues[i], &polls)
		}
	}
}

func (d *dispatcher) watch(repos []records.Repo) {
	for _, repo := range repos {
		w := newWatcher(&d.poller.cfg, repo.ID)
		w.repo = repo
		d.watchers = append(d.watchers, w)
		d.byRepo[repo.ID] = w
	}
}

// plan queues all that is due, and has the hinter ask about the repositories that need it.
func (d *dispatcher) plan() {
	if err := d.refresh(); err != nil {
		d.poller.cfg.Log.Error("The repositories to poll could not be read", "error", err)
	}
	// One feed of every repository comes before the next feed of any, since the first ones matter most.
	for i := range github.Feeds() {
		for _, w := range d.watchers {
			d.queueIfDue(w.feeds[i])
		}
	}
	if !d.many {
		return
	}
	var withoutWebhooks []item.Repo
	for _, w := range d.watchers {
		if !w.hidden && !w.getsWebhooks(d.periodBegan) {
			withoutWebhooks = append(withoutWebhooks, w.repo.Repo)
		}
	}
	d.poller.hinter.askAbout(withoutWebhooks)
}

// refresh brings the watchers up to date with the records.
func (d *dispatcher) refresh() error {
	cfg := &d.poller.cfg
	watched, err := cfg.Records.WatchedRepos(cfg.Policy())
	if err != nil {
		return err
	}
	unreadable, err := records.Read(cfg.Records, cfg.Records.AllUnreadable)
	if err != nil {
		return err
	}
	losses := map[int64]records.Unreadable{}
	for _, lost := range unreadable {
		losses[lost.ID] = lost
		if lost.Hidden {
			d.poller.failures.forget(lost.ID) // health reports the repository as a whole
		}
	}
	for _, w := range d.watchers {
		w.hidden = true // unless it is still watched
	}
	for _, repo := range watched {
		if w := d.byRepo[repo.ID]; w != nil {
			w.repo = repo
			w.followAccess(losses[repo.ID])
		}
	}
	d.many = d.poller.areMany(len(watched))
	return nil
}

func (d *dispatcher) queueIfDue(f *watchedFeed) {
	now := d.periodBegan
	if f.mayPoll(now) && f.isDue(&d.poller.cfg, now) {
		d.queues[f.priority(d.many, now)].add(f)
	} else {
		f.leaveQueue()
	}
}

// follow moves forward the feeds that hints point at.
func (d *dispatcher) follow(hints []feedHint) {
	for _, hint := range hints {
		w := d.byRepo[hint.RepoID]
		f := w.feeds[slices.IndexFunc(w.feeds, func(f *watchedFeed) bool { return f.Name == hint.Feed })]
		priority := hint.priority(w.state, d.poller.cfg.FirstStart)
		if priority == github.PriorityNews {
			w.activeUntil = time.Now().Add(activeFor)
		}
		d.moveForward(f, priority)
	}
}

// moveForward makes a feed due, and queues it with at least the given priority.
func (d *dispatcher) moveForward(f *watchedFeed, priority github.Priority) {
	if priority > f.hinted {
		f.hinted = priority
		f.leaveQueue()
		d.queueIfDue(f)
	}
}

// startPolls fills a queue's free places.
func (d *dispatcher) startPolls(ctx context.Context, q *queue, polls *sync.WaitGroup) {
	for q.free > 0 {
		f := d.nextIn(q)
		if f == nil {
			return
		}
		w := f.watcher
		if f.isFirstPoll() && time.Since(w.repoReadAt) > repoIsFreshFor {
			f = w.repoFeed() // the other keeps its place
		}
		poll := endedPoll{feed: f, queue: q, hinted: f.hinted}
		f.leaveQueue()
		f.hinted = github.PrioritySweep
		f.lastPolled = d.periodBegan
		w.polling = true
		q.free--
		polls.Go(func() {
			poll.err = d.poller.pollFeed(ctx, w.store, f.Feed, q.priority)
			send(ctx, d.ended, poll)
		})
	}
}

// nextIn returns the first feed in a queue that can be polled now, or nil.
func (d *dispatcher) nextIn(q *queue) *watchedFeed {
	lacksRoom := map[string]bool{} // by owner, since an App has a rate limit for each
	for _, f := range q.waiting {
		repo := f.watcher.repo.Repo
		if f.watcher.polling || lacksRoom[github.OwnerOf(repo)] {
			continue
		}
		if !d.many || d.poller.cfg.GitHub.HasRoom(repo, q.priority) {
			return f
		}
		lacksRoom[github.OwnerOf(repo)] = true
	}
	return nil
}

// finish takes in the result of a poll. A feed that has failed is due again in the next period.
func (d *dispatcher) finish(poll endedPoll) {
	f, w := poll.feed, poll.feed.watcher
	wasFirst := f.isFirstPoll()
	poll.queue.free++
	w.polling = false
	w.state = w.store.state
	f.pausedUntil = pauseEnd(f.Feed, poll.err, d.periodBegan)
	if poll.err == nil {
		f.succeeded = true
		if f.IsRepo() {
			w.repoReadAt = time.Now()
		}
		// A first poll reads only what is open, and the news may be in a closed thread.
		if wasFirst && poll.hinted == github.PriorityNews {
			d.moveForward(f, github.PriorityNews)
		}
		return
	}
	f.lastPolled = time.Time{}
	f.hinted = max(f.hinted, poll.hinted)
	for _, other := range w.feeds {
		needsRepo := f.IsRepo() && other.isFirstPoll()
		if needsRepo || !other.mayPoll(d.periodBegan) {
			other.leaveQueue()
		}
	}
}
