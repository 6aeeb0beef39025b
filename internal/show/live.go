package show

import (
	"context"
	"errors"
	"maps"
	"runtime/debug"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

const (
	// patience is how long a chat's other items wait for one that is slow.
	patience = 2500 * time.Millisecond
	// While Telegram is down a chat is tried at least this often, and each item
	// at least that often. An item's pause is the longer, so that one which always
	// fails lets the others by.
	longestChatPause = 2 * time.Second
	longestItemPause = 30 * time.Second
)

// A job is one go of the live path at one item.
type job struct {
	lane    records.Lane
	id      item.ID
	started time.Time
	err     error
}

// A pause holds something back, for longer after each failure in a row.
type pause struct {
	until    time.Time
	failures int
}

func (p pause) extend(first, longest time.Duration) pause {
	return pause{time.Now().Add(min(first<<min(p.failures, 10), longest)), p.failures + 1}
}

// A line is the live path's memory of what must wait. It is bounded by the pace
// of the tries, not by the number of items.
type line struct {
	working map[item.ID]job
	lanes   map[records.Lane]time.Time // rate limits
	chats   map[int64]pause
	items   map[item.ID]pause
}

// Run shows lagging items, the best rank first and one at a time in each chat,
// until ctx ends.
func (s *Reconciler) Run(ctx context.Context) {
	calls, cancel := outlast(ctx, lastCalls)
	defer cancel()
	l := line{map[item.ID]job{}, map[records.Lane]time.Time{}, map[int64]pause{}, map[item.ID]pause{}}
	finished := make(chan job)
	for ctx.Err() == nil {
		_ = s.recordAgain() // what still fails is kept for the next turn
		now := time.Now()
		if s.startNext(calls, &l, now, finished) {
			continue
		}
		select {
		case j := <-finished:
			l.finish(j)
		case <-s.Records.PendingAdded():
		case <-time.After(time.Until(l.nextChange(now))):
		case <-ctx.Done():
		}
	}
	for range l.working {
		<-finished
	}
	if err := s.recordAgain(); err != nil {
		s.Log.Error("A message in the chat was never recorded, and will be sent again", "error", err)
	}
}

// startNext starts on the first item that need not wait, if there is one.
func (s *Reconciler) startNext(ctx context.Context, l *line, now time.Time, finished chan<- job) bool {
	var unlock func()
	lane, id, err := s.Records.NextPending(func(lane records.Lane) bool { return l.isOpen(lane, now) }, func(id item.ID) bool {
		if _, working := l.working[id]; !working && !l.items[id].until.After(now) {
			unlock, _ = s.locks.try(string(id))
		}
		return unlock != nil
	})
	if err != nil {
		s.Log.Error("The cards that are waiting could not be read", "error", err)
	}
	if id == "" {
		return false
	}
	j := job{lane: lane, id: id, started: now}
	l.working[id] = j
	go func() {
		j.err = s.attempt(ctx, id)
		unlock()
		finished <- j
	}()
	return true
}

func (l *line) isOpen(lane records.Lane, now time.Time) bool {
	for _, j := range l.working {
		if j.lane.Chat == lane.Chat && j.started.Add(patience).After(now) {
			return false
		}
	}
	for rank := range lane.Priority + 1 { // what waits for the limit is not overtaken
		if l.lanes[records.Lane{Priority: rank, Chat: lane.Chat}].After(now) {
			return false
		}
	}
	return !l.chats[lane.Chat].until.After(now)
}

func (l *line) finish(j job) {
	delete(l.working, j.id)
	if limit, ok := errors.AsType[*telegram.LimitError](j.err); ok {
		l.lanes[j.lane] = limit.Until
	} else if j.err != nil {
		l.chats[j.lane.Chat] = l.chats[j.lane.Chat].extend(50*time.Millisecond, longestChatPause)
		l.items[j.id] = l.items[j.id].extend(500*time.Millisecond, longestItemPause)
	} else {
		delete(l.chats, j.lane.Chat)
		delete(l.items, j.id)
	}
}

// nextChange returns the first time after now at which a wait ends.
func (l *line) nextChange(now time.Time) time.Time {
	maps.DeleteFunc(l.items, func(_ item.ID, p pause) bool { return now.Sub(p.until) > 10*longestItemPause })
	next := now.Add(time.Minute)
	consider := func(t time.Time) {
		if t.After(now) && t.Before(next) {
			next = t
		}
	}
	for _, j := range l.working {
		consider(j.started.Add(patience))
	}
	for _, until := range l.lanes {
		consider(until)
	}
	for _, p := range l.chats {
		consider(p.until)
	}
	for _, p := range l.items {
		consider(p.until)
	}
	return next
}

// attempt does the next thing that an item lags by. It returns an error only if
// the live path should try again: what Telegram refuses for good is left to the
// schedule, where it shows in health.
func (s *Reconciler) attempt(ctx context.Context, id item.ID) error {
	err := s.catchUp(ctx, id)
	if err == nil || mustWait(err) || ctx.Err() != nil {
		return err
	}
	park := isLasting(err)
	if rec, _ := s.Records.Load(id); !park && rec.Pending != nil && rec.Pending.Failed {
		return err // an outage is logged and noted once, not at every try
	}
	s.Log.Warn("A card could not be shown", "item", id, "error", err)
	if noted := s.noteFailure(id, err, park); noted != nil || !park {
		return errors.Join(err, noted)
	}
	return nil
}

var errPanic = errors.New("pager panicked")

func (s *Reconciler) catchUp(ctx context.Context, id item.ID) (err error) {
	defer func() {
		if recover() != nil { // its value may quote the item
			s.Log.Error("Showing a card panicked", "item", id, "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	return s.with(id, func(sh *render) error {
		switch lag := sh.rec.Pending; {
		case lag == nil || lag.LeftToSchedule:
			return nil
		case lag.Priority == records.PriorityCleanup:
			return sh.tidy(ctx)
		}
		if folded, err := sh.foldStorm(); folded || err != nil {
			return err
		}
		return sh.card(ctx)
	})
}

func (s *Reconciler) noteFailure(id item.ID, failure error, park bool) error {
	return s.Records.Update(func(tx *store.Tx) error {
		return s.Records.Modify(tx, id, records.NoRender, func(rec *records.Record) {
			if rec.Pending != nil {
				rec.Pending.Failed, rec.Pending.LeftToSchedule = true, park
				rec.Pending.Error, rec.Pending.Withheld = failure.Error(), errors.Is(failure, ErrPublic)
			}
		})
	})
}

// isLasting reports whether the same try would fail again, whatever the other
// items do.
func isLasting(err error) bool {
	return isRefusal(err) || errors.Is(err, ErrPublic) || errors.Is(err, errPanic) || errors.Is(err, records.ErrDamaged)
}
