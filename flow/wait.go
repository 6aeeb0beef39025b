package flow

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/records/store"
)

// Sleep pauses the run for d, counted from when it first came here. The run
// leaves memory meanwhile, by runtime.Goexit. Outside a flow, Sleep panics.
func Sleep(ctx context.Context, name string, d time.Duration) {
	SleepUntil(ctx, name, time.Now().Add(d))
}

// SleepUntil is Sleep up to a time. The time given on the first pass holds.
func SleepUntil(ctx context.Context, name string, t time.Time) {
	_, err := reach(ctx, name, nil, func(p *pass, s *entry, _ retries) exit {
		p.died = false
		if s.Until == 0 {
			s.Until = instantOf(t)
			p.journal.touch(s)
		}
		if s.Until > now() {
			return p.sleep(s.Until)
		}
		p.journal.finish(s, nil)
		return nil
	})
	mustBeRight(err)
}

// Wait pauses the run, as Sleep does, until the event is emitted about key. It
// returns the data, or false once timeout has passed.
//
// An event emitted since the run was started counts, for as long as events are
// kept. Each wait of a run gets the next such event, so none is seen twice.
func (ev Event[T]) Wait(ctx context.Context, name, key string, timeout time.Duration) (data T, ok bool) {
	mustBeRight(errors.Join(checkName("an event", ev.name), checkKey(key)))
	shape := ev.shape()
	s, err := reach(ctx, name, nil, func(p *pass, s *entry, _ retries) exit {
		p.engine.noteShape(shape)
		return p.awaitEvent(s, &await{Event: ev.name, Key: key, Step: s.position}, timeout)
	})
	mustBeRight(err)
	if s.Value == nil {
		return data, false
	}
	data, err = decodeSaved[T](ctx, s)
	mustBeRight(err)
	return data, true
}

// An await is what a sleeping run waits for besides the clock: an event about a
// key or, with no event, the end of the run whose id is the key.
type await struct {
	Event string `json:",omitempty"`
	Key   string
	Step  int // the position of the entry that gets the answer
}

func (a *await) topic() string { return part(a.Event) + part(a.Key) }

// An answer finishes the entry of a wait or an invoke.
type answer func(*entry)

func (ev storedEvent) answer(s *entry) { s.Value, s.Heard = ev.Data, ev.Sequence }

func (a *await) timeOut(s *entry) {
	if a.Event == "" {
		s.Failure = &Failure{Name: NameInvokeTimeout, Message: "run " + a.Key + " did not end in time"}
	}
}

// awaitEvent looks for the event in the write that parks the run, so that none
// can slip in between.
func (p *pass) awaitEvent(s *entry, a *await, timeout time.Duration) exit {
	p.died = false
	until, after := now().add(max(timeout, 0)), max(sequenceOf(p.id), p.journal.heard(a.topic()))
	return func(tx *store.Tx, r record) error {
		if err := p.park(tx, &r, *s, a, until); err != nil {
			return err
		}
		since := store.Prefix(a.topic())
		since.From += store.IntKey(after + 1)
		for row, err := range events.Range(tx, since) {
			if err == nil {
				return p.engine.settle(tx, r, row.Value.answer)
			} else if !damaged(err) {
				return err
			}
			p.engine.log.Error("a wait passes over a damaged event", "flow", r.Flow, "run", r.id, "error", err)
		}
		return nil
	}
}

// park saves a run and its entry as waiting.
func (p *pass) park(tx *store.Tx, r *record, s entry, a *await, until instant) error {
	s.Await, s.Until = a, until
	r.State, r.Await, r.Wake = Sleeping, a, until
	if err := steps.Put(tx, stepKey(r.id, s.position), s); err != nil {
		return err
	}
	return p.engine.save(tx, r)
}

// deliver answers the runs that wait for something, unless their time is up.
func (e *Engine) deliver(tx *store.Tx, what *await, with answer) error {
	_, err := e.visit(tx, awaiting, store.Prefix(what.topic()), -1, func(r record) error {
		if r.Wake < now() {
			return nil
		}
		return e.settle(tx, r, with)
	})
	return err
}

// settle ends a run's wait. The answer is copied into the run's own entry, so it
// does not matter how long the run then queues.
func (e *Engine) settle(tx *store.Tx, r record, with answer) error {
	key := stepKey(r.id, r.Await.Step)
	s, err := steps.Get(tx, key)
	if damaged(err) || errors.Is(err, store.ErrNotFound) {
		return e.fail(tx, r, err)
	} else if err != nil {
		return err
	}
	with(&s)
	s.Ended, s.Until = now(), 0
	if err := steps.Put(tx, key, s); err != nil {
		return err
	}
	return e.requeue(tx, r)
}
