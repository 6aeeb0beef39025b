package schedule

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// ErrNotNow is what an item returns, or wraps, when it has to wait for a later run. The
// reason may be a rate limit, or that it has too few calls left to continue. This does
// not count as a failure, so joining it with a real error would hide that error.
var ErrNotNow = errors.New("waiting for a later run")

// ItemTimeout is how long an item may take, whatever the cron line.
const ItemTimeout = 45 * time.Second

const (
	// lookupTimeout limits a step's Due and Next.
	lookupTimeout = 10 * time.Second
	// maxTurnTime is how long a step may keep the next step waiting.
	maxTurnTime = 10 * time.Second
	// maxRunTime is how long a run keeps starting new rounds, unless the cron line's
	// period is shorter. There is a limit because only a new run sees new work.
	maxRunTime = 5 * time.Minute
)

// A run does the items that were due when it started. It goes in rounds, and in each
// round every step that still has items gets one turn.
type run struct {
	tracker *tracker
	budget  budget
	tried   atomic.Int32
	failed  atomic.Int32
}

// A queue holds the items of one step that a run has yet to try.
type queue struct {
	step Step
	ids  []string
}

// runOnce makes one run, and saves the state. started is the time by the wall clock.
func (s *Schedule) runOnce(ctx context.Context, started time.Time) {
	r := &run{tracker: s.tracker, budget: budget{calls: s.calls}}
	monotonicStart := time.Now()
	deadline := monotonicStart.Add(min(s.cron.Period(), maxRunTime))

	queues := make([]*queue, len(s.steps))
	for i, step := range s.steps {
		queues[i] = r.newQueue(ctx, step, started)
	}
	for ctx.Err() == nil && r.budget.left() >= ItemCalls {
		pending := nonEmptyQueues(queues, s.tracker.firstStep())
		if len(pending) == 0 {
			break
		}
		skipped := r.runRound(ctx, pending)
		s.tracker.setFirstStep(skipped)
		if !time.Now().Before(deadline) {
			break
		}
	}
	if ctx.Err() == nil {
		s.tracker.recordRun(Outcome{
			Started: started,
			Took:    time.Since(monotonicStart),
			Tried:   int(r.tried.Load()),
			Left:    countItems(queues),
			Failed:  int(r.failed.Load()),
			Calls:   s.calls - r.budget.left(),
		}, s.cron.Period())
	}
	s.tracker.persist()
}

func countItems(queues []*queue) int {
	n := 0
	for _, q := range queues {
		n += len(q.ids)
	}
	return n
}

// newQueue returns a step's due items, in the order in which to try them.
func (r *run) newQueue(ctx context.Context, step Step, now time.Time) *queue {
	due, err := isolate(ctx, lookupTimeout, func(context.Context) ([]string, error) {
		return step.Due(now)
	})
	if err != nil {
		r.recordFailure(ctx, step.Name, "", err)
		return &queue{step: step}
	}
	return &queue{step: step, ids: r.tracker.orderItems(step.Name, due)}
}

// nonEmptyQueues returns the queues that have items. It starts at the step named first, if
// there is one, and wraps around.
func nonEmptyQueues(queues []*queue, first string) []*queue {
	i := max(0, slices.IndexFunc(queues, func(q *queue) bool { return q.step.Name == first }))
	return slices.DeleteFunc(slices.Concat(queues[i:], queues[:i]), func(q *queue) bool {
		return len(q.ids) == 0
	})
}

// runRound gives each queue a turn, and waits for all turns to end. If the calls run out
// before some step's turn, it returns that step's name. Otherwise it returns "".
func (r *run) runRound(ctx context.Context, pending []*queue) (skipped string) {
	var turns sync.WaitGroup
	defer turns.Wait()
	share := r.budget.left() / len(pending)
	for _, q := range pending {
		if ctx.Err() != nil {
			return q.step.Name
		}
		if !r.budget.reserve() {
			return q.step.Name
		}
		done := make(chan struct{})
		turns.Go(func() {
			defer close(done)
			r.runTurn(ctx, q, share)
		})
		select {
		case <-done:
		case <-time.After(maxTurnTime): // the slow turn continues beside the next one
		}
	}
	return ""
}

// runTurn tries the queue's first item, for which the caller has reserved calls. It then
// tries as many more as fit in the share of calls and in maxTurnTime.
func (r *run) runTurn(ctx context.Context, q *queue, share int) {
	start := time.Now()
	for {
		share -= r.tryItem(ctx, q.step, q.ids[0])
		q.ids = q.ids[1:]
		turnOver := share < ItemCalls || time.Since(start) >= maxTurnTime
		if len(q.ids) == 0 || turnOver || ctx.Err() != nil {
			return
		}
		if !r.budget.reserve() {
			return
		}
	}
}

// tryItem does one item, and returns how many calls it made. The rest of the item's
// reserved calls go back to the budget.
func (r *run) tryItem(ctx context.Context, step Step, id string) (calls int) {
	r.tried.Add(1)
	r.tracker.recordTry(step.Name, id)
	var counter callCounter
	_, err := isolate(ctx, ItemTimeout, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, step.Do(withCounter(ctx, &counter), id)
	})
	calls = counter.close()
	r.budget.refund(ItemCalls - calls)
	if err == nil {
		r.tracker.recordSuccess(step.Name, id)
	} else if !errors.Is(err, ErrNotNow) {
		r.recordFailure(ctx, step.Name, id, err)
	}
	return calls
}

func (r *run) recordFailure(ctx context.Context, step, id string, err error) {
	r.failed.Add(1)
	r.tracker.recordFailure(ctx, step, id, err)
}
