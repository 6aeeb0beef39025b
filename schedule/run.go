package schedule

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// ErrNotNow is what an item returns, or wraps, to say that it has to wait: for
// a rate limit, or because a follow-up does not fit in its calls. That is no
// failure, so do not join it with an error that is one.
var ErrNotNow = errors.New("waiting for a later run")

// ItemTimeout is how long an item may take, whatever the cron line.
const ItemTimeout = 45 * time.Second

const (
	// lookupTimeout bounds a step's Due and Next.
	lookupTimeout = 10 * time.Second
	// turnTime is how long a step may keep the next one waiting.
	turnTime = 10 * time.Second
	// runTime is how long a run goes on starting rounds, unless the cron
	// line's period is shorter. New work is not seen until the run ends.
	runTime = 5 * time.Minute
)

// A run is one pass over everything that was due when it started.
type run struct {
	ledger *ledger
	budget budget
	tried  atomic.Int32
	failed atomic.Int32
}

// A queue holds the items of one step that a run has yet to try.
type queue struct {
	step Step
	ids  []string
}

func (s *Schedule) runOnce(ctx context.Context, started time.Time) {
	r := &run{ledger: s.ledger, budget: budget{calls: s.calls}}
	began := time.Now()
	end := began.Add(min(s.cron.Period(), runTime))

	queues := make([]*queue, len(s.steps))
	for i, step := range s.steps {
		queues[i] = r.list(ctx, step, started)
	}
	for ctx.Err() == nil && r.budget.left() >= ItemCalls {
		busy := busyFrom(queues, s.ledger.firstStep())
		if len(busy) == 0 {
			break
		}
		s.ledger.setFirstStep(r.round(ctx, busy))
		if !time.Now().Before(end) {
			break
		}
	}
	if ctx.Err() == nil {
		s.ledger.finish(Outcome{
			Started: started, Took: time.Since(began), Calls: s.calls - r.budget.left(),
			Tried: int(r.tried.Load()), Left: untried(queues), Failed: int(r.failed.Load()),
		})
	}
	s.ledger.persist()
}

func untried(queues []*queue) (n int) {
	for _, q := range queues {
		n += len(q.ids)
	}
	return n
}

// list returns a step's due items in the order in which to try them.
func (r *run) list(ctx context.Context, step Step, now time.Time) *queue {
	due, err := isolate(ctx, lookupTimeout, func(context.Context) ([]string, error) {
		return step.Due(now)
	})
	if err != nil {
		r.fail(ctx, step.Name, "", err)
		return &queue{step: step}
	}
	return &queue{step: step, ids: r.ledger.order(step.Name, due)}
}

// busyFrom returns the queues that have items, starting at the named step and
// wrapping around.
func busyFrom(queues []*queue, first string) []*queue {
	i := max(0, slices.IndexFunc(queues, func(q *queue) bool { return q.step.Name == first }))
	return slices.DeleteFunc(slices.Concat(queues[i:], queues[:i]), func(q *queue) bool {
		return len(q.ids) == 0
	})
}

// round gives each queue a turn. It returns the first step for which too few
// calls were left to start any item, or "".
func (r *run) round(ctx context.Context, busy []*queue) (skipped string) {
	var turns sync.WaitGroup
	defer turns.Wait()
	share := r.budget.left() / len(busy)
	for _, q := range busy {
		if ctx.Err() != nil || !r.budget.reserve() {
			return q.step.Name
		}
		done := make(chan struct{})
		turns.Go(func() {
			defer close(done)
			r.turn(ctx, q, share)
		})
		select {
		case <-done:
		case <-time.After(turnTime):
		}
	}
	return ""
}

// turn tries the queue's first item, whose calls the caller has reserved, and
// then as many more as fit in the share of calls and in turnTime.
func (r *run) turn(ctx context.Context, q *queue, share int) {
	start := time.Now()
	for {
		share -= r.try(ctx, q.step, q.ids[0])
		q.ids = q.ids[1:]
		more := len(q.ids) > 0 && share >= ItemCalls && time.Since(start) < turnTime
		if !more || ctx.Err() != nil || !r.budget.reserve() {
			return
		}
	}
}

// try does one item, gives back the reserved calls that it did not make, and
// returns how many it made.
func (r *run) try(ctx context.Context, step Step, id string) (calls int) {
	r.tried.Add(1)
	r.ledger.noteTry(step.Name, id)
	var m meter
	_, err := isolate(ctx, ItemTimeout, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, step.Do(withMeter(ctx, &m), id)
	})
	calls = m.close()
	r.budget.refund(ItemCalls - calls)
	if err != nil && !errors.Is(err, ErrNotNow) {
		r.fail(ctx, step.Name, id, err)
	}
	return calls
}

func (r *run) fail(ctx context.Context, step, id string, err error) {
	r.failed.Add(1)
	r.ledger.fail(ctx, step, id, err)
}

// A budget holds the calls that a run has neither made nor promised to an item
// under way.
type budget struct {
	mu    sync.Mutex
	calls int
}

// reserve sets one item's calls aside, and reports whether there were enough.
func (b *budget) reserve() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.calls < ItemCalls {
		return false
	}
	b.calls -= ItemCalls
	return true
}

func (b *budget) refund(calls int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls += calls
}

func (b *budget) left() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.calls
}
