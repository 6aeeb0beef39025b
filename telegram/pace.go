package telegram

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Priority says how much of a chat's window a write may fill, so that there is
// room left for what matters more.
type Priority int

// The priorities, lowest first. Each may make at least one write a minute.
const (
	PriorityLow    Priority = iota - 1 // may fill 50% of the window: what makes no sound
	PriorityNormal                     // 70%
	PriorityHigh                       // 85%: the edits that presses cause
	PriorityUrgent                     // all of it
)

// share returns how many of a window's places p may fill.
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
// A write holds its place in the window from before it starts until a minute
// after it ends. It reaches the server somewhere in between, so however the
// network delays it, the server never counts more than the window allows.
type pacer struct {
	custom  int           // Config.Rate, or 0
	gap     time.Duration // between writes to one chat
	overall *rate.Limiter

	mu    sync.Mutex
	lanes map[int64]*lane
}

// lane is one chat's recent writes.
type lane struct {
	ended  []time.Time // oldest first
	active int         // admitted and not yet ended
	next   time.Time   // the next free turn
	held   time.Time   // the end of the last retry_after
}

func newPacer(perMinute int) *pacer {
	p := &pacer{gap: chatGap, overall: rate.NewLimiter(rate.Every(overallGap), 1), lanes: map[int64]*lane{}}
	if perMinute > 0 {
		p.custom, p.gap, p.overall = perMinute, 0, rate.NewLimiter(rate.Inf, 1)
	}
	return p
}

// room returns how many places of chat's window pr may fill, or 0 if the chat has no window.
func (p *pacer) room(chat int64, pr Priority) int {
	switch {
	case p.custom > 0:
		return pr.share(p.custom)
	case chat < 0:
		return pr.share(groupWindow)
	}
	return 0
}

// do runs write when its turn comes, or returns a [*LimitError].
func (p *pacer) do(ctx context.Context, chat int64, pr Priority, write func() error) error {
	l, turn, err := p.admit(chat, pr)
	if err != nil {
		return err
	}
	made := false
	defer func() { p.release(l, made, err) }() // also if a transport panics
	if err := p.await(ctx, l, turn); err != nil {
		return err
	}
	made = true
	err = write()
	return err
}

// admit takes a place in the chat's window and a turn.
func (p *pacer) admit(chat int64, pr Priority) (l *lane, turn time.Time, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l = p.lanes[chat]; l == nil {
		l = &lane{}
		p.lanes[chat] = l
	}
	now := time.Now()
	until := later(l.held, l.opening(now, p.room(chat, pr)))
	if until = later(until, l.next.Add(-maxTurnWait)); until.After(now) {
		return nil, time.Time{}, &LimitError{Until: until}
	}
	turn = later(now, l.next)
	l.next = turn.Add(p.gap)
	l.active++
	return l, turn, nil
}

// await waits for an admitted write's turn.
func (p *pacer) await(ctx context.Context, l *lane, turn time.Time) error {
	if err := sleep(ctx, time.Until(turn)); err != nil {
		return err
	}
	if err := sleep(ctx, p.overall.Reserve().Delay()); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.held.After(time.Now()) { // a write ahead of this one got a 429
		return &LimitError{Until: l.held}
	}
	return nil
}

// release ends an admitted write. One that was never made leaves the window at once.
func (p *pacer) release(l *lane, made bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.active--
	if !made {
		return
	}
	now := time.Now()
	l.ended = append(l.ended, now)
	l.next = later(l.next, now.Add(p.gap))
	if limit, ok := errors.AsType[*LimitError](err); ok {
		l.held = later(l.held, limit.Until)
	}
}

// opening returns when fewer than room places will be taken.
func (l *lane) opening(now time.Time, room int) time.Time {
	for len(l.ended) > 0 && now.Sub(l.ended[0]) >= windowSpan {
		l.ended = l.ended[1:]
	}
	switch excess := len(l.ended) + l.active - room; {
	case room == 0 || excess < 0:
		return now
	case excess < len(l.ended):
		return l.ended[excess].Add(windowSpan)
	}
	return now.Add(windowSpan)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sleep waits for d, or returns the cause of ctx's end.
func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return context.Cause(ctx)
}
