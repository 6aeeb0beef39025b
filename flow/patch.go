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
// The answer is saved as the step "patch <name>", and holds for every later call
// with that name in the run. OnStop has answers of its own.
//
// A run has passed the point if it has saved a step that this pass has not come to,
// or if its last pass died in a step that this pass has not come to.
//
// Outside a flow's function or OnStop, Patched panics.
func Patched(ctx context.Context, name string) bool {
	mustBeRight(checkName("a patch", name))
	p, name, err := locate(ctx, "patch "+name)
	mustBeRight(err)
	var s *entry
	mustBeRight(p.ask(func() exit {
		s = p.decidePatch(name)
		return nil
	}))
	patched, err := decodeSaved[bool](ctx, s)
	mustBeRight(err)
	return patched
}

// decidePatch returns the finished entry that holds the answer of Patched.
func (p *pass) decidePatch(name string) *entry {
	s := p.journal.meetFirst(name)
	if s.Ended == 0 {
		// A step's first try leaves no entry, so a death is the only sign of it.
		passed := p.died || p.journal.hasUnmet(p.run.Stopping)
		p.journal.finish(s, json.RawMessage(strconv.FormatBool(!passed)))
	}
	return s
}
