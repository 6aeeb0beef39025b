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

// runWorkflow runs the shell steps of one of the example's workflows as Actions
// would, and returns what they printed and whether they all passed. It may be
// called from any goroutine.
func (r *processRig) runWorkflow(name string, payload json.RawMessage, env ...string) (output string, passed bool) {
	values := map[string]string{
		"vars.PAGER_URL": r.url, "secrets.PAGER_CONTROL_SECRET": controlSecret, "secrets.PAGER_HEALTH_TOKEN": "health-token",
	}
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
			r.t.Errorf("%s puts an expression into a shell line: %s", name, step.Run)
		}
		if step.Run == "" || passed == (step.If == "failure()") {
			continue
		}
		cmd := exec.Command("bash", "-e", "-c", step.Run)
		cmd.Dir, cmd.Stdout, cmd.Stderr = exampleDir, &printed, &printed
		cmd.Env = []string{
			"PATH=" + filepath.Dir(binary(r.t)) + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + r.home, "GORACE=atexit_sleep_ms=0",
		}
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

func newProcessRigWithControl(t *testing.T) (*processRig, *fakehub.Repo) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the example's steps need bash")
	}
	r := newProcessRig(t, append(controlSettings(), "PAGER_HEALTH_TOKEN=health-token")...)
	return r, r.addControlRepo()
}

func TestTheExampleDraftsAReplyThatAPressPosts(t *testing.T) {
	t.Parallel()
	r, control := newProcessRigWithControl(t)
	r.serve()
	issue := r.repo.OpenIssue("visitor", "$(touch injected) `id`", "")
	dispatched := func(n int) json.RawMessage {
		r.waitUntil("the job is dispatched", func() bool { return len(control.Dispatches()) == n })
		return control.Dispatches()[n-1].Payload
	}

	r.pressOn("injected", "Draft")
	if _, passed := r.runWorkflow("draft.yml", dispatched(1), "RUNNER_TEMP=/nonexistent"); passed {
		t.Error("the job passed with nowhere to write")
	}
	r.pressOn("injected", "Draft") // its failure has brought the button back
	if output, passed := r.runWorkflow("draft.yml", dispatched(2)); !passed {
		t.Fatalf("the job failed:\n%s", output)
	}
	r.pressOn("Thank you for opening #1", "Post")
	r.waitUntil("the comment is on GitHub", func() bool { return len(issue.State().Comments) == 1 })
	if got := issue.State().Comments[0].Body; !strings.HasPrefix(got, "Thank you for opening #1. Which version of acme/shop") {
		t.Errorf("the comment is %q", got)
	}

	text := r.telegram.Say(r.person, mainChat, 0, "@pager_bot '; exit 1 #")
	if output, passed := r.runWorkflow("other.yml", dispatched(3)); !passed {
		t.Fatalf("the job failed:\n%s", output)
	}
	r.waitUntil("the text is declined", func() bool { return r.telegram.Message(mainChat, text.ID).Reaction == "😢" })
}

func TestTheExamplesGateOpensOnlyForItsOwnYes(t *testing.T) {
	t.Parallel()
	r, _ := newProcessRigWithControl(t)
	r.serve()
	for _, choice := range []string{"yes", "no"} {
		result := make(chan bool)
		go func() {
			_, passed := r.runWorkflow("gated.yml", nil)
			result <- passed
		}()
		r.pressOn("Run the migration?", choice)
		if passed := <-result; passed != (choice == "yes") {
			t.Errorf("after %s the job passed: %t", choice, passed)
		}
	}
	r.waitUntil("the first job has reported", func() bool { return len(r.cards("Migration", "Nothing was migrated")) == 1 })

	r.wantRun([]string{"ask", "--timeout", "1s", "Anyone?", "yes", "no"}, exitFailure, "nobody answered within 1s")
	r.waitUntil("that question is withdrawn", func() bool {
		return strings.Contains(fmt.Sprint(r.telegram.Shown(mainChat)), "Withdrawn")
	})
	r.wantRun(args("ask Alone? yes"), exitUsage, "two to four")
	r.wantRun(args("report"), exitUsage, "standard input is empty")
}

func TestTheExamplesDailyCheckFailsForAPagerThatIsNotThere(t *testing.T) {
	t.Parallel()
	r, _ := newProcessRigWithControl(t)
	summary := filepath.Join(r.home, "summary.md")
	p := r.serve()
	if output, passed := r.runWorkflow("check.yml", nil, "GITHUB_STEP_SUMMARY="+summary); !passed {
		t.Errorf("the check failed:\n%s", output)
	}
	r.wantRun(args("check"), exitOK, "healthy")
	p.kill()
	output, passed := r.runWorkflow("check.yml", nil, "GITHUB_STEP_SUMMARY="+summary)
	if passed || !strings.Contains(output, "check that it is running") {
		t.Errorf("the check passed (%t), or does not say what to do:\n%s", passed, output)
	}
	if text, err := os.ReadFile(summary); err != nil || !bytes.Contains(text, []byte("unreachable")) {
		t.Errorf("the job's summary: %s, %v", text, err)
	}
}
