package main

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/demo"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

const (
	controlSecret = "a control secret that is long enough"
	healthToken   = "a-health-token-that-is-long-enough"
)

// A rig is a pager in a synctest bubble, for the commands that reach one by its URL.
type rig struct {
	*demo.Stage
	t *testing.T
}

func play(t *testing.T, test func(rig)) {
	synctest.Test(t, func(t *testing.T) {
		stage := demo.NewStage(t.TempDir(), slog.New(slog.DiscardHandler),
			"PAGER_TELEGRAM_RATE=100000", "PAGER_CONTROL_SECRET="+controlSecret, "PAGER_HEALTH_TOKEN="+healthToken)
		stage.Telegram.SetLimits(false)
		r := rig{Stage: stage, t: t}
		r.must(r.Start(t.Context()))
		defer func() { r.must(r.Stop()) }()
		r.pass(time.Second)
		test(r)
	})
}

func (r rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// pass lets time go by, and pager come to rest.
func (rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// card waits a second, and returns the one card that holds a text.
func (r rig) card(text string) fakegram.Message {
	r.t.Helper()
	r.pass(time.Second)
	cards := r.Cards(text)
	if len(cards) != 1 {
		r.t.Fatalf("%d cards hold %q, want 1", len(cards), text)
	}
	return cards[0]
}

// press waits a second, and presses a card's button.
func (r rig) press(card fakegram.Message, button string) {
	r.t.Helper()
	r.pass(time.Second)
	_, err := r.Telegram.Press(r.Person, card, demo.Label(card, button))
	r.must(err)
	synctest.Wait()
}

// A result is how a command ended.
type result struct {
	code   int
	output string // of stdout and stderr
}

// expect fails unless the command exited with the code and printed all the parts.
func (got result) expect(t *testing.T, code int, parts ...string) {
	t.Helper()
	if got.code != code {
		t.Errorf("the exit code is %d, want %d:\n%s", got.code, code, got.output)
	}
	for _, part := range parts {
		if !strings.Contains(got.output, part) {
			t.Errorf("%q is missing from:\n%s", part, got.output)
		}
	}
}

// runWith runs a command to its end, and collects what it prints.
func runWith(in invocation, args ...string) result {
	var output strings.Builder
	in.stdout = &output
	in.stderr = &output
	code := run(in, args)
	return result{code: code, output: output.String()}
}

// invocation returns what a CI job that knows the pager's secrets would give a command.
func (r rig) invocation() invocation {
	return invocation{
		ctx:       r.t.Context(),
		stdin:     strings.NewReader("All is well"),
		transport: r.Network,
		environ: []string{
			"PAGER_URL=http://" + demo.PagerHost,
			"PAGER_CONTROL_SECRET=" + controlSecret,
			"PAGER_HEALTH_TOKEN=" + healthToken + "\n", // as pasting leaves it
		},
	}
}

func (r rig) run(args ...string) result { return runWith(r.invocation(), args...) }

// background starts a command, and returns where its result will be.
func (r rig) background(args ...string) <-chan result {
	ended := make(chan result, 1)
	go func() { ended <- r.run(args...) }()
	return ended
}
