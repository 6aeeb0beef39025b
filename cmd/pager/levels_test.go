package main

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A level is what a running pager holds.
type level struct{ goroutines, heap, file int64 }

// level stops pager, to tell what it held from what the stand-ins do.
func (r *rig) level() level {
	held := func() (goroutines, heap int64) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools are emptied by the second
		runtime.ReadMemStats(&stats)
		return int64(runtime.NumGoroutine()), int64(stats.HeapAlloc)
	}
	file, err := os.Stat(storePath(r.pager.cfg))
	r.must(err)
	goroutines, heap := held()
	r.down()
	r.halt = nil
	r.network.Handle(pagerHost, nil)
	r.settle()
	goroutinesAfter, heapAfter := held()
	return level{goroutines - goroutinesAfter, heap - heapAfter, file.Size()}
}

func TestUnderASteadyLoadGoroutinesHeapAndFileLevelOff(t *testing.T) {
	if testing.Short() {
		t.Skip("it simulates four months")
	}
	play(t, func(r *rig) {
		work := func(days int) level {
			for range 8 * days {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
				r.press(r.card("A change", "opened it"), "Merge", "Confirm")
				r.settle()
				issue.Comment("maintainer", "Thanks")
				equal(r, "merged", pull.State().Merged, true)
				r.pass(3 * time.Hour)
			}
			return r.level()
		}
		first := work(40) // longer than a settled item is kept
		r.up()
		second := work(80)
		t.Logf("after 40 days: %+v; after a restart and 80 more: %+v", first, second)
		equal(r, "goroutines", second.goroutines, first.goroutines)
		if second.heap > first.heap+128<<10 || second.file > first.file*3/2 {
			t.Errorf("from %+v to %+v", first, second)
		}
	}, onFile, "PAGER_GITHUB_POLL=1h")
}
