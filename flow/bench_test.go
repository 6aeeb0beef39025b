package flow_test

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// These benchmarks are for profiling the engine. The module in the bench directory
// compares it with other engines.

func BenchmarkLoneRun(b *testing.B) {
	run := threeSteps(b)
	for b.Loop() {
		run()
	}
}

func BenchmarkManyRuns(b *testing.B) {
	run := threeSteps(b)
	b.SetParallelism(256 / runtime.GOMAXPROCS(0))
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			run()
		}
	})
}

// threeSteps returns a function that starts a run of three steps and waits for it.
func threeSteps(b *testing.B) func() {
	db, err := store.Open(filepath.Join(b.TempDir(), "bench.db"))
	if err != nil {
		b.Fatal(err)
	}
	engine := flow.New(db, flow.Config{})
	f, err := flow.Define(engine, spec{Name: "three", Together: flow.Together{Max: 1000}}, func(ctx context.Context, in string) (n int, err error) {
		for i := 0; i < 3 && err == nil; i++ {
			n, err = flow.Step(ctx, "measure", func(context.Context) (int, error) { return len(in), nil })
		}
		return n, err
	})
	if err != nil {
		b.Fatal(err)
	}
	stopped := make(chan error)
	go func() { stopped <- engine.Run(b.Context()) }()
	b.Cleanup(func() {
		if err := errors.Join(<-stopped, db.Close()); err != nil {
			b.Error(err)
		}
	})
	b.ReportAllocs()
	input := strings.Repeat("x", 200)
	return func() {
		run, err := f.Start(b.Context(), input)
		if err == nil {
			_, err = run.Wait(b.Context())
		}
		if err != nil {
			b.Error(err)
		}
	}
}
