package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

const (
	failedTest = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:31: total = 90, want 100"
	logsPath   = "*/actions/jobs/*/logs"
)

// jobThatPrints returns a job whose step prints output and fails.
func jobThatPrints(name, output string) fakehub.Job {
	return fakehub.Job{
		Name: name, Conclusion: "failure", Steps: []fakehub.Step{{Name: "Run tests", Conclusion: "failure"}},
		Log: fakehub.FailedStepLog("make test", output),
	}
}

func TestARedCardSaysWhy(t *testing.T) {
	t.Parallel()
	withEachCredential(t, func(r *rig) {
		run := r.repo.StartRun(fakehub.RunSpec{})
		run.Finish("failure", jobThatPrints("test", "ok  \tshop/tax\n"+failedTest), jobThatPrints("all green", "Error: a job failed"))
		card := r.card("CI on main")
		r.wantText(card.Text,
			"✗ test › Run tests\n--- FAIL: TestTotal (0.00s)\ncart_test.go:31: total = 90, want 100\n✗ all green")
		wantEqual(r, "sounds", r.soundCount(), 1)
		r.wantErased("shop/tax") // only the excerpt is stored

		run.Rerun("maintainer")
		r.advance(time.Hour)
		downloads := r.github.Calls("GET", fakehub.LogPath+"*")
		wantEqual(r, "downloads", len(downloads), 1)
		wantEqual(r, "the token that went with it", downloads[0].Token, "")
	})
}

func TestTheCardGoesOutBeforeItsLogIsRead(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		fix := r.github.Inject(fakehub.Fault{Path: fakehub.LogPath + "*", Reply: fakehub.Hang})
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobThatPrints("test", failedTest))
		card := r.card("CI on main", "✗ test")
		r.wantNoText(card.Text, "TestTotal")
		fix()
		r.advance(2 * time.Minute)
		r.wantText(r.refresh(card).Text, "TestTotal")
		wantEqual(r, "sounds", r.soundCount(), 1)
	})
}

func TestALogThatCannotBeReadCostsOnlyItsExcerpt(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]fakehub.Fault{
		"expired":     {Path: logsPath, Reply: fakehub.Status(http.StatusGone, `{"message":"Gone"}`)},
		"missing":     {Path: logsPath, Reply: fakehub.Status(http.StatusNotFound, `{"message":"Not Found"}`)},
		"forbidden":   {Path: logsPath, Reply: fakehub.Status(http.StatusForbidden, `{"message":"Resource not accessible"}`)},
		"binary":      {Path: fakehub.LogPath + "*", Reply: fakehub.Status(http.StatusOK, "PK\x03\x04\x00\n##[error]\x00\xff")},
		"never ends":  {Path: fakehub.LogPath + "*", Reply: fakehub.Hang},
		"broken link": {Path: fakehub.LogPath + "*", Reply: fakehub.Disconnect},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.github.Inject(fault)
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobThatPrints("test", failedTest))
				r.advance(20 * time.Minute)
				r.wantText(r.card().Text, "✗ test › Run tests\nRed since")
				r.wantHealth(exitOK)
				r.wantErased("sig=")
				r.wantNoText(r.logs.String(), "sig=")
			})
		})
	}
}

func TestALogThatIsStoredLateIsStillQuoted(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.github.Inject(fakehub.Fault{Path: logsPath, Times: 2, Reply: fakehub.Status(http.StatusNotFound, `{"message":"Not Found"}`)})
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobThatPrints("test", failedTest))
		r.advance(time.Minute)
		r.card("TestTotal")
	})
}

func TestLogTextStaysTextAndIsMasked(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		output := "Error: <b>@maintainer</b> /mute at https://ci:hunter2@example.com with PASSWORD=swordfish"
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobThatPrints("test", output))
		card := r.card("Error: <b>@maintainer</b> /mute at https://***@example.com with PASSWORD=***")
		wantEqual(r, "mentioned", mentioned(card), "[]")
		r.wantErased("hunter2")
		r.wantErased("swordfish")
	})
}

func TestTheLogOfARepositoryThatHasBecomePrivateStaysOutOfAPublicChat(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.setPublic(true)
		fix := r.failWithBadGateway(logsPath)
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobThatPrints("test", failedTest))
		r.card("CI on main")
		r.repo.Configure(func(s *fakehub.Settings) { s.Private = true }) // with no webhook
		fix()
		r.advance(time.Minute)
		wantEqual(r, "downloads", len(r.github.Calls("GET", fakehub.LogPath+"*")), 1)
		r.wantNoText(r.transcript(), "TestTotal")
	})
}

func TestANewerFailureNeverShowsTheOlderLog(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobThatPrints("test", failedTest))
		card := r.card("TestTotal")
		fix := r.failWithBadGateway(logsPath)
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobThatPrints("test", "cart.go:9:2: undefined: price"))
		r.wantNoText(r.refresh(card).Text, "TestTotal")
		fix()
		r.advance(time.Minute)
		r.wantText(r.refresh(card).Text, "undefined: price")
	})
}

