package crashtest

import (
	"context"
	"strings"
	"time"

	"github.com/pager/pager/flow"
)

var cancelled = flow.NewEvent[string]("cancelled")

// serviceStory has ids, a schedule, a fan-out, a wait for the first of several, a stop that
// reaches a child, a failed OnStop that is retried, a resume, and a run's own successor.
var serviceStory = story{
	define:  defineService,
	drive:   driveService,
	working: 3,
	runs: []string{
		`nightly succeeded "00:04" [work]`,
		`order succeeded "a+b" [charge pack.start pack start part decision patch label await onStop.refund start order]`,
		`order succeeded "again" [work]`,
		`part succeeded "a" [work]`,
		`part succeeded "b" [work]`,
		`part succeeded "slow" [nap work]`,
	},
}

func driveService(s *scenario) {
	ctx := s.t.Context()
	var run *flow.Run[string]
	start := func() (err error) {
		run, err = s.order.Start(ctx, "first", flow.ID("17"))
		return err
	}
	approve := func() error { return s.process.engine.Emit(ctx, "ping", "k", "approved", flow.ID("1")) }
	for _, request := range []func() error{start, start, approve, approve} {
		s.untilAccepted(request)
	}
	s.advance(time.Minute)
	s.untilAccepted(func() error { return cancelled.Emit(ctx, s.process.engine, "", "k") })
	s.advance(time.Minute)
	s.untilAccepted(func() error { return s.process.engine.Retry(run.ID) })
	s.advance(time.Minute)
	s.untilAccepted(func() error { return s.process.engine.Resume(run.ID) })
	s.advance(3 * time.Minute)
	s.untilAccepted(start)
}

func defineService(s *scenario) {
	engine := s.process.engine
	nightly, err := flow.Define(engine, flow.Spec[string]{Name: "nightly"}, func(ctx context.Context, _ string) (string, error) {
		return flow.Tick(ctx).Format("15:04"), s.step(ctx, "", "work", succeed)
	})
	s.noError(err)
	s.noError(nightly.SetSchedules(flow.Schedule[string]{Cron: "4 0 * * *"}))

	part, err := flow.Define(engine, flow.Spec[string]{Name: "part"}, func(ctx context.Context, in string) (string, error) {
		if in == "slow" {
			flow.Sleep(ctx, "nap", 200*time.Second)
		}
		return in, s.step(ctx, "", "work", succeed)
	})
	s.noError(err)

	spec := flow.Spec[string]{
		Name:     "order",
		Key:      func(string) string { return "k" },
		Join:     true,
		Together: flow.Together{PerKey: 1},
		StopOn:   []flow.AnyEvent{cancelled.KeyedBy(func(key string) string { return key })},
		OnStop:   s.refund,
	}
	s.order, err = flow.Define(engine, spec, func(ctx context.Context, in string) (string, error) {
		if in == "again" {
			return in, s.step(ctx, "", "work", succeed)
		}
		s.noError(s.step(ctx, "", "charge", succeed))
		packed, err := flow.Map(ctx, "pack", part, []string{"a", "b"})
		s.noError(err)
		slow, err := part.Start(ctx, "slow", flow.StopWithParent())
		s.noError(err)
		if first, err := flow.First(ctx, "decision", day, slow.Case(nil), ping.Case("k", nil)); first != 1 {
			s.t.Errorf("the decision is %d, %v, want the approval", first, err)
		}
		if !flow.Patched(ctx, "label") {
			s.t.Error("a new run is not patched")
		}
		_, err = slow.Await(ctx)
		s.noError(err)
		_, err = s.order.Start(ctx, "again")
		return strings.Join(packed, "+"), err
	})
	s.noError(err)
}

// refund fails until it is retried by hand.
func (s *scenario) refund(ctx context.Context, _ string, _ flow.Stop) error {
	if _, charged := flow.Result[struct{}](ctx, "charge"); !charged {
		s.t.Error("OnStop does not see the charge")
	}
	return s.step(ctx, "onStop.", "refund", func(context.Context) error {
		if time.Since(s.startTime) < 2*time.Minute {
			return flow.NoRetry(errDeclined)
		}
		return nil
	})
}
