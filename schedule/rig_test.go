package schedule_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/schedule"
)

// period is the period of the tests' default cron line. The clock in a synctest bubble
// starts at midnight, so the line fires at whole multiples of the period.
const period = 15 * time.Minute

// A rig is a schedule running in a synctest bubble.
type rig struct {
	schedule *schedule.Schedule
	stop     func()

	mu    sync.Mutex
	tries []string // "step id", in order
	log   bytes.Buffer
}

// start runs a schedule until the test ends, and waits for it to go idle.
func start(t *testing.T, cfg schedule.Config) *rig {
	t.Helper()
	r := &rig{}
	if cfg.Cron.Period() == 0 {
		cfg.Cron = mustParse(t, "*/15 * * * *")
	}
	cfg.Logger = slog.New(slog.NewTextHandler(r, nil))
	cfg.Steps = slices.Clone(cfg.Steps)
	for i, step := range cfg.Steps {
		cfg.Steps[i].Do = func(ctx context.Context, id string) error {
			r.mu.Lock()
			r.tries = append(r.tries, step.Name+" "+id)
			r.mu.Unlock()
			return step.Do(ctx, id)
		}
	}
	r.schedule = schedule.New(cfg)

	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.schedule.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(r.stop)
	synctest.Wait()
	return r
}

func (r *rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(p)
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

// tried returns the tries so far that start with prefix.
func (r *rig) tried(prefix string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.tries), func(s string) bool { return !strings.HasPrefix(s, prefix) })
}

func (r *rig) wantTries(t *testing.T, want ...string) {
	t.Helper()
	if got := r.tried(""); !slices.Equal(got, want) {
		t.Errorf("tried %q, want %q", got, want)
	}
}

func (r *rig) wantCount(t *testing.T, prefix string, want int) {
	t.Helper()
	if got := len(r.tried(prefix)); got != want {
		t.Errorf("%d tries of %q, want %d", got, prefix, want)
	}
}

func mustParse(t *testing.T, line string) schedule.Cron {
	t.Helper()
	c, err := schedule.Parse(line)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// advance moves the clock forward, and waits until the schedule is idle.
func advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

type work = func(ctx context.Context, id string) error

// alwaysDue returns a step whose items are due in every run.
func alwaysDue(name string, do work, ids ...string) schedule.Step {
	return schedule.Step{Name: name, Do: do, Due: func(time.Time) ([]string, error) { return ids, nil }}
}

func numberedIDs(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprintf("i%04d", i)
	}
	return ids
}

func succeed(context.Context, string) error { return nil }

// makeCalls returns work that makes n network calls and then returns result.
func makeCalls(n int, result error) work {
	return func(ctx context.Context, _ string) error {
		for range n {
			if err := call(ctx, "answers"); err != nil {
				return err
			}
		}
		return result
	}
}

func hangInCall(ctx context.Context, _ string) error { return call(ctx, "hangs") }

func call(ctx context.Context, path string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1/botSECRET/"+path, nil)
	if err != nil {
		return err
	}
	resp, err := (&http.Client{Transport: schedule.Transport(fakeNetwork{})}).Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

// fakeNetwork stands in for the network, since a socket would stop the bubble's clock.
type fakeNetwork struct{}

func (fakeNetwork) RoundTrip(req *http.Request) (*http.Response, error) {
	if strings.HasSuffix(req.URL.Path, "hangs") {
		<-req.Context().Done()
		return nil, req.Context().Err()
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

// A dueList holds items with due times. An item is removed when it succeeds.
type dueList struct{ due sync.Map }

func (a *dueList) add(id string, in time.Duration) { a.due.Store(id, time.Now().Add(in)) }

func (a *dueList) times() map[string]time.Time {
	times := map[string]time.Time{}
	for id, at := range a.due.Range {
		times[id.(string)] = at.(time.Time)
	}
	return times
}

func (a *dueList) step(name string, do work) schedule.Step {
	return schedule.Step{
		Name: name,
		Due: func(now time.Time) ([]string, error) {
			times := a.times()
			maps.DeleteFunc(times, func(_ string, at time.Time) bool { return at.After(now) })
			return slices.Sorted(maps.Keys(times)), nil
		},
		Do: func(ctx context.Context, id string) error {
			err := do(ctx, id)
			if err == nil {
				a.due.Delete(id)
			}
			return err
		},
		Next: func(after time.Time) (next time.Time, _ error) {
			for _, at := range a.times() {
				earliestSoFar := next.IsZero() || at.Before(next)
				if at.After(after) && earliestSoFar {
					next = at
				}
			}
			return next, nil
		},
	}
}

func steps(s ...schedule.Step) []schedule.Step { return s }
