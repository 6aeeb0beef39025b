package flow_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// When the charge fails, the flow releases the stock that it had reserved.
func Example() {
	dir := must(os.MkdirTemp("", "shop"))
	defer os.RemoveAll(dir)
	db := must(store.Open(filepath.Join(dir, "shop.db")))
	defer db.Close()
	engine := flow.New(db, flow.Config{Logger: slog.New(slog.DiscardHandler)})

	checkout := must(flow.Define(engine, flow.Spec[string]{Name: "checkout"},
		func(ctx context.Context, item string) (string, error) {
			if err := flow.Do(ctx, "hold stock", say("holding", item)); err != nil {
				return "", err
			}
			receipt, err := flow.Step(ctx, "charge", func(context.Context) (string, error) {
				return "", flow.NoRetry(errors.New("card declined"))
			})
			if err != nil {
				return "", errors.Join(err, flow.Do(ctx, "release stock", say("releasing", item)))
			}
			return receipt, nil
		}))

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- engine.Run(ctx) }()
	defer func() {
		cancel()
		if err := <-done; err != nil {
			log.Print(err)
		}
	}()

	_, err := must(checkout.Start(ctx, "a kettle")).Wait(ctx)
	if failed, ok := errors.AsType[*flow.StepError](err); ok {
		fmt.Println(failed.Step, "failed with", failed.Name)
	}
	// Output:
	// holding a kettle
	// releasing a kettle
	// charge failed with NonRetriableError
}

// A rate-limited API says when to try again.
func ExampleRetryAt() {
	ctx, engine, stop := runningEngine()
	defer stop()

	fetch := must(flow.Define(engine, flow.Spec[string]{Name: "fetch"},
		func(ctx context.Context, url string) (string, error) {
			return flow.Step(ctx, "get", func(ctx context.Context) (string, error) {
				if flow.Try(ctx) == 1 {
					retryAfter := 10 * time.Millisecond
					return "", flow.RetryAt(errors.New("429 Too Many Requests"), time.Now().Add(retryAfter))
				}
				return "the page at " + url, nil
			})
		}))

	run := must(fetch.Start(ctx, "/prices"))
	fmt.Println(must(run.Wait(ctx)))
	for _, try := range must(engine.Inspect(run.ID)).Steps[0].FailedTries {
		fmt.Println("after", try.Name+":", try.Message)
	}
	// Output:
	// the page at /prices
	// after RetryAfterError: 429 Too Many Requests
}

// When an import fails, a second flow tells the team.
func ExampleSpec_onFailure() {
	ctx, engine, stop := runningEngine()
	defer stop()
	chat := make(chan string, 1)

	importer := must(flow.Define(engine, flow.Spec[string]{
		Name: "import",
		OnFailure: func(ctx context.Context, end flow.End) error {
			return flow.Do(ctx, "tell the team", func(context.Context) error {
				chat <- fmt.Sprintf("the import of %s failed: %s", end.Input, end.Error.Message)
				return nil
			})
		},
	}, func(ctx context.Context, _ string) (int, error) {
		return flow.Step(ctx, "parse", func(context.Context) (int, error) {
			return 0, errors.New("line 7 has no price")
		}, flow.Tries(1))
	}))

	must(importer.Start(ctx, "prices.csv"))
	fmt.Println(<-chat)
	// Output:
	// the import of "prices.csv" failed: line 7 has no price
}

// An export runs out of time.
func ExampleSpec_finishTimeout() {
	ctx, engine, stop := runningEngine()
	defer stop()

	export := must(flow.Define(engine, flow.Spec[string]{
		Name:          "export",
		FinishTimeout: 50 * time.Millisecond,
		OnStop: func(ctx context.Context, file string, stop flow.Stop) error {
			return flow.Do(ctx, "clean up", say("deleting", file, "after", stop.Reason.Name))
		},
	}, func(ctx context.Context, file string) (string, error) {
		flow.Sleep(ctx, "wait for the warehouse", time.Hour)
		return file, nil
	}))

	_, err := must(export.Start(ctx, "orders.csv")).Wait(ctx)
	fmt.Println("stopped:", errors.Is(err, flow.ErrStopped))
	// Output:
	// deleting orders.csv after FunctionTimeout
	// stopped: true
}

// An order is cancelled halfway through shipping.
func ExampleSpec_stopOn() {
	ctx, engine, stop := runningEngine()
	defer stop()
	cancelled := flow.NewEvent[struct{}]("order.cancelled")
	halfway := make(chan struct{})

	ship := must(flow.Define(engine, flow.Spec[string]{
		Name:   "ship",
		Key:    func(order string) string { return order },
		StopOn: []flow.AnyEvent{cancelled},
		OnStop: func(ctx context.Context, order string, stop flow.Stop) error {
			sent, _ := flow.Progress[int](ctx)
			return flow.Do(ctx, "recall", say(order, "stopped at", stop.Step+": recalling", sent, "parcels"))
		},
	}, func(ctx context.Context, _ string) (int, error) {
		return flow.Step(ctx, "send parcels", func(ctx context.Context) (int, error) {
			sent, _ := flow.Progress[int](ctx) // a retry continues from here
			for sent < 4 && ctx.Err() == nil {
				sent++
				if err := flow.SaveProgress(ctx, sent); err != nil {
					return 0, err
				}
				if sent == 2 { // the courier is slow
					close(halfway)
					<-ctx.Done()
				}
			}
			return sent, ctx.Err()
		})
	}))

	run := must(ship.Start(ctx, "order-17"))
	<-halfway
	if err := cancelled.Emit(ctx, engine, "order-17", struct{}{}); err != nil {
		log.Panic(err)
	}
	_, err := run.Wait(ctx)
	fmt.Println("stopped:", errors.Is(err, flow.ErrStopped))
	// Output:
	// order-17 stopped at send parcels: recalling 2 parcels
	// stopped: true
}

// A refund waits up to a week for approval.
func ExampleEvent_Wait() {
	ctx, engine, stop := runningEngine()
	defer stop()
	approved := flow.NewEvent[string]("refund.approved")

	refund := must(flow.Define(engine, flow.Spec[string]{Name: "refund"},
		func(ctx context.Context, order string) (string, error) {
			by, ok := approved.Wait(ctx, "approval", order, 7*24*time.Hour)
			if !ok {
				return "nobody approved it", nil
			}
			return "approved by " + by, nil
		}))

	run := must(refund.Start(ctx, "order-17"))
	if err := approved.Emit(ctx, engine, "order-17", "accounts"); err != nil {
		log.Panic(err)
	}
	fmt.Println(must(run.Wait(ctx)))
	// Output:
	// approved by accounts
}

// runningEngine returns an engine that runs on a temporary store until stop is called.
func runningEngine() (ctx context.Context, engine *flow.Engine, stop func()) {
	dir := must(os.MkdirTemp("", "example"))
	db := must(store.Open(filepath.Join(dir, "example.db")))
	engine = flow.New(db, flow.Config{Logger: slog.New(slog.DiscardHandler)})
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- engine.Run(ctx) }()
	return ctx, engine, func() {
		cancel()
		if err := errors.Join(<-done, db.Close(), os.RemoveAll(dir)); err != nil {
			log.Panic(err)
		}
	}
}

// say returns a step that prints.
func say(words ...any) func(context.Context) error {
	return func(context.Context) error {
		_, err := fmt.Println(words...)
		return err
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}
