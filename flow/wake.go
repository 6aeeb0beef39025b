package flow

import (
	"errors"
	"math"
	"slices"

	"github.com/pager/pager/records/store"
)

// Waking a run only queues it. Its next pass looks in the store for what it was waiting for,
// and waits again if that is not there. So waking a run too often does no harm.

// A waitTarget is an event or another run that a run waits for. It is stored.
type waitTarget struct {
	Event string `json:",omitempty"` // the event's name, or "" for a run
	Key   string // the event's key, or the run's id
}

func (t waitTarget) isRun() bool { return t.Event == "" }

// topic returns the prefix of the target's rows in flow.waits, and in flow.events.
func (t waitTarget) topic() string { return lengthPrefixed(t.Event) + lengthPrefixed(t.Key) }

// A watch is a target together with what a pass has seen of it.
type watch struct {
	target waitTarget
	seen   int64 // events up to this sequence number do not count
}

// unseen returns the span of flow.events that the pass has not seen.
func (w watch) unseen() store.Span {
	span := store.Prefix(w.target.topic())
	span.From += store.IntKey(w.seen + 1)
	return span
}

// exitWaiting puts the run to sleep until one of the targets happens, or until a time if that
// is not 0. If one has happened since the pass looked, it queues the run instead.
func (p *pass) exitWaiting(until timestamp, watches ...watch) exitFunc {
	return func(tx *store.Tx, r runRecord) (err error) {
		targets := make([]waitTarget, len(watches))
		for i, w := range watches {
			happened, err := p.engine.beginWatch(tx, w)
			if err != nil {
				return err
			}
			if happened {
				return p.engine.requeue(tx, r)
			}
			targets[i] = w.target
		}
		r.Targets = targets
		if r.WaitSequence, err = p.engine.nextSequence(tx); err != nil {
			return err
		}
		return p.exitSleeping(until)(tx, r)
	}
}

// beginWatch reports whether a target has happened. If it is a run that has not ended, it
// marks that run as awaited.
func (e *Engine) beginWatch(tx *store.Tx, w watch) (happened bool, err error) {
	if !w.target.isRun() {
		for _, err := range events.Range(tx, w.unseen()) {
			if !isDamaged(err) {
				return true, err
			}
		}
		return false, nil
	}
	other, err := readRun(tx, w.target.Key)
	if isGone(err) {
		return true, nil
	}
	if err != nil || other.State.Ended() || other.Awaited {
		return other.State.Ended(), err
	}
	other.Awaited = true
	return false, e.saveRun(tx, &other)
}

// waitKeys returns the keys of the run's rows in flow.waits. A nil run has none.
func (r *runRecord) waitKeys() []string {
	if r == nil {
		return nil
	}
	var keys []string
	for _, target := range r.Targets {
		keys = append(keys, target.topic()+store.IntKey(r.WaitSequence)+r.id)
	}
	return keys
}

// saveWaits brings the rows in flow.waits in line with a run that is about to be saved.
func saveWaits(tx *store.Tx, r *runRecord) error {
	if r.stored != nil && r.stored.WaitSequence == r.WaitSequence {
		return nil
	}
	for _, key := range r.stored.waitKeys() {
		if err := waits.Delete(tx, key); err != nil {
			return err
		}
	}
	for _, key := range r.waitKeys() {
		if err := waits.Put(tx, key, struct{}{}); err != nil {
			return err
		}
	}
	return nil
}

// allWaits makes wakeWaiters wake every run that waits for its topic.
const allWaits = math.MaxInt64

// wakeWaiters wakes the runs that wait for a topic and whose waits began with a sequence
// number up to last. It wakes at most maxRowsPerTx, and leaves the rest to the timer loop.
func (e *Engine) wakeWaiters(tx *store.Tx, topic string, last int64) error {
	woken, err := e.forEachRun(tx, runsByTopic, store.Prefix(topic), maxRowsPerTx, func(r runRecord) error {
		return e.requeue(tx, r)
	})
	if err != nil {
		return err
	}
	waiting := store.Span{From: topic, To: topic + store.IntKey(last) + "\xff"}
	for row, err := range waits.Range(tx, waiting) {
		if err != nil && !isDamaged(err) {
			return err
		}
		if woken == maxRowsPerTx {
			break
		}
		woken++
		if err := e.wakeWaiter(tx, topic, row.Key); err != nil {
			return err
		}
	}
	if woken < maxRowsPerTx {
		return nil
	}
	return e.wakeRestLater(tx, topic, waiting)
}

func (e *Engine) wakeWaiter(tx *store.Tx, topic, key string) error {
	id := key[min(len(topic)+len(store.IntKey(0)), len(key)):]
	r, err := e.loadRun(tx, id)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if !slices.Contains(r.waitKeys(), key) { // left behind by a damaged run
		return waits.Delete(tx, key)
	}
	return e.requeue(tx, r)
}

// wakeRestLater leaves a span of flow.waits to the timer loop. It notes the last wait in the
// span, so that runs which wait again meanwhile are not woken for ever.
func (e *Engine) wakeRestLater(tx *store.Tx, topic string, waiting store.Span) error {
	waiting.Reverse = true
	newest, _, err := firstRow(tx, waits, waiting)
	if err != nil {
		return err
	}
	var last int64
	if newest.Key != "" {
		last = store.KeyInt(newest.Key[len(topic):])
	}
	if err := e.skipSequenceTo(tx, last); err != nil {
		return err
	}
	e.timerLoop.wakeBy(tx, now())
	return wakeups.Put(tx, topic, last)
}

// continueWaking wakes more of the runs that wakeRestLater left.
func (e *Engine) continueWaking(tx *store.Tx) error {
	row, found, err := firstRow(tx, wakeups, store.Span{})
	if err != nil || !found {
		return err
	}
	if err := wakeups.Delete(tx, row.Key); err != nil {
		return err
	}
	return e.wakeWaiters(tx, row.Key, row.Value)
}
