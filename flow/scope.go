package flow

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/pager/pager/records/store"
)

// A scope is where a context comes from: a pass, and inside a step also a try.
type scope struct {
	pass *pass
	try  *try
}

type scopeKey struct{}

func scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	return s
}

func lineageOf(ctx context.Context) []string {
	if p := scopeOf(ctx).pass; p != nil {
		return p.run.Lineage
	}
	return nil
}

// RunID returns the id of the run that ctx belongs to, or "" outside a flow.
func RunID(ctx context.Context) string {
	if p := scopeOf(ctx).pass; p != nil {
		return p.id
	}
	return ""
}

// Try returns the number of the step's try, from 1, or 0 outside a step. It
// counts tries that died with the process and those before a retry by hand, but
// not one that a shutdown cut short: see [Repeated].
func Try(ctx context.Context) int {
	if t := scopeOf(ctx).try; t != nil {
		return len(t.step.Tries) + 1
	}
	return 0
}

// Repeated reports whether the step's function may have been called before, so
// that its effect may already have happened. Unlike Try(ctx) > 1, it is also true
// after a try that a clean shutdown cut short.
func Repeated(ctx context.Context) bool {
	t := scopeOf(ctx).try
	return t != nil && (len(t.step.Tries) > 0 || t.step.Cut)
}

// IdempotencyKey returns 32 hex digits that are the same for all tries of one step
// of one run, and differ otherwise. Outside a step it panics, since any key that it
// could give would be wrong.
func IdempotencyKey(ctx context.Context) string {
	t := scopeOf(ctx).try
	if t == nil {
		panic(misuse("IdempotencyKey is outside a step: call it with the context that the step's function got"))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", t.run, t.step.Occurrence, t.step.Name))
	return hex.EncodeToString(sum[:16])
}

// SaveProgress durably notes how far a step has come, for its next try and for
// OnStop. It still works while a cancelled step winds down.
func SaveProgress[T any](ctx context.Context, progress T) error {
	s := scopeOf(ctx)
	if s.try == nil {
		return misuse("SaveProgress is outside a step: call it with the context that the step's function got")
	}
	data, err := encode("the progress", progress)
	if err != nil {
		return err
	}
	t := s.try
	return s.pass.engine.db.Update(func(tx *store.Tx) error {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.over {
			return errors.New("the try is over, so its progress is not saved")
		}
		t.step.Progress = data
		return steps.Put(tx, stepKey(t.run, t.step.position), t.step)
	})
}

// Progress returns what the step last saved, and false if it has saved nothing.
// In OnStop, outside its steps, it returns that of the step that was stopped.
func Progress[T any](ctx context.Context) (progress T, ok bool) {
	var data []byte
	switch s := scopeOf(ctx); {
	case s.try != nil:
		s.try.mu.Lock()
		data = s.try.step.Progress
		s.try.mu.Unlock()
	case s.pass != nil:
		data = s.pass.progress
	}
	if data == nil {
		return progress, false
	}
	progress, err := decode[T]("the saved progress", data)
	mustBeRight(err)
	return progress, true
}
