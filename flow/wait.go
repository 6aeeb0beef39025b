package flow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pager/pager/records/store"
)

// Sleep pauses the run for d, counted from when the run first reached this call. It may
// leave the flow's function by runtime.Goexit, so that a sleeping run takes no memory.
// Outside a flow, Sleep panics.
func Sleep(ctx context.Context, name string, d time.Duration) {
	SleepUntil(ctx, name, time.Now().Add(d))
}

// SleepUntil is Sleep up to a time. Only the time given on the first pass counts.
func SleepUntil(ctx context.Context, name string, t time.Time) {
	_, err := runStep(ctx, name, nil, func(p *pass, s *stepRecord, _ retryConfig) exitFunc {
		p.dismissCrash()
		if s.Until == 0 {
			s.Until = timestampOf(t)
			p.history.markChanged(s)
		}
		if s.Until > now() {
			return p.sleep(s.Until)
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
// started. Each wait of a run gets the next such event, so the run never gets the same
// event twice. Wait logs and passes over an event whose data does not fit or fails a check.
func (ev Event[T]) Wait(ctx context.Context, name, key string, timeout time.Duration) (data T, ok bool) {
	i, err := First(ctx, name, timeout, ev.Case(key, &data))
	panicOnError(err)
	return data, i == 0
}

// A Case is one of the things that [First] waits for. [Event.Case] and [Run.Case] make one.
type Case struct {
	target waitTarget
	event  eventType
	err    error // why the case is wrong
	// deliver decodes the step's value into the caller's variable.
	deliver func(context.Context, *stepRecord) error
}

// Case is the event for a key, as [Event.Wait] would get it. If it comes first, its data is
// put in *data, unless data is nil.
func (ev Event[T]) Case(key string, data *T) Case {
	return Case{
		target:  waitTarget{Event: ev.name, Key: key},
		event:   ev.eventType(),
		err:     errors.Join(checkName("an event", ev.name), checkKey(key)),
		deliver: deliverTo(data),
	}
}

// Case is the end of the run. If it comes first, the run's result is put in *result, unless
// result is nil.
func (run *Run[Out]) Case(result *Out) Case {
	return Case{target: waitTarget{Key: run.ID}, deliver: deliverTo(result)}
}

func deliverTo[T any](variable *T) func(context.Context, *stepRecord) error {
	return func(ctx context.Context, s *stepRecord) (err error) {
		if variable != nil {
			*variable, err = decodeStepValue[T](ctx, s)
		}
		return err
	}
}

// First is a step that pauses the run until one of the cases happens. It returns the index
// of the earliest, or -1 once timeout has passed. If that case is a run that failed or was
// stopped, First also returns a *StepError. The other cases are left for later waits.
func First(ctx context.Context, name string, timeout time.Duration, cases ...Case) (int, error) {
	return first(ctx, name, now().add(max(timeout, 0)), cases)
}

// Await is a step that pauses the calling run until this run ends. It returns the run's
// result, or a *StepError if the run failed or was stopped. For a timeout, use [First].
func (run *Run[Out]) Await(ctx context.Context) (result Out, err error) {
	if scopeOf(ctx).pass == nil {
		return result, usageError("Await is outside a flow: use Wait")
	}
	_, err = first(ctx, "await "+run.ID, 0, []Case{run.Case(&result)})
	return result, err
}

// first is First up to a time, which is 0 for no timeout.
func first(ctx context.Context, name string, until timestamp, cases []Case) (int, error) {
	if err := checkCases(ctx, cases); err != nil {
		return -1, err
	}
	s, err := runStep(ctx, name, nil, func(p *pass, s *stepRecord, _ retryConfig) exitFunc {
		if s.WaitingFor == nil {
			s.WaitingFor = &cases[0].target
			s.Until = until
			p.history.markChanged(s)
		}
		return p.waitForFirst(s, cases)
	})
	if err != nil || s.timedOut() {
		return -1, err
	}
	i := 0
	if len(cases) > 1 {
		i = slices.IndexFunc(cases, func(c Case) bool { return c.target == *s.WaitingFor })
	}
	switch {
	case i < 0:
		return i, failRunOf(ctx, fmt.Errorf("step %q was ended by a case that it no longer has", s.Name))
	case s.Failure != nil:
		return i, s.stepError()
	}
	return i, cases[i].deliver(ctx, s)
}

func checkCases(ctx context.Context, cases []Case) error {
	if len(cases) == 0 {
		return usageError("First needs at least one case")
	}
	for _, c := range cases {
		switch {
		case c.err != nil:
			return c.err
		case c.deliver == nil:
			return usageError("a case is empty: get it from Event.Case or Run.Case")
		case c.target.isRun() && c.target.Key == RunID(ctx):
			return usageError("a run cannot wait for its own end")
		}
	}
	return nil
}

// An occurrence is an event, or the end of a run, as a wait finds it in the store.
type occurrence struct {
	target   waitTarget
	at       timestamp
	sequence int64 // of an event
	value    json.RawMessage
	failure  *Failure // of a run that did not succeed
}

func (o *occurrence) isBefore(other *occurrence) bool {
	if o.at != other.at {
		return o.at < other.at
	}
	return o.sequence < other.sequence
}

// waitForFirst finishes a step with the earliest case that has happened. If none has, it
// pauses the run or, once the step's time is over, finishes it as timed out.
func (p *pass) waitForFirst(s *stepRecord, cases []Case) exitFunc {
	p.dismissCrash()
	isOver := s.Until != 0 && s.Until <= now()
	watches := make([]watch, len(cases))
	var earliest *occurrence
	ok := p.view(func(tx *store.Tx) error {
		for i, c := range cases {
			watches[i] = watch{target: c.target}
			found, err := p.find(tx, c, &watches[i])
			if err != nil {
				return err
			}
			if found == nil || isOver && found.at > s.Until {
				continue
			}
			if earliest == nil || found.isBefore(earliest) {
				earliest = found
			}
		}
		return nil
	})
	switch {
	case !ok:
		return p.engine.requeue
	case earliest != nil:
		p.history.finishWait(s, earliest)
	case isOver:
		s.TimedOut = true
		p.history.finish(s, nil)
	default:
		return p.pause(p.exitWaiting(s.Until, watches...))
	}
	return nil
}

// find returns the first occurrence of a case that the run has not had, or nil. It notes in
// w the events that it has looked at.
func (p *pass) find(tx *store.Tx, c Case, w *watch) (*occurrence, error) {
	if c.target.isRun() {
		return findEnd(tx, c.target.Key)
	}
	p.engine.registerEventType(c.event)
	w.seen = max(sequenceOf(p.runID), p.history.lastEvent[c.target])
	for row, err := range events.Range(tx, w.unseen()) {
		if err != nil && !isDamaged(err) {
			return nil, err
		}
		w.seen = store.KeyInt(row.Key[len(c.target.topic()):])
		if err == nil {
			err = catchPanic(func() error { return c.event.check(row.Value.Data) })
		}
		if err == nil {
			return &occurrence{target: c.target, at: row.Value.emittedAt(), sequence: w.seen, value: row.Value.Data}, nil
		}
		p.engine.log.Error("a wait passes over a bad event", "flow", p.def.name, "run", p.runID, "error", err)
	}
	return nil, nil
}

// findEnd returns the end of a run, or nil if it has not ended. An id of "" stands for a
// start that was dropped.
func findEnd(tx *store.Tx, id string) (*occurrence, error) {
	end := &occurrence{target: waitTarget{Key: id}}
	r, err := readRun(tx, id)
	switch {
	case id == "":
		end.failure = failureOf(NoRetry(ErrDropped))
	case isGone(err):
		end.failure = failureOf(err)
	case err != nil || !r.State.Ended():
		return nil, err
	case r.State == Succeeded:
		end.value = r.Output
	case r.Failure != nil:
		end.failure = r.Failure
	default:
		end.failure = &Failure{Name: NameError, Message: "run " + id + " was stopped"}
	}
	end.at = r.Ended
	return end, nil
}
