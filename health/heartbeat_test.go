package health_test

import (
	"log/slog"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/sandbox"
)

func TestAHeartbeatFollowsEachCompleteRunWhilePagerIsHealthy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var beats atomic.Int64
		var network sandbox.Network
		network.Handle("switch.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { beats.Add(1) }))
		heartbeat := health.NewHeartbeat("http://switch.test/secret", &network, slog.New(slog.DiscardHandler))
		var unhealthy atomic.Bool
		go heartbeat.Run(t.Context(), func() health.Report { return health.Report{OK: !unhealthy.Load()} })
		endRun := func(what string, lastComplete time.Time, want int64) {
			t.Helper()
			heartbeat.RunEnded(lastComplete)
			time.Sleep(time.Minute)
			if got := beats.Swap(0); got != want {
				t.Errorf("%s: %d heartbeats, want %d", what, got, want)
			}
		}

		endRun("a failed run after a restart", time.Now().Add(-time.Hour), 0)
		completed := time.Now()
		endRun("a complete run", completed, 1)
		endRun("a failed run", completed, 0)
		unhealthy.Store(true)
		endRun("a complete run of an unhealthy pager", time.Now(), 0)
	})
}
