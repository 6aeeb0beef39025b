package crashtest

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pager/pager/flow"
)

// orderStory takes one order through steps, a retry, a sleep, an event, two invokes and a stop.
var orderStory = story{
	define:  defineOrder,
	drive:   driveOrder,
	working: 2,
	// Two runs of the listener show that each of the two end events was emitted once.
	runs: []string{
		`child failed  []`,
		`child succeeded "pack approved" [work]`,
		`listener succeeded 0 [tell]`,
		`listener succeeded 0 [tell]`,
		`note succeeded "sent" [work]`,
		`order stopped  [reserve charge start note emit ping cool-off approval pack insure ship onStop.recall]`,
	},
}

func driveOrder(s *scenario) {
	var run *flow.Run[string]
	s.untilAccepted(func() (err error) {
		run, err = s.order.Start(s.t.Context(), "k")
		return err
	})
	s.advance(2 * time.Minute)
	s.untilAccepted(func() error { return ping.Emit(s.t.Context(), s.process.engine, "k", "approved") })
	s.advance(time.Minute)
	s.untilAccepted(func() error { return s.process.engine.Stop(run.ID) })
	s.advance(time.Minute)
}

func defineOrder(s *scenario) {
	engine := s.process.engine
	work := func(ctx context.Context, in string) (string, error) {
		if in == "insure" {
			return "", flow.NoRetry(errDeclined)
		}
		return in, s.step(ctx, "", "work", succeed)
	}
	child, err := flow.Define(engine, flow.Spec[string]{Name: "child"}, work)
	s.noError(err)
	note, err := flow.Define(engine, flow.Spec[string]{Name: "note"}, work)
	s.noError(err)

	onEnd := []flow.Trigger[flow.End]{flow.On(flow.RunFailed()), flow.On(flow.RunStopped())}
	listener := flow.Spec[flow.End]{Name: "listener", On: onEnd}
	_, err = flow.Define(engine, listener, func(ctx context.Context, _ flow.End) (int, error) {
		return 0, s.step(ctx, "", "tell", succeed)
	})
	s.noError(err)

	onStop := func(ctx context.Context, _ string, stop flow.Stop) error {
		if stop.Step != "ship" {
			s.t.Errorf("stopped at step %q, want ship", stop.Step)
		}
		return s.step(ctx, "onStop.", "recall", succeed)
	}
	spec := flow.Spec[string]{Name: "order", OnStop: onStop}
	s.order, err = flow.Define(engine, spec, func(ctx context.Context, key string) (string, error) {
		s.noError(s.step(ctx, "", "reserve", succeed))
		s.noError(s.step(ctx, "", "charge", func(context.Context) error {
			if time.Since(s.startTime) < 5*time.Second {
				return errDeclined
			}
			return nil
		}))
		_, err := note.Start(ctx, "sent")
		s.noError(err)
		s.noError(ping.Emit(ctx, engine, "other", ""))
		flow.Sleep(ctx, "cool-off", time.Minute)
		answer, _ := ping.Wait(ctx, "approval", key, day)
		_, err = child.Invoke(ctx, "pack", "pack "+answer, day)
		s.noError(err)
		_, err = child.Invoke(ctx, "insure", "insure", day)
		if err == nil || !strings.Contains(err.Error(), errDeclined.Error()) {
			s.t.Errorf("insure returned %v, want %v", err, errDeclined)
		}
		return key, s.step(ctx, "", "ship", func(ctx context.Context) error {
			err := flow.SaveProgress(ctx, 1)
			<-ctx.Done()
			return errors.Join(err, ctx.Err())
		})
	})
	s.noError(err)
}
