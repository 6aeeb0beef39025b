package flow

import (
	"github.com/pager/pager/records/store"
)

// A crash does not tell which of the working runs caused it. Each of them loses a try, but
// a step keeps its last one unless the crash can be blamed on its run. That is so if the
// run was the only one working, or if it was isolated.
//
// A run that is caught in suspectAfter crashes in a row becomes a suspect. Suspects are
// isolated: they work one at a time, each until one of its tries has returned.
const suspectAfter = 2

func (r *runRecord) isSuspect() bool { return r.CrashStreak >= suspectAfter }

// requeueCrashed queues the runs that were working when the previous process crashed.
func (e *Engine) requeueCrashed(tx *store.Tx) error {
	prefixes, err := listStatusPrefixes(tx, runsByStatus, "")
	if err != nil {
		return err
	}
	var crashed []string
	for _, prefix := range prefixes {
		if status := statusOf(prefix); status != Working && status != Stopping {
			continue
		}
		_, err := e.forEachRun(tx, runsByStatus, store.Prefix(prefix), noLimit, func(r runRecord) error {
			if r.State == Working {
				crashed = append(crashed, r.id)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, id := range crashed {
		r, err := e.loadRun(tx, id)
		if err != nil {
			return err
		}
		r.noteCrash(len(crashed) == 1)
		if err := e.advance(tx, r, stageSlot); err != nil {
			return err
		}
	}
	return nil
}

// noteCrash notes that the process crashed while the run was saved as Working.
func (r *runRecord) noteCrash(alone bool) {
	wasIdle := r.PassLeaving || r.isSuspect() && !r.Isolated
	if !wasIdle {
		r.Crashes++
		r.CrashStreak++
		r.CrashForgiven = false
		r.CrashShared = !alone && !r.Isolated
	}
	if r.CrashShared {
		r.Crashes = min(r.Crashes, 1) // it does not count against the code between steps
	}
	r.Isolated = false
}

// isolate waits until no other suspect is working, and reports whether the pass may continue.
func (p *pass) isolate() bool {
	select {
	case p.group.isolation <- struct{}{}:
		p.isolated = true
	case <-p.ctx.Done():
		return false
	case <-p.group.ctx.Done():
		return false
	}
	err := p.engine.retryStore(p.ctx, func() error {
		return p.update(func(tx *store.Tx) error {
			r := p.latest
			r.Isolated = true
			return p.engine.saveRun(tx, &r)
		})
	})
	return err == nil
}

// endIsolation lets the next suspect work.
func (p *pass) endIsolation() {
	if p.isolated {
		p.isolated = false
		<-p.group.isolation
	}
}

// dismissCrash is called by the steps that a crash cannot leave half done: a sleep, a wait,
// an invoke or a Transact.
func (p *pass) dismissCrash() {
	p.crashPending = false
	p.survived = true
}

// forgetCrashes removes from r the crashes that the pass has dealt with, and reports whether
// there were any.
func (p *pass) forgetCrashes(r *runRecord) (changed bool) {
	if r.Crashes > 0 && !p.crashPending {
		r.Crashes = 0
		r.CrashShared = false
		changed = true
	}
	if r.CrashStreak > 0 && p.survived {
		r.CrashStreak = 0
		r.Isolated = false
		changed = true
	}
	return changed
}

// recordCrash counts the previous pass's crash as a failed try of s, which is the first
// unfinished step. Nothing is saved when a try begins. But all earlier steps are saved
// by then, so if the crash came during a try, it was a try of this step.
func (p *pass) recordCrash(s *stepRecord, retry retryConfig) {
	p.crashPending = false
	info := errorInfoOf(errCrashed)
	if p.initial.CrashForgiven {
		s.FailedTries = appendFailedTry(s.FailedTries, info)
		s.forgiveTries()
		p.history.markChanged(s)
		return
	}
	if s.countedTries() == 0 || p.initial.CrashShared {
		info.retryAt = now() // the step probably did not cause the crash, so retry at once
	}
	// A step with only one try is not repeated, because that is why it has only one.
	wasLastTry := s.countedTries() > 0 && s.countedTries()+1 >= retry.limit()
	if p.initial.CrashShared && wasLastTry {
		s.ForgivenTries++
	}
	p.recordFailedTry(s, info, retry)
}
