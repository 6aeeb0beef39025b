package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

func TestFromNothingToTheFirstPage(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	r.unsetEnv("PAGER_TELEGRAM_TOKEN", "PAGER_TELEGRAM_CHAT", "PAGER_TELEGRAM_USERS", "PAGER_GITHUB_TOKEN")
	r.wantRun([]string{"serve"}, exitFailure, `run "pager setup"`)

	first := r.command("setup", "--telegram-api-url", r.unsetEnv("PAGER_TELEGRAM_API_URL"), "--github-api-url",
		r.unsetEnv("PAGER_GITHUB_API_URL"))
	screen := &logBuffer{}
	first.Stdin, first.Stdout = strings.NewReader("1:wrong\n"+fakegram.Token+"\n"), screen
	r.must(first.Start())
	t.Cleanup(server{Cmd: first}.kill)
	code := regexp.MustCompile(`(/start@\w+ \w+)\n`)
	r.waitUntil("the code is shown", func() bool { return code.MatchString(screen.String()) })
	r.telegram.Say(r.person, mainChat, 0, code.FindStringSubmatch(screen.String())[1])
	if first.Wait() == nil {
		t.Fatalf("setup succeeded though its input ended:\n%s", screen)
	}

	second := r.command("setup")
	second.Stdin = strings.NewReader(githubToken + "\nacme/shop\n")
	if output, code := r.finish(second); code != exitOK || !strings.Contains(output, "maintainer can use every button") {
		t.Fatalf("the second setup exited with %d:\n%s", code, output)
	}

	r.serve()
	r.waitUntil("the practice card comes", func() bool { return len(r.cards("ractice")) == 1 })
	r.pressIgnore("ractice")
	for _, call := range r.github.Calls("", "") {
		if call.Method != http.MethodGet && call.Path != "/graphql" {
			t.Errorf("the practice card led to %s %s", call.Method, call.Path)
		}
	}
	r.repo.OpenIssue("visitor", "Broken link", "")
	r.waitUntil("the issue pages", func() bool { return len(r.cards("Broken link")) == 1 })
	r.wantRun([]string{"setup"}, exitFailure, "stop it first")
}

func TestDoctorLeavesARunningPagerItsUpdates(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, "PAGER_GITHUB_REPOS=acme/shop")
	r.serve()
	r.wantRun([]string{"doctor", "--send"}, exitOK, "pager is running", "No problems found")
	if len(r.cards("sample card")) != 1 {
		t.Error("no sample card was sent")
	}
	for _, call := range r.telegram.Calls("getUpdates") {
		if call.Params.Int("limit") == 1 || call.Description != "" {
			t.Errorf("doctor polled beside pager: %+v", call)
		}
	}

	r.telegram.Kick(mainChat)
	cmd := r.command("doctor", "--json")
	output, _ := cmd.Output()
	var result struct {
		OK       bool
		Findings doctor.Findings
	}
	r.must(json.Unmarshal(output, &result))
	if result.OK || cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(fmt.Sprint(result.Findings), "kicked") {
		t.Errorf("doctor exited with %d:\n%s", cmd.ProcessState.ExitCode(), output)
	}
}

func TestDoctorTellsOfADatabaseThatItCannotUse(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	r.telegram.SetToken("1:another") // which spares the wait for a second poller
	r.Environ = append(r.Environ, onFile+"postgres://pager:pass#word@127.0.0.1/pager")
	r.wantRun([]string{"doctor"}, exitFailure, "✗ cannot use the database", "percent-encoded")

	r.Environ = append(r.Environ, onPostgres(t))
	r.wantRun([]string{"doctor"}, exitFailure, "✓ the database answers")
}