func TestAPullRequestWithFailingChecksSaysWhyUntilItsNextPush(t *testing.T) {
	t.Parallel()
	withEachCredential(t, func(r *rig) {
		pull, card := r.openVisitorsPull()
		r.runOn(pull, "CI").Finish("failure", jobThatPrints("test", failedTest))
		r.advance(time.Minute)
		r.wantText(r.refresh(card).Text, "Checks failing", "total = 90, want 100")
		pull.Push("visitor")
		r.wantNoText(r.refresh(card).Text, "total = 90")
	})
}

func TestALongDescriptionAndALongLogFitOneCard(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		long := strings.Repeat("word ", 1000)
		pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: long[:250], Body: long})
		output := "error: it failed:"
		for name := range strings.FieldsSeq("a b c d e f g h") {
			output += "\n" + name + ".c:1:1: error: " + long + "\n  " + name + long
		}
		r.runOn(pull, "CI").Finish("failure", jobThatPrints("test", output))
		r.advance(time.Minute)
		if length := utf8.RuneCountInString(r.card("c:1:1: error").Text); length > 3300 {
			r.t.Errorf("the card has %d characters, which leaves too little for reviews and a prompt", length)
		}
	})
}

func TestOnlyAPassOfTheSameCommitAfterARerunIsFlaky(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		pull, pullCard := r.openVisitorsPull()
		onPull := r.runOn(pull, "CI")
		rerun := r.repo.StartRun(fakehub.RunSpec{Workflow: "Rerun"})
		for _, run := range []*fakehub.Run{onPull, rerun, r.repo.StartRun(fakehub.RunSpec{Workflow: "Mended"})} {
			run.Finish("failure", jobThatPrints("test", failedTest))
		}
		r.advance(time.Minute)
		for _, run := range []*fakehub.Run{onPull, rerun} {
			run.Rerun("maintainer")
			run.Finish("success")
		}
		r.repo.StartRun(fakehub.RunSpec{Workflow: "Mended"}).Finish("success")
		r.advance(time.Minute)
		r.wantText(r.card("Rerun on main").Text, "Flaky: the same commit passed on a rerun")
		r.wantText(r.refresh(pullCard).Text, "Flaky: test failed, and passed on a rerun")
		r.wantNoText(r.card("Mended on main", "Green again").Text, "Flaky")
	})
}

func TestARunThatIsExcusedLateLeavesTheCardToTheFailureBeforeIt(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobThatPrints("test", failedTest))
		card := r.card("run 1 failed", "TestTotal")
		fix := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		r.repo.StartRun(fakehub.RunSpec{}).Finish("cancelled")
		r.wantText(r.refresh(card).Text, "run 2 was cancelled")
		fix()
		r.advance(time.Minute)
		r.wantText(r.refresh(card).Text, "run 1 failed", "TestTotal")
	}, pollingOff)
}

func TestAllowRunsConfirmPointsOutWorkflowFiles(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		confirmText := func(title string, files ...string) string {
			pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: title, Fork: true, Files: files})
			r.repo.StartRun(fakehub.RunSpec{Pull: pull, NeedsApproval: true})
			r.advance(time.Minute)
			r.press(r.card(title), "Allow run")
			return r.card(title, "Run the workflows of").Text
		}
		var many []string
		for i := range 150 {
			many = append(many, fmt.Sprint("docs/", i))
		}
		r.wantText(confirmText("Buried", append(many, ".github/workflows/ci.yml")...), "1 workflow file: .github/workflows/ci.yml")
		r.wantNoText(confirmText("Harmless", "README.md"), "workflow file")
		r.failWithBadGateway("*/files")
		r.wantText(confirmText("Unread", "README.md"), "It is not known whether it changes workflow files")
	})
}

func TestAnAlertSaysWhereItIsAndWhichVersionFixesIt(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "shop-kit", Summary: "Path traversal"})
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.CodeAlerts, Name: "go/sql", Summary: "SQL injection"})
		r.card("Path traversal\n└ go.mod · fixed in 1.0.1", "SQL injection\n└ main.go:1")
	})
}

func TestADeploymentShowsTheCommitsSinceTheLastOneToItsEnvironment(t *testing.T) {
	t.Parallel()
	withEachCredential(t, func(r *rig) {
		deploy := func(message, environment string) (*fakehub.Run, *fakehub.Deployment) {
			run := r.repo.StartRun(fakehub.RunSpec{Workflow: "Deploy", Message: message})
			return run, run.AwaitReview(fakehub.Environment{Name: environment, Reviewers: []string{"maintainer"}})
		}
		finish := func(message, environment, conclusion string) *fakehub.Run {
			run, deployment := deploy(message, environment)
			deployment.Approve("maintainer")
			run.Finish(conclusion)
			r.advance(time.Minute)
			return run
		}
		oldest := finish("Open the shop", "production", "success")
		finish("Add a cart", "production", "success")
		finish("Add coupons", "production", "failure")
		finish("Add gift cards", "staging", "success")
		deploy("Fix coupons", "production")
		r.advance(time.Minute)
		text := r.card("3 commits since the last deployment", "Fix coupons", "Add gift cards", "Add coupons").Text
		wantEqual(r, "it lists what is deployed", strings.Contains(text, "Add a cart"), false)

		r.repo.StartRun(fakehub.RunSpec{Workflow: "Roll back", SameCommitAs: oldest}).AwaitReview(productionReviewedBy("maintainer"))
		r.advance(time.Minute)
		r.card("Roll back", "It takes back 1 commit of the last deployment")
	})
}
