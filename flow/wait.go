package flow

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/records/store"
)

// Sleep pauses the run for d, counted from when the run first reached this call. It
// leaves the flow's function by runtime.Goexit, so that a sleeping run takes no memory.
// Outside a flow, Sleep panics.
func Sleep(ctx context.Context, name string, d time.Duration) {
	SleepUntil(ctx, name, time.Now().Add(d))
}

// SleepUntil is Sleep up to a time. Only the time given on the first pass counts.
func SleepUntil(ctx context.Context, name string, t time.Time) {
	_, err := runStep(ctx, name, nil, func(p *pass, s *stepRecord, _ retryConfig) exitFunc {
		p.crashPending = false
		if s.Until == 0 {
			s.Until = timestampOf(t)
			p.history.markChanged(s)
		}
		if s.Until > now() {
			return p.exitSleeping(s.Until)
		}
		p.history.finish(s, nil)
		return nil
	})
	panicOnError(err)
}

// Wait pauses the run, as Sleep does, until the event is emitted for key. It returns
// the event's data, or false once timeout has passed.
//
// Wait also finds an event that was emitted earlier, if that was after the run was
// started and within [Config.KeepEvents]. Each wait of a run gets the next such event,
// so the run never gets the same event twice.
func (ev Event[T]) Wait(ctx context.Context, name, key string, timeout time.Duration) (data T, ok bool) {
	panicOnError(errors.Join(checkName("an event", ev.name), checkKey(key)))
	s, err := runStep(ctx, name, nil, func(p *pass, s *stepRecord, _ retryConfig) exitFunc {
		p.crashPending = false
		p.engine.registerEventType(ev.eventType())
		return p.exitWaitingForEvent(s, &waitTarget{Event: ev.name, Key: key, Step: s.position}, timeout)
	})
	panicOnError(err)
	if s.Value == nil {
		return data, false
	}
	data, err = decodeStepValue[T](ctx, s)
	panicOnError(err)
	return data, true
}

// A waitTarget is the event or the other run that a sleeping run waits for. It is stored.
type waitTarget struct {
	Event string `json:",omitempty"` // the event's name, or "" for an invoked run
	Key   string // the event's key, or the id of the invoked run
	Step  int    // the position of the step that gets the result
}

// topic returns the target's sort key in runsByTopic. For an event it is also the
// prefix of its rows in flow.events.
func (t *waitTarget) topic() string { return lengthPrefixed(t.Event) + lengthPrefixed(t.Key) }

// setWaitResult copies an event into the step that waited for it.
func (ev eventRecord) setWaitResult(s *stepRecord) {
	s.Value = ev.Data
	s.EventSequence = ev.Sequence
}

// setTimedOut gives a step the result of a timeout. An invoke fails, while a wait for
// an event just has no value.
func (t *waitTarget) setTimedOut(s *stepRecord) {
	if t.Event == "" {
		s.Failure = &Failure{Name: NameInvokeTimeout, Message: "run " + t.Key + " did not end in time"}
	}
}

// exitWaitingForEvent puts the run to sleep, and wakes it at once if the event is
// already stored. Both happen in one transaction, so no event can come between them.
func (p *pass) exitWaitingForEvent(s *stepRecord, target *waitTarget, timeout time.Duration) exitFunc {
	until := now().add(max(timeout, 0))
	// Skip the events from before the run was started, and those that it has received.
	skipThrough := max(sequenceOf(p.runID), p.history.lastEventSequence(target.topic()))
	return func(tx *store.Tx, r runRecord) error {
		if err := p.engine.beginWait(tx, &r, *s, target, until); err != nil {
			return err
		}
		unseen := store.Prefix(target.topic())
		unseen.From += store.IntKey(skipThrough + 1)
		for row, err := range events.Range(tx, unseen) {
			if isDamaged(err) {
				p.engine.log.Error("a wait passes over a damaged event", "flow", r.Flow, "run", r.id, "error", err)
				continue
			}
			if err != nil {
				return err
			}
			return p.engine.finishWait(tx, r, row.Value.setWaitResult)
		}
		return nil
	}
}

// beginWait saves a run and its step as waiting for target, at most until a time.
func (e *Engine) beginWait(tx *store.Tx, r *runRecord, s stepRecord, target *waitTarget, until timestamp) error {
	s.WaitingFor = target
	s.Until = until
	if err := steps.Put(tx, stepKey(r.id, s.position), s); err != nil {
		return err
	}
	r.State = Sleeping
	r.WaitingFor = target
	r.WakeAt = until
	return e.saveRun(tx, r)
}

// wakeRunsWaitingFor calls finishWait for each run that waits for target.
func (e *Engine) wakeRunsWaitingFor(tx *store.Tx, target *waitTarget, setResult func(*stepRecord)) error {
	_, err := e.forEachRun(tx, runsByTopic, store.Prefix(target.topic()), noLimit, func(r runRecord) error {
		if r.WakeAt < now() {
			return nil // the wait has timed out, although its timer has not fired yet
		}
		return e.finishWait(tx, r, setResult)
	})
	return err
}

// finishWait finishes the step in which a run waits, and queues the run. The result is
// copied into the step, so it does not matter if the event or the invoked run expires
// while this run is queued.
func (e *Engine) finishWait(tx *store.Tx, r runRecord, setResult func(*stepRecord)) error {
	key := stepKey(r.id, r.WaitingFor.Step)
	s, err := steps.Get(tx, key)
	if isDamaged(err) || errors.Is(err, store.ErrNotFound) {
		return e.failRun(tx, r, err)
	}
	if err != nil {
		return err
	}
	setResult(&s)
	s.markFinished()
	if err := steps.Put(tx, key, s); err != nil {
		return err
	}
	return e.requeue(tx, r)
}
