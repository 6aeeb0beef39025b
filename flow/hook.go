package flow

import "context"

// A TryInfo tells [Config.AroundTry] which try it is called for.
type TryInfo struct {
	Flow string
	Run  string
	Key  string
	Step string
	Try  int // from 1
}

func (p *pass) tryInfo(s *stepRecord) TryInfo {
	return TryInfo{Flow: p.def.name, Run: p.runID, Key: p.initial.Key, Step: s.Name, Try: len(s.FailedTries) + 1}
}

// aroundTry calls fn through the program's hook, if it has one. The hook cannot change the
// error, and it sees a panic as one.
func (p *pass) aroundTry(ctx context.Context, info TryInfo, fn func(context.Context) error) error {
	hook := p.engine.config.AroundTry
	if hook == nil {
		return fn(ctx)
	}
	var err error
	called := false
	hookErr := catchPanic(func() error {
		hook(ctx, info, func(ctx context.Context) error {
			if !called {
				called = true
				err = catchPanic(func() error { return fn(ctx) })
			}
			return err
		})
		return nil
	})
	if hookErr != nil {
		p.engine.log.Error("AroundTry panicked", "flow", info.Flow, "run", info.Run, "step", info.Step, "error", hookErr)
	}
	if !called {
		return fn(ctx)
	}
	return err
}
