package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

// forget takes variables out of the site's environment, and returns the last one's value.
func (s *site) forget(names ...string) (value string) {
	s.Environ = slices.DeleteFunc(s.Environ, func(pair string) bool {
		name, v, _ := strings.Cut(pair, "=")
		if slices.Contains(names, name) {
			value = v
		}
		return slices.Contains(names, name)
	})
	return value
}

func TestFromNothingToTheFirstPage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.forget("PAGER_TELEGRAM_TOKEN", "PAGER_TELEGRAM_CHAT", "PAGER_TELEGRAM_USERS", "PAGER_GITHUB_TOKEN")
	s.expect([]string{"serve"}, exitFailure, `run "pager setup"`)

	first := s.command("setup", "--telegram-api-url", s.forget("PAGER_TELEGRAM_API_URL"), "--github-api-url", s.forget("PAGER_GITHUB_API_URL"))
	screen := &logBuffer{}
	first.Stdin, first.Stdout = strings.NewReader("1:wrong\n"+fakegram.Token+"\n"), screen
	s.must(first.Start())
	t.Cleanup(server{Cmd: first}.kill)
	code := regexp.MustCompile(`(/start@\w+ \w+)\n`)
	s.until("the code is shown", func() bool { return code.MatchString(screen.String()) })
	s.telegram.Say(s.person, stageChat, 0, code.FindStringSubmatch(screen.String())[1])
	if first.Wait() == nil {
		t.Fatalf("setup succeeded though its input ended:\n%s", screen)
	}

	second := s.command("setup")
	second.Stdin = strings.NewReader(stageToken + "\nacme/shop\n")
	if output, code := s.finish(second); code != exitOK {
		t.Fatalf("the second setup exited with %d:\n%s", code, output)
	}

	s.serve()
	s.repo.OpenIssue("visitor", "Broken link", "")
	s.until("the issue pages", func() bool { return len(s.cards("Broken link")) == 1 })
	s.expect([]string{"setup"}, exitFailure, "stop it first")
}

func TestDoctorLeavesARunningPagerItsUpdates(t *testing.T) {
	t.Parallel()
	s := newSite(t, "PAGER_GITHUB_REPOS=acme/shop")
	s.serve()
	s.expect([]string{"doctor", "--send"}, exitOK, "pager is running", "No problems found")
	if len(s.cards("sample card")) != 1 {
		t.Error("no sample card was sent")
	}
	for _, call := range s.telegram.Calls("getUpdates") {
		if call.Params.Int("limit") == 1 || call.Description != "" {
			t.Errorf("doctor polled beside pager: %+v", call)
		}
	}

	s.telegram.Kick(stageChat)
	cmd := s.command("doctor", "--json")
	output, _ := cmd.Output()
	var result struct {
		OK       bool
		Findings doctor.Findings
	}
	s.must(json.Unmarshal(output, &result))
	if result.OK || cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(fmt.Sprint(result.Findings), "kicked") {
		t.Errorf("doctor exited with %d:\n%s", cmd.ProcessState.ExitCode(), output)
	}
}

func TestDoctorTellsOfADatabaseThatItCannotUse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.telegram.SetToken("1:another") // which spares the wait for a second poller
	s.Environ = append(s.Environ, onFile+"postgres://pager:pass#word@127.0.0.1/pager")
	s.expect([]string{"doctor"}, exitFailure, "✗ cannot use the database", "percent-encoded")

	s.Environ = append(s.Environ, onPostgres(t))
	s.expect([]string{"doctor"}, exitFailure, "✓ the database answers")
}
