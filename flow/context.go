package flow

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/pager/pager/records/store"
)

// A scope is the value that this package puts in a context. In a flow's function only
// pass is set. In a step's function try is set too.
type scope struct {
	pass *pass
	try  *try
}

type scopeKey struct{}

// scopeOf returns the zero scope for a context from outside a flow.
func scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	return s
}

// An origin is the run that makes a start or an emit. It is zero outside a flow.
type origin struct {
	run     string
	lineage []string // see runRecord.Lineage
}

func (p *pass) origin() origin { return origin{run: p.runID, lineage: p.initial.Lineage} }

func originOf(ctx context.Context) origin {
	if p := scopeOf(ctx).pass; p != nil {
		return p.origin()
	}
	return origin{}
}

// RunID returns the id of the run that ctx belongs to, or "" outside a flow.
func RunID(ctx context.Context) string {
	if p := scopeOf(ctx).pass; p != nil {
		return p.runID
	}
	return ""
}

// Try returns the number of the step's current try, from 1, or 0 outside a step. The
// count includes tries during which the process crashed, and tries from before
// [Engine.Retry]. It leaves out a try that a shutdown cancelled: see [Repeated].
func Try(ctx context.Context) int {
	if t := scopeOf(ctx).try; t != nil {
		return len(t.step.FailedTries) + 1
	}
	return 0
}

// Repeated reports whether the step's function may have been called before, so
// that its effect may already have happened. Unlike Try(ctx) > 1, it is also true
// after a try that a clean shutdown cancelled.
func Repeated(ctx context.Context) bool {
	t := scopeOf(ctx).try
	if t == nil {
		return false
	}
	return len(t.step.FailedTries) > 0 || t.step.Interrupted
}

// IdempotencyKey returns 32 hex digits that identify one step of one run. All tries of
// that step get the same key. Outside a step it panics, because there is no key that
// would be safe to use.
func IdempotencyKey(ctx context.Context) string {
	t := scopeOf(ctx).try
	if t == nil {
		panic(usageError("IdempotencyKey is outside a step: call it with the context that the step's function got"))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", t.runID, t.step.Occurrence, t.step.Name))
	return hex.EncodeToString(sum[:16])
}

// SaveProgress durably saves how far a step has come. The step's next try and OnStop
// can read it with [Progress]. It still works after the step's context is cancelled,
// until the try has returned or been abandoned.
func SaveProgress[T any](ctx context.Context, progress T) error {
	s := scopeOf(ctx)
	if s.try == nil {
		return usageError("SaveProgress is outside a step: call it with the context that the step's function got")
	}
	data, err := encode("the progress", progress)
	if err != nil {
		return err
	}
	return s.pass.engine.db.UpdateLarge(len(data), func(tx *store.Tx) error { return s.try.saveProgress(tx, data) })
}

// Progress returns what the step last saved with [SaveProgress], or false if it has
// saved nothing. Called by OnStop outside a step, it returns the progress of the step
// that was stopped.
func Progress[T any](ctx context.Context) (progress T, ok bool) {
	var data []byte
	s := scopeOf(ctx)
	if s.try != nil {
		data = s.try.progress()
	} else if s.pass != nil {
		data = s.pass.stopProgress
	}
	if data == nil {
		return progress, false
	}
	progress, err := decode[T]("the saved progress", data)
	panicOnError(err)
	return progress, true
}

// Result gives OnStop the result of one of the flow's steps. It returns false if the step
// had not succeeded when the run stopped. Of several steps with that name, the last that
// succeeded counts. Outside OnStop, Result panics.
func Result[T any](ctx context.Context, step string) (result T, ok bool) {
	p := scopeOf(ctx).pass
	if p == nil || !p.initial.Stopping {
		panic(usageError("Result is outside OnStop: use the value that the step returned"))
	}
	data, ok := p.stopResults[step]
	if data != nil {
		var err error
		result, err = decode[T](fmt.Sprintf("the result of step %q", step), data)
		panicOnError(err)
	}
	return result, ok
}
