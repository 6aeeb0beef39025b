package telegram

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/pager/pager/internal/backoff"
)

// Priority says how much of a chat's window of writes a minute a write may fill. That
// leaves free slots for what matters more.
type Priority int

// The priorities, lowest first. Each may make at least one write a minute.
const (
	PriorityLow    Priority = iota - 1 // may fill 50% of the window: what makes no sound
	PriorityNormal                     // 70%
	PriorityHigh                       // 85%: the edits that presses cause
	PriorityUrgent                     // all of it
)

// share returns how many of a window's slots p may fill.
func (p Priority) share(window int) int {
	percent := int64(100)
	switch p {
	case PriorityLow:
		percent = 50
	case PriorityNormal:
		percent = 70
	case PriorityHigh:
		percent = 85
	}
	return max(1, int(int64(window)*percent/100))
}

const (
	groupWindow = 20                                 // writes a minute
	windowSpan  = time.Minute + 500*time.Millisecond // slack for the server's clock
	chatGap     = time.Second
	overallGap  = 35 * time.Millisecond // just under 30 writes a second
	maxTurnWait = 5 * time.Second
)

// pacer keeps writes inside Telegram's limits.
//
// A write holds its slot in the window from before it starts until a minute
// after it ends. It reaches the server somewhere in between, so however the
// network delays it, the server never counts more than the window allows.
type pacer struct {
	customRate int           // Config.Rate, or 0
	gap        time.Duration // between writes to one chat
	overall    *rate.Limiter

	mu    sync.Mutex
	chats map[int64]*chatWrites
}

// chatWrites is one chat's recent writes. The pacer's mutex guards it.
type chatWrites struct {
	finished []time.Time // oldest first
	active   int         // reserved and not yet finished
	nextTurn time.Time   // when the next write may start
	retryAt  time.Time   // when Telegram's last retry_after ends
}

// newPacer returns a pacer for Telegram's own limits, or for customRate if that is positive.
func newPacer(customRate int) *pacer {
	if customRate > 0 {
		return &pacer{customRate: customRate, overall: rate.NewLimiter(rate.Inf, 1), chats: map[int64]*chatWrites{}}
	}
	return &pacer{gap: chatGap, overall: rate.NewLimiter(rate.Every(overallGap), 1), chats: map[int64]*chatWrites{}}
}

// slots returns how many slots of a chat's window a priority may fill, or 0 if the chat has no window.
func (p *pacer) slots(chat int64, priority Priority) int {
	switch {
	case p.customRate > 0:
		return priority.share(p.customRate)
	case chat < 0:
		return priority.share(groupWindow)
	}
	return 0
}

// do runs write when its turn comes, or returns a [*LimitError].
func (p *pacer) do(ctx context.Context, chat int64, priority Priority, write func() error) (err error) {
	writes, turn, err := p.reserve(chat, priority)
	if err != nil {
		return err
	}
	made := false
	defer func() { p.release(writes, made, err) }() // deferred, in case a transport panics
	if err := p.waitForTurn(ctx, writes, turn); err != nil {
		return err
	}
	made = true
	return write()
}

// reserve takes a slot in the chat's window, and returns when the write may start.
func (p *pacer) reserve(chat int64, priority Priority) (writes *chatWrites, turn time.Time, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	writes = p.chats[chat]
	if writes == nil {
		writes = &chatWrites{}
		p.chats[chat] = writes
	}
	now := time.Now()
	slotIsFree := writes.nextFreeSlot(now, p.slots(chat, priority))
	turnIsNear := writes.nextTurn.Add(-maxTurnWait)
	if until := latest(writes.retryAt, slotIsFree, turnIsNear); until.After(now) {
		return nil, time.Time{}, &LimitError{Until: until}
	}
	turn = latest(now, writes.nextTurn)
	writes.nextTurn = turn.Add(p.gap)
	writes.active++
	return writes, turn, nil
}

// waitForTurn waits for a reserved write's turn in its chat, and then among all chats.
func (p *pacer) waitForTurn(ctx context.Context, writes *chatWrites, turn time.Time) error {
	if err := backoff.Sleep(ctx, time.Until(turn)); err != nil {
		return context.Cause(ctx)
	}
	if err := backoff.Sleep(ctx, p.overall.Reserve().Delay()); err != nil {
		return context.Cause(ctx)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if writes.retryAt.After(time.Now()) { // a write ahead of this one got a 429
		return &LimitError{Until: writes.retryAt}
	}
	return nil
}

// release ends a reserved write. One that was never made frees its slot at once.
func (p *pacer) release(writes *chatWrites, made bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	writes.active--
	if !made {
		return
	}
	now := time.Now()
	writes.finished = append(writes.finished, now)
	writes.nextTurn = latest(writes.nextTurn, now.Add(p.gap))
	if limit, ok := errors.AsType[*LimitError](err); ok {
		writes.retryAt = latest(writes.retryAt, limit.Until)
	}
}

// nextFreeSlot returns when fewer than the given number of slots will be taken. Zero slots
// means no limit. It also forgets the writes that have left the window.
func (w *chatWrites) nextFreeSlot(now time.Time, slots int) time.Time {
	for len(w.finished) > 0 && now.Sub(w.finished[0]) >= windowSpan {
		w.finished = w.finished[1:]
	}
	excess := len(w.finished) + w.active - slots
	switch {
	case slots == 0 || excess < 0:
		return now
	case excess < len(w.finished):
		return w.finished[excess].Add(windowSpan)
	default: // writes that are still running fill the slots
		return now.Add(windowSpan)
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
