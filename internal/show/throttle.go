package show

import (
	"errors"
	"maps"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

const (
	// slowRender is how long a chat's other items wait for a render that is running.
	slowRender = 2500 * time.Millisecond

	// After a failure, both the chat and the item pause. The item pauses for longer, so
	// that one which always fails lets the chat's other items go first.
	firstChatPause   = 50 * time.Millisecond
	longestChatPause = 2 * time.Second
	firstItemPause   = 500 * time.Millisecond
	longestItemPause = 30 * time.Second

	// forgetPauseAfter is how long an item's count of failures outlives its last pause.
	forgetPauseAfter = 10 * longestItemPause
)

// A throttle tells [Reconciler.Run] what has to wait, and until when. Only Run's own
// goroutine uses it. Its size depends on how fast attempts are made, and not on how many
// items are pending.
type throttle struct {
	running      map[item.ID]attempt
	limitedUntil map[records.Lane]time.Time // when each lane's rate limit ends
	chatPauses   map[int64]pause
	itemPauses   map[item.ID]pause
}

func newThrottle() *throttle {
	return &throttle{
		running:      map[item.ID]attempt{},
		limitedUntil: map[records.Lane]time.Time{},
		chatPauses:   map[int64]pause{},
		itemPauses:   map[item.ID]pause{},
	}
}

// A pause follows a failure, and is longer after each failure in a row.
type pause struct {
	until    time.Time
	failures int
}

// afterFailure returns the pause that follows one more failure.
func (p pause) afterFailure(first, longest time.Duration) pause {
	failures := p.failures + 1
	return pause{until: time.Now().Add(backoff.Delay(first, longest, failures)), failures: failures}
}

// allowsLane reports whether an item of a chat and a priority may be rendered now.
func (t *throttle) allowsLane(lane records.Lane, now time.Time) bool {
	for _, a := range t.running {
		if a.lane.Chat == lane.Chat && now.Sub(a.started) < slowRender {
			return false
		}
	}
	// A lane may not overtake a better one that is waiting for the rate limit.
	for priority := range lane.Priority + 1 {
		if t.limitedUntil[records.Lane{Priority: priority, Chat: lane.Chat}].After(now) {
			return false
		}
	}
	return !t.chatPauses[lane.Chat].until.After(now)
}

// allowsItem reports whether an item is neither being rendered nor paused.
func (t *throttle) allowsItem(id item.ID, now time.Time) bool {
	_, running := t.running[id]
	return !running && !t.itemPauses[id].until.After(now)
}

func (t *throttle) start(a attempt) { t.running[a.id] = a }

// finish starts the waits that the result of an attempt calls for. A success ends them.
func (t *throttle) finish(a attempt) {
	delete(t.running, a.id)
	chat := a.lane.Chat
	limit, limited := errors.AsType[*telegram.LimitError](a.err)
	switch {
	case limited:
		t.limitedUntil[a.lane] = limit.Until
	case a.err != nil:
		t.chatPauses[chat] = t.chatPauses[chat].afterFailure(firstChatPause, longestChatPause)
		t.itemPauses[a.id] = t.itemPauses[a.id].afterFailure(firstItemPause, longestItemPause)
	default:
		delete(t.chatPauses, chat)
		delete(t.itemPauses, a.id)
	}
}

// nextChange returns when the next wait ends, or a minute from now if that is sooner.
// It also forgets the pauses that ended long ago.
func (t *throttle) nextChange(now time.Time) time.Time {
	maps.DeleteFunc(t.itemPauses, func(_ item.ID, p pause) bool { return now.Sub(p.until) > forgetPauseAfter })
	next := now.Add(time.Minute)
	consider := func(end time.Time) {
		if end.After(now) && end.Before(next) {
			next = end
		}
	}
	for _, a := range t.running {
		consider(a.started.Add(slowRender))
	}
	for _, until := range t.limitedUntil {
		consider(until)
	}
	for _, p := range t.chatPauses {
		consider(p.until)
	}
	for _, p := range t.itemPauses {
		consider(p.until)
	}
	return next
}
