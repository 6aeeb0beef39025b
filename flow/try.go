package flow

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"
	"time"
)

// A try is one call of a step's function.
type try struct {
	run string
	// writes is how often it has made each start and emit. Only writes touch it.
	writes map[[sha256.Size]byte]int64

	mu   sync.Mutex
	step entry // a copy; only Progress changes
	over bool
}

// step makes the next try of a step, if that is due.
func (p *pass) step(ctx context.Context, s *entry, r retries, fn func(context.Context) (json.RawMessage, error)) exit {
	if p.died {
		if p.chargeDeath(s, r); s.Ended != 0 {
			return nil
		}
	}
	if s.Until > now() {
		return p.sleep(s.Until)
	}
	if !p.flush() || !p.awaitWritable() {
		return p.engine.requeue
	}
	res, cut := p.try(ctx, s, r, fn)
	switch {
	case cut:
		s.Cut = true
		p.journal.touch(s)
		return p.engine.requeue
	case res.fault != nil:
		return p.failStep(s, res.fault, r)
	}
	p.journal.finish(s, res.value)
	return nil
}

// chargeDeath notes the try that the last pass died in. No write marks the start of
// a try, but all before it was durable, so it was that of the first unfinished step.
func (p *pass) chargeDeath(s *entry, r retries) {
	p.died = false
	f := faultOf(errDied)
	if p.run.Pardoned {
		s.note(f)
		s.forgive()
		p.journal.touch(s)
		return
	}
	if s.counted() == 0 {
		f.next = now() // most likely it was not the cause
	}
	p.failStep(s, f, r)
}

// failStep counts a failed try. It returns the wait for the next, or nil if the
// step has now failed for good.
func (p *pass) failStep(s *entry, f *fault, r retries) exit {
	p.logTry(s.Name, f)
	next, ok := s.fail(f, r)
	if !ok {
		s.Failure = &f.Failure
		p.journal.finish(s, nil)
		return nil
	}
	s.Until = next
	p.journal.touch(s)
	return p.sleep(next)
}

// try calls fn once. It reports whether a stop or a shutdown cut the try short.
func (p *pass) try(ctx context.Context, s *entry, r retries, fn func(context.Context) (json.RawMessage, error)) (res result, cut bool) {
	t := &try{run: p.id, step: *s}
	p.atWork.Store(&t.step.Name)
	defer p.atWork.Store(nil)
	defer func() { s.Progress = t.end() }()

	// The flow may have given ctx a deadline of its own, so the try has a timer too.
	deadline := time.Now().Add(r.timeout)
	ctx, cancel := context.WithDeadline(context.WithValue(ctx, scopeKey{}, scope{p, t}), deadline)
	defer cancel()
	p.timer.Reset(r.timeout)
	done := launch(func() (json.RawMessage, error) { return fn(ctx) })
	for {
		select {
		case res = <-done:
			if time.Now().Before(deadline) {
				return res, res.fault != nil && p.ctx.Err() != nil
			}
		case <-p.timer.C:
			<-ctx.Done() // so that the step sees the deadline, and not the cancel that follows
		case <-p.ctx.Done():
			cancel()
			res, came := within(p.engine.config.Grace, done)
			return res, !came || res.fault != nil
		case c := <-p.calls:
			c.reply <- misuse("step %q is still at work: call steps one at a time, and inside a step use the context that it got", s.Name)
			continue
		}
		return result{fault: faultOf(timedOut("the try", r.timeout))}, false
	}
}

// end refuses further progress, and returns the last.
func (t *try) end() json.RawMessage {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.over = true
	return t.step.Progress
}
