package flow_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// These benchmarks are for profiling the engine. The module in the bench directory
// compares it with other engines.

var (
	unlimited  = flow.Together{Max: flow.Unlimited}
	benchInput = strings.Repeat("x", 200)
)

func BenchmarkLoneRun(b *testing.B) {
	f := benchFlow(b, benchEngine(b), spec{Name: "three"}, threeSteps)
	for b.Loop() {
		runToEnd(b, f)
	}
}

func BenchmarkManyRuns(b *testing.B) {
	f := benchFlow(b, benchEngine(b), spec{Name: "three", Together: unlimited}, threeSteps)
	b.SetParallelism(256 / runtime.GOMAXPROCS(0))
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			runToEnd(b, f)
		}
	})
}

// BenchmarkMap fans out to n runs of one key, under limits that grow with n.
func BenchmarkMap(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		for _, s := range []spec{
			{Name: "unlimited", Together: unlimited},
			{Name: "PerKey", Key: firstLetter, Together: flow.Together{Max: flow.Unlimited, PerKey: n / 10}},
			{Name: "PerMinute", Together: unlimited, Pace: flow.Pace{PerMinute: n * 1000}},
		} {
			b.Run(fmt.Sprint(s.Name, "/", n), func(b *testing.B) {
				engine := benchEngine(b)
				child := benchFlow(b, engine, s, threeSteps)
				parent := benchFlow(b, engine, spec{Name: "parent"}, func(ctx context.Context, in string) error {
					_, err := flow.Map(ctx, "all", child, slices.Repeat([]string{in}, n))
					return err
				})
				for b.Loop() {
					runToEnd(b, parent)
				}
			})
		}
	}
}

func BenchmarkLargeResult(b *testing.B) {
	large := strings.Repeat("x", 1<<20)
	f := benchFlow(b, benchEngine(b), spec{Name: "large"}, func(ctx context.Context, _ string) error {
		_, err := flow.Step(ctx, "fetch", func(context.Context) (string, error) { return large, nil })
		return err
	})
	for b.Loop() {
		runToEnd(b, f)
	}
}

func threeSteps(ctx context.Context, in string) (err error) {
	for i := 0; i < 3 && err == nil; i++ {
		_, err = flow.Step(ctx, "measure", func(context.Context) (int, error) { return len(in), nil })
	}
	return err
}

// benchEngine returns an engine that runs until the benchmark ends.
func benchEngine(b *testing.B) *flow.Engine {
	db, err := store.Open(filepath.Join(b.TempDir(), "bench.db"))
	if err != nil {
		b.Fatal(err)
	}
	engine := flow.New(db, flow.Config{})
	stopped := make(chan error)
	go func() { stopped <- engine.Run(b.Context()) }()
	b.Cleanup(func() {
		if err := errors.Join(<-stopped, db.Close()); err != nil {
			b.Error(err)
		}
	})
	b.ReportAllocs()
	return engine
}

func benchFlow(b *testing.B, engine *flow.Engine, s spec, fn func(context.Context, string) error) *flow.Flow[string, int] {
	f, err := flow.Define(engine, s, func(ctx context.Context, in string) (int, error) { return len(in), fn(ctx, in) })
	if err != nil {
		b.Fatal(err)
	}
	return f
}

func runToEnd(b *testing.B, f *flow.Flow[string, int]) {
	run, err := f.Start(b.Context(), benchInput)
	if err == nil {
		_, err = run.Wait(b.Context())
	}
	if err != nil {
		b.Error(err)
	}
}
