package flow

import (
	"context"
	"encoding/json"
	"strconv"
)

// Patched guards a change to a flow that may have runs waiting. It returns false
// for a run that had passed this point before the change, and true otherwise:
//
//	if flow.Patched(ctx, "reserve first") {
//		// the added steps
//	}
//
// The answer is saved as the step "patch <name>", and every later call with that name
// in the run gets the same answer. Calls inside OnStop are answered separately.
//
// A run has passed the point if it has saved a step that this pass has not reached
// yet, or if the process crashed in such a step during the previous pass.
//
// Outside a flow's function or OnStop, Patched panics.
func Patched(ctx context.Context, name string) bool {
	panicOnError(checkName("a patch", name))
	p, err := passForStep(ctx, "patch "+name)
	panicOnError(err)

	var s *stepRecord
	err = p.call(func() exitFunc {
		s = p.decidePatch(p.stepPrefix() + "patch " + name)
		return nil
	})
	panicOnError(err)
	patched, err := decodeStepValue[bool](ctx, s)
	panicOnError(err)
	return patched
}

// decidePatch returns the finished step that holds the answer of Patched.
func (p *pass) decidePatch(name string) *stepRecord {
	s := p.history.reachFirst(name)
	if !s.finished() {
		// Nothing is saved when a step's first try begins, so a pending crash is the
		// only sign that the run had reached a later step.
		passed := p.crashPending || p.history.hasUnreached(p.stepPrefix())
		p.history.finish(s, json.RawMessage(strconv.FormatBool(!passed)))
	}
	return s
}
