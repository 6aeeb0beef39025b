package flow

import (
	"context"

	"github.com/pager/pager/records/store"
)

// A crash does not tell which of the working runs caused it. It is blamed on a run only if that
// run was the only one working, or the only suspect. Any other crash costs a step its first try,
// but never a later one.
//
// A run that is caught in suspectAfter crashes in a row becomes a suspect, until one of its tries
// returns. Only maxSuspects of them work at once. Those that are caught again work one at a time.
const (
	suspectAfter = 2
	maxSuspects  = 32
)

func (r *runRecord) isSuspect() bool { return r.CrashStreak >= suspectAfter }

// isolationWeight returns how much of passGroup.isolation a suspect takes.
func (r *runRecord) isolationWeight() int64 {
	if r.CrashStreak > suspectAfter {
		return maxSuspects
	}
	return 1
}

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
		onlySuspect := r.isSuspect() && r.isolationWeight() == maxSuspects
		r.CrashShared = !alone && !onlySuspect
		r.CrashForgiven = false
		r.Crashes++
		r.CrashStreak++
	}
	if r.CrashShared {
		r.Crashes = min(r.Crashes, 1) // it does not count against the code between steps
	}
	r.Isolated = false
}

// isolate waits for a suspect's turn to work, and reports whether the pass may continue.
func (p *pass) isolate() bool {
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	defer context.AfterFunc(p.group.ctx, cancel)()
	if p.group.isolation.Acquire(ctx, p.initial.isolationWeight()) != nil {
		return false
	}
	p.isolated = true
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
		p.group.isolation.Release(p.initial.isolationWeight())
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
	if p.initial.CrashShared && s.countedTries() > 0 {
		s.ForgivenTries++
	}
	p.recordFailedTry(s, info, retry)
}
