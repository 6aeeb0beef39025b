package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A resourceUsage is what a running pager holds. The heap and the file are in bytes.
type resourceUsage struct{ goroutines, heap, file int64 }

// resourceUsage measures pager by stopping it: what is freed was pager's, and the rest is the
// stand-ins'.
func (r *rig) resourceUsage() resourceUsage {
	held := func() (goroutines, heap int64) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools are emptied by the second
		runtime.ReadMemStats(&stats)
		return int64(runtime.NumGoroutine()), int64(stats.HeapAlloc)
	}
	file, err := os.ReadFile(filepath.Join(r.dir, "pager.db"))
	r.must(err)
	written := int64(len(bytes.TrimRight(file, "\x00"))) // the file is made longer ahead of need
	goroutines, heap := held()
	r.stop()
	r.network.Handle(pagerHost, nil)
	r.waitIdle()
	goroutinesAfter, heapAfter := held()
	return resourceUsage{goroutines: goroutines - goroutinesAfter, heap: heap - heapAfter, file: written}
}

func TestUnderASteadyLoadGoroutinesHeapAndFileLevelOff(t *testing.T) {
	if testing.Short() {
		t.Skip("it simulates three months")
	}
	withPager(t, func(r *rig) {
		r.deliverUpdates()
		work := func(days int) resourceUsage {
			for range 4 * days {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
				r.press(r.card("A change", "opened it"), "Merge", "Confirm")
				r.waitIdle()
				issue.Comment("maintainer", "Thanks")
				issue.Close("maintainer") // one that stays open keeps its buttons, and so its record, for a year
				wantEqual(r, "merged", pull.State().Merged, true)
				r.advance(6 * time.Hour)
			}
			return r.resourceUsage()
		}
		first := work(32) // longer than a settled item is kept
		r.start()
		second := work(60)
		t.Logf("after 32 days: %+v; after a restart and 60 more: %+v", first, second)
		wantEqual(r, "goroutines", second.goroutines, first.goroutines)
		if second.heap > first.heap+128<<10 || second.file > first.file*5/4 {
			t.Errorf("from %+v to %+v", first, second)
		}
	}, append(webhookMode(), onFile, "PAGER_GITHUB_POLL=6h", "PAGER_GITHUB_FOLLOW=false")...)
}
