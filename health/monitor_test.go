package health_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/health"
)

// monitorOf returns a monitor of the facts, which counts how often it reads what is stored.
func monitorOf(facts *health.Facts, scans *int) *health.Monitor {
	return health.NewMonitor(health.Config{
		Scan: func() health.Facts {
			*scans++
			return health.Facts{}
		},
		AddLive:   func(f *health.Facts) { f.StoreError = facts.StoreError },
		AddCounts: func(*health.Facts) { *scans++ },
		Save:      func(health.Memory) error { return nil },
	})
}

func TestTheHistoryKeepsTheLast20Problems(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var facts health.Facts
		m := monitorOf(&facts, new(int))
		for n := 1; n <= 25; n++ {
			facts.StoreError = fmt.Sprint("failure ", n)
			m.Healthy()
			time.Sleep(time.Minute)
			facts.StoreError = ""
			m.Healthy()
		}
		history := m.Report().History
		if len(history) != 20 {
			t.Fatalf("it has %d problems", len(history))
		}
		for i, p := range history {
			if !strings.Contains(p.Cause, fmt.Sprintf("(failure %d)", 25-i)) || p.End.Sub(p.Start) != time.Minute {
				t.Errorf("problem %d is %+v", i, p)
			}
		}
	})
}

func TestAStrangersRequestsReadNothingStoredYetSeeAFullDiskAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var facts health.Facts
		var scans int
		m := monitorOf(&facts, &scans)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go m.Run(ctx)
		ask := func() int {
			answer := httptest.NewRecorder()
			health.Handler("secret", m.Healthy, m.Report).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/health", nil))
			return answer.Code
		}
		for range 1000 {
			if status := ask(); status != http.StatusOK {
				t.Fatalf("the status is %d", status)
			}
			time.Sleep(10 * time.Millisecond)
		}
		facts.StoreError = "no space left on device"
		if status := ask(); status != http.StatusServiceUnavailable || scans != 1 {
			t.Errorf("the status is %d after %d scans, want 503 after 1", status, scans)
		}
	})
}

func TestAnOutageIsSavedOnceAMinuteAndOutlastsARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var saves []health.Memory
		cfg := health.Config{
			Scan:      func() health.Facts { return health.Facts{} },
			AddLive:   func(*health.Facts) {},
			AddCounts: func(*health.Facts) {},
			Save: func(memory health.Memory) error {
				saves = append(saves, memory)
				return nil
			},
		}
		m := health.NewMonitor(cfg)
		ctx, stop := context.WithCancel(t.Context())
		go m.Run(ctx)
		for second := range 16 * 60 {
			m.GitHub.Record("write", fmt.Errorf("failure %d", second), time.Time{})
			time.Sleep(time.Second)
		}
		stop()
		synctest.Wait()
		if len(saves) < 16 || len(saves) > 18 {
			t.Fatalf("it saved %d times in 16 minutes", len(saves))
		}

		cfg.Memory = saves[len(saves)-1]
		m = health.NewMonitor(cfg)
		m.GitHub.Record("read", nil, time.Time{})
		if m.Healthy() {
			t.Error("a restart and a good read ended the outage of writes")
		}
		m.GitHub.Record("write", nil, time.Time{})
		if !m.Healthy() {
			t.Error("a good write did not end the outage")
		}
	})
}
