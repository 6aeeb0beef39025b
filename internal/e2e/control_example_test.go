//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

const exampleDir = "../../examples/control"

type workflowFile struct {
	Jobs map[string]struct {
		Env   map[string]string
		Steps []struct {
			If, Run string
			Env     map[string]string
		}
	}
}

var expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)

// workflow runs the shell steps of one of the example's workflows as Actions
// would, and returns what they printed and whether they all passed. It may be
// called from any goroutine.
func (s *site) workflow(name string, payload json.RawMessage, env ...string) (output string, passed bool) {
	values := map[string]string{"vars.PAGER_URL": s.url, "secrets.PAGER_CONTROL_SECRET": controlSecret, "secrets.PAGER_HEALTH_TOKEN": "health-token"}
	var (
		file   workflowFile
		fields map[string]any
	)
	text, err := os.ReadFile(filepath.Join(exampleDir, ".github/workflows", name))
	if err == nil {
		err = yaml.Unmarshal(text, &file)
	}
	if err != nil {
		return err.Error(), false
	}
	_ = json.Unmarshal(payload, &fields) // a scheduled run has none
	for key, value := range fields {
		values["github.event.client_payload."+key] = fmt.Sprint(value)
	}

	var printed bytes.Buffer
	job := slices.Collect(maps.Values(file.Jobs))[0]
	passed = true
	for _, step := range job.Steps {
		if strings.Contains(step.Run, "${{") {
			s.t.Errorf("%s puts an expression into a shell line: %s", name, step.Run)
		}
		if step.Run == "" || passed == (step.If == "failure()") {
			continue
		}
		cmd := exec.Command("bash", "-e", "-c", step.Run)
		cmd.Dir, cmd.Stdout, cmd.Stderr = exampleDir, &printed, &printed
		cmd.Env = []string{"PATH=" + filepath.Dir(binary(s.t)) + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + s.home, "GORACE=atexit_sleep_ms=0"}
		for _, variables := range []map[string]string{job.Env, step.Env} {
			for key, value := range variables {
				cmd.Env = append(cmd.Env, key+"="+expression.ReplaceAllStringFunc(value, func(e string) string {
					return values[expression.FindStringSubmatch(e)[1]]
				}))
			}
		}
		cmd.Env = append(cmd.Env, env...)
		passed = cmd.Run() == nil && passed
	}
	return printed.String(), passed
}

// pressOn waits for a card with the text and the button, and presses that.
func (s *site) pressOn(text, words string) {
	s.t.Helper()
	s.until(text+" has "+words, func() bool {
		for _, card := range s.cards(text) {
			if _, err := s.telegram.Press(s.person, card, label(card, words)); err == nil {
				return true
			}
		}
		return false
	})
}

func newControlledSite(t *testing.T) (*site, *fakehub.Repo) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the example's steps need bash")
	}
	s := newSite(t, append(controlled(), "PAGER_HEALTH_TOKEN=health-token")...)
	return s, s.addControlRepo()
}

func TestTheExampleDraftsAReplyThatAPressPosts(t *testing.T) {
	t.Parallel()
	s, control := newControlledSite(t)
	s.serve()
	issue := s.repo.OpenIssue("visitor", "$(touch injected) `id`", "")
	dispatched := func(n int) json.RawMessage {
		s.until("the job is dispatched", func() bool { return len(control.Dispatches()) == n })
		return control.Dispatches()[n-1].Payload
	}

	s.pressOn("injected", "Draft")
	if _, passed := s.workflow("draft.yml", dispatched(1), "RUNNER_TEMP=/nonexistent"); passed {
		t.Error("the job passed with nowhere to write")
	}
	s.pressOn("injected", "Draft") // its failure has brought the button back
	if output, passed := s.workflow("draft.yml", dispatched(2)); !passed {
		t.Fatalf("the job failed:\n%s", output)
	}
	s.pressOn("Thank you for opening #1", "Post")
	s.until("the comment is on GitHub", func() bool { return len(issue.State().Comments) == 1 })
	if got := issue.State().Comments[0].Body; !strings.HasPrefix(got, "Thank you for opening #1. Which version of acme/shop") {
		t.Errorf("the comment is %q", got)
	}

	text := s.telegram.Say(s.person, stageChat, 0, "@pager_bot '; exit 1 #")
	if output, passed := s.workflow("other.yml", dispatched(3)); !passed {
		t.Fatalf("the job failed:\n%s", output)
	}
	s.until("the text is declined", func() bool { return s.telegram.Message(stageChat, text.ID).Reaction == "😢" })
}

func TestTheExamplesGateOpensOnlyForItsOwnYes(t *testing.T) {
	t.Parallel()
	s, _ := newControlledSite(t)
	s.serve()
	for _, choice := range []string{"yes", "no"} {
		result := make(chan bool)
		go func() {
			_, passed := s.workflow("gated.yml", nil)
			result <- passed
		}()
		s.pressOn("Run the migration?", choice)
		if passed := <-result; passed != (choice == "yes") {
			t.Errorf("after %s the job passed: %t", choice, passed)
		}
	}
	s.until("the first job has reported", func() bool { return len(s.cards("Migration", "Nothing was migrated")) == 1 })

	s.expect([]string{"ask", "--timeout", "1s", "Anyone?", "yes", "no"}, exitFailure, "nobody answered within 1s")
	s.until("that question is withdrawn", func() bool { return strings.Contains(fmt.Sprint(s.telegram.Shown(stageChat)), "Withdrawn") })
	s.expect(args("ask Alone? yes"), exitUsage, "two to four")
	s.expect(args("report"), exitUsage, "standard input is empty")
}

func TestTheExamplesDailyCheckFailsForAPagerThatIsNotThere(t *testing.T) {
	t.Parallel()
	s, _ := newControlledSite(t)
	summary := filepath.Join(s.home, "summary.md")
	p := s.serve()
	if output, passed := s.workflow("check.yml", nil, "GITHUB_STEP_SUMMARY="+summary); !passed {
		t.Errorf("the check failed:\n%s", output)
	}
	s.expect(args("check"), exitOK, "healthy")
	p.kill()
	if output, passed := s.workflow("check.yml", nil, "GITHUB_STEP_SUMMARY="+summary); passed || !strings.Contains(output, "check that it is running") {
		t.Errorf("the check passed (%t), or does not say what to do:\n%s", passed, output)
	}
	if text, err := os.ReadFile(summary); err != nil || !bytes.Contains(text, []byte("unreachable")) {
		t.Errorf("the job's summary: %s, %v", text, err)
	}
}
