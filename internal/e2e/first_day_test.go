package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestInATeamTheTokensOwnerCanApproveAndATeammateCannot(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		_, card := r.openVisitorsPull()
		r.wantText(r.pressAs(teammate, card, "Approve").Text, "needs your own GitHub token")
		r.press(card, "Approve", "Confirm")
		r.waitIdle()
		wantEqual(r, "reviews", len(r.github.Calls("POST", "*/reviews")), 1)
	}, people)
}

func TestAPersonIsAddedToARunningPagerWithoutTheirID(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, "PAGER_GITHUB_REPOS=acme/shop")
	settings := filepath.Join(r.dir, "pager.toml")
	r.must(os.MkdirAll(r.dir, 0o700))
	r.must(os.WriteFile(settings, []byte("# my comment\n"), 0o600))
	running := r.serve()
	r.wantRun(args("add-person teammate"), exitFailure, "have them send /start")

	teammate := fakegram.User{ID: 2002, Name: "Teammate", Username: "mate"}
	answers := func() int { return len(r.telegram.Calls("sendMessage")) }
	r.telegram.Say(teammate, mainChat, 0, "/start")
	r.telegram.Say(r.person, mainChat, 0, "/help")
	r.waitUntil("pager has read both", func() bool { return answers() == 1 })
	r.wantRun(args("add-person teammate @other"), exitFailure, "has not heard from @other")
	add := r.command("add-person", "teammate")
	add.Stdin = strings.NewReader("2\n1\n")
	output, code := r.finish(add)
	wants := []string{`1  @mate: "Teammate", in the group`, "maintainer can use every button", "teammate cannot Approve"}
	for _, want := range wants {
		if code != exitOK || !strings.Contains(output, want) {
			t.Errorf("add-person exited with %d, and its output must have %q:\n%s", code, want, output)
		}
	}
	r.telegram.Say(teammate, mainChat, 0, "/help")
	r.waitUntil("the teammate is answered", func() bool { return answers() == 2 })

	text, err := os.ReadFile(settings)
	r.must(err)
	r.must(os.WriteFile(settings, append([]byte("quiet_hours = '22:00-07:00'\n"), text...), 0o600))
	r.must(running.Process.Signal(syscall.SIGHUP))
	r.waitLogged(running, "need a restart")
	r.wantRun(args("doctor"), exitOK, "a reload cannot apply the change to quiet_hours", "Fix: restart pager",
		"teammate cannot Approve")
}

func TestDoctorNamesATeamThatWasAskedForAndCannotBeLearned(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, onFile, "PAGER_GITHUB_POLL=off")
	r.repo.Configure(func(s *fakehub.Settings) { s.Org = true })
	running := r.serve()
	r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A fix"}).RequestReview("teammate", "acme/backend")
	r.waitUntil("it is anyone's turn", func() bool { return len(r.cards("asked for a review")) == 1 })
	const want = "mentioned or asked for a review: acme/backend"
	r.wantRun(args("doctor"), exitOK, want)

	running.kill()
	r.telegram.SetToken("1:another") // which spares the wait for a second poller
	r.wantRun(args("doctor"), exitFailure, want)
}
