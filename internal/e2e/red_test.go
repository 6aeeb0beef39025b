package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// hearingEitherWay runs a test with webhooks alone, and with polling alone.
func hearingEitherWay(t *testing.T, test func(*rig), settings ...string) {
	t.Helper()
	t.Run("by webhook", func(t *testing.T) { withPager(t, test, append(slices.Clone(settings), pollingOff)...) })
	t.Run("by polling", func(t *testing.T) { withPollingOnly(t, test, settings...) })
}

// hearOfFailures waits until every feed that tells of failures has been polled.
func (r *rig) hearOfFailures() { r.advance(6 * time.Minute) }

// loudness sums up the chat: how many cards are urgent, how many are open, and how many sounds there were.
func (r *rig) loudness() string {
	r.hearOfFailures()
	urgent := 0
	for _, card := range r.cards("") {
		urgent += oneIf(label(card, "Ack") != "Ack")
	}
	return fmt.Sprintf("%d urgent of %d open, %d sounded", urgent, r.openCardCount(""), r.soundCount())
}

const (
	oneUrgentCard   = "1 urgent of 1 open, 1 sounded"
	oneOrdinaryCard = "0 urgent of 1 open, 1 sounded"
	oneSilentCard   = "0 urgent of 1 open, 0 sounded"
	noCard          = "0 urgent of 0 open, 0 sounded"
	settledAfterOne = "0 urgent of 0 open, 1 sounded"
)

func finishes(spec fakehub.RunSpec, conclusion string) func(*rig) {
	return func(r *rig) { r.repo.StartRun(spec).Finish(conclusion) }
}

func deploysTo(environment, state string) func(*rig) {
	return func(r *rig) { r.repo.Deploy(fakehub.DeploySpec{Environment: environment}, state) }
}

func dependabotJob(title string) fakehub.RunSpec {
	return fakehub.RunSpec{Workflow: "Dependabot Updates", Event: "dynamic", By: "dependabot[bot]", Title: title}
}

func productionReviewedBy(logins ...string) fakehub.Environment {
	return fakehub.Environment{Name: "production", Reviewers: logins}
}

func TestEachFailurePagesAsLoudlyAsItShouldUntilASuccess(t *testing.T) {
	t.Parallel()
	nightly := fakehub.RunSpec{Workflow: "Nightly", Event: "schedule"}
	for name, c := range map[string]struct {
		fail, mend func(*rig)
		want, text string
	}{
		"a release on a tag": {
			fail: finishes(fakehub.RunSpec{Workflow: "Release", Tag: "v1.0.0"}, "failure"),
			mend: finishes(fakehub.RunSpec{Workflow: "Release", Tag: "v1.0.1"}, "success"),
			want: oneUrgentCard, text: "Release on v1.0.0",
		},
		"a run for a release event": {
			fail: finishes(fakehub.RunSpec{Tag: "spring", Event: "release"}, "failure"),
			mend: finishes(fakehub.RunSpec{Tag: "summer", Event: "release"}, "success"),
			want: oneUrgentCard, text: "CI on spring",
		},
		"an annotated tag": {
			fail: func(r *rig) {
				run := r.repo.StartRun(fakehub.RunSpec{Tag: "cli/stable"})
				r.repo.SetTag("cli/stable")
				run.Finish("failure")
			},
			mend: finishes(fakehub.RunSpec{Tag: "cli/stable"}, "success"),
			want: oneUrgentCard, text: "CI on cli/stable",
		},
		"a tag, when refs cannot be read": {
			fail: func(r *rig) {
				r.removeTokenPermissions(fakehub.Contents)
				finishes(fakehub.RunSpec{Branch: "feature"}, "failure")(r)
				finishes(fakehub.RunSpec{Tag: "v1.0.0"}, "failure")(r)
			},
			mend: finishes(fakehub.RunSpec{Tag: "v1.0.1"}, "success"),
			want: oneUrgentCard, text: "CI on v1.0.0",
		},
		"a production deployment": {
			fail: deploysTo("Production", "failure"), mend: deploysTo("Production", "success"),
			want: oneUrgentCard, text: "Deployment to Production",
		},
		"an outside status on main": {
			fail: func(r *rig) { r.repo.SetStatus(r.repo.Commit(), "ci/outside", "error") },
			mend: func(r *rig) { r.repo.SetStatus(r.repo.Commit(), "ci/outside", "success") },
			want: oneUrgentCard, text: "ci/outside on main",
		},
		"an outside check on main": {
			fail: func(r *rig) { r.repo.SetCheck(r.repo.Commit(), "Outside CI", "failure") },
			mend: func(r *rig) { r.repo.SetCheck(r.repo.Commit(), "Outside CI", "success") },
			want: oneUrgentCard, text: "Outside CI on main",
		},
		"a job on main that passes its time limit, though a newer run has begun": {
			fail: func(r *rig) {
				run := r.repo.StartRun(fakehub.RunSpec{})
				r.repo.StartRun(fakehub.RunSpec{})
				run.Cancel(fakehub.TimeLimitPassed)
			},
			mend: finishes(fakehub.RunSpec{}, "success"),
			want: oneUrgentCard, text: "run 1 timed out",
		},
		"a nightly job that passes its time limit": {
			fail: func(r *rig) { r.repo.StartRun(nightly).Cancel(fakehub.TimeLimitPassed) }, mend: finishes(nightly, "success"),
			want: oneOrdinaryCard, text: "✗ build › Run tests",
		},
		"a link-checking cron": {
			fail: finishes(nightly, "failure"), mend: finishes(nightly, "success"),
			want: oneOrdinaryCard, text: "Nightly on main",
		},
		"a deployment to staging": {
			fail: deploysTo("staging", "error"), mend: deploysTo("staging", "success"),
			want: oneOrdinaryCard, text: "Deployment to staging",
		},
		"a cancelled run whose cause may not be read": {
			fail: func(r *rig) {
				r.removeTokenPermissions(fakehub.Checks)
				r.repo.StartRun(fakehub.RunSpec{}).Cancel(fakehub.TimeLimitPassed)
			},
			mend: finishes(fakehub.RunSpec{}, "success"),
			want: oneOrdinaryCard, text: "run 1 was cancelled",
		},
		"a cancelled run while GitHub fails to list jobs": {
			fail: func(r *rig) {
				r.failWithBadGateway("*/jobs")
				r.repo.StartRun(fakehub.RunSpec{}).Cancel(fakehub.TimeLimitPassed)
			},
			mend: finishes(fakehub.RunSpec{}, "success"),
			want: oneOrdinaryCard, text: "run 1 was cancelled",
		},
	} {
		t.Run(name, func(t *testing.T) {
			hearingEitherWay(t, func(r *rig) {
				c.fail(r)
				wantEqual(r, "after the failure", r.loudness(), c.want)
				card := r.card(c.text)
				c.mend(r)
				wantEqual(r, "after the success", r.loudness(), settledAfterOne)
				r.wantText(r.refresh(card).Text, "Green again")
			})
		})
	}
}

func TestWhatIsNoFailurePagesNobody(t *testing.T) {
	t.Parallel()
	for name, happen := range map[string]func(*rig){
		"a preview":                    deploysTo("Preview – shop", "failure"),
		"a branch named like a tag":    finishes(fakehub.RunSpec{Branch: "v1.0.0"}, "failure"),
		"a run that a person cancels":  finishes(fakehub.RunSpec{}, "cancelled"),
		"a release that one cancels":   finishes(fakehub.RunSpec{Tag: "v1.0.0"}, "cancelled"),
		"a run that a newer one stops": func(r *rig) { r.repo.StartRun(fakehub.RunSpec{}).Cancel(fakehub.ReplacedByNewer) },
		"a cancelled run with a newer one, whose cause may not be read": func(r *rig) {
			r.removeTokenPermissions(fakehub.Checks)
			run := r.repo.StartRun(fakehub.RunSpec{})
			r.repo.StartRun(fakehub.RunSpec{})
			run.Cancel(fakehub.ReplacedByNewer)
		},
		"a status on a commit that is no longer the head": func(r *rig) {
			old := r.repo.Commit()
			r.repo.Commit()
			r.repo.SetStatus(old, "ci/outside", "failure")
		},
		"a release that fails after a later one has passed": func(r *rig) {
			run := r.repo.StartRun(fakehub.RunSpec{Tag: "v1.0.0"})
			finishes(fakehub.RunSpec{Tag: "v1.0.1"}, "success")(r)
			r.hearOfFailures()
			run.Finish("failure")
		},
		"a deployment that is rejected at once": func(r *rig) {
			r.repo.StartRun(fakehub.RunSpec{}).AwaitReview(productionReviewedBy("maintainer")).Reject("maintainer")
		},
	} {
		t.Run(name, func(t *testing.T) {
			hearingEitherWay(t, func(r *rig) {
				happen(r)
				wantEqual(r, "the chat", r.loudness(), noCard)
			})
		})
	}
}

func TestOnesOwnRejectOfADeploymentPagesNobody(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]fakehub.RunSpec{"main": {}, "a tag": {Tag: "v1.0.0"}} {
		t.Run(name, func(t *testing.T) {
			hearingEitherWay(t, func(r *rig) {
				run := r.repo.StartRun(spec)
				run.AwaitReview(productionReviewedBy("maintainer"))
				r.hearOfFailures()
				r.press(r.card("Deploy to production"), "Reject", "Confirm")
				wantEqual(r, "after Reject", r.loudness(), settledAfterOne)

				run.Rerun("maintainer")
				run.Finish("failure")
				wantEqual(r, "after the next attempt has really failed", r.loudness(), "1 urgent of 1 open, 2 sounded")
			})
		})
	}
}

func TestACancelledDeploymentIsNoFailureThoughItsRunHasStartedAgain(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		run := r.repo.StartRun(fakehub.RunSpec{Branch: "release"})
		run.AwaitReview(productionReviewedBy("maintainer")).Approve("maintainer")
		r.advance(time.Minute)
		r.hook.SetMode(fakehub.Hold)
		run.Finish("cancelled")
		r.advance(time.Minute)
		run.Rerun("maintainer")
		r.hook.Release()
		r.advance(time.Hour)
		r.wantNoCard("Deployment to production")
	}, pollingOff)
}

func TestAFailedDeploymentAndItsRunSoundOnce(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		run := r.repo.StartRun(fakehub.RunSpec{})
		deployment := run.AwaitReview(productionReviewedBy("maintainer"))
		r.hearOfFailures()
		deployment.Approve("maintainer")
		run.Finish("failure")
		wantEqual(r, "the chat, with the sound of the wait", r.loudness(), "2 urgent of 2 open, 2 sounded")
		r.card("Deployment to production", "✗ build › Run tests")
	})
}

func TestOnlyATagsSuccessSettlesTheOneCardForAllTags(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		finishes(fakehub.RunSpec{Tag: "v1.0.0"}, "failure")(r)
		r.hearOfFailures()
		second := r.repo.StartRun(fakehub.RunSpec{Tag: "v1.0.1"})
		second.Finish("failure")
		finishes(fakehub.RunSpec{}, "success")(r)
		finishes(fakehub.RunSpec{Branch: "feature"}, "success")(r)
		wantEqual(r, "the chat", r.loudness(), oneUrgentCard)

		r.press(r.card("CI on v1.0.1", "2 failures"), "Rerun")
		r.hearOfFailures()
		r.card("Now running: run 2, attempt 2")
		second.Finish("success")
		wantEqual(r, "after the rerun", r.loudness(), settledAfterOne)
	})
}

func TestDependabotsJobsShareOneSilentCardUntilEachEcosystemPasses(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		finishes(dependabotJob("npm_and_yarn in /web for lodash - Update #1"), "failure")(r)
		finishes(dependabotJob("docker in /. - Update #2"), "failure")(r)
		wantEqual(r, "after two failures", r.loudness(), oneSilentCard)
		card := r.card("Dependabot's update jobs", "✗ npm_and_yarn in", "✗ docker in")
		r.wantNoText(strings.Join(card.Labels(), " "), "Rerun")

		finishes(dependabotJob("docker in /. - Update #3"), "success")(r)
		finishes(dependabotJob("go_modules in /. - Update #4"), "success")(r)
		wantEqual(r, "after other ecosystems have passed", r.loudness(), oneSilentCard)
		r.wantText(r.refresh(card).Text, "npm_and_yarn")
		r.wantNoText(r.refresh(card).Text, "docker")

		finishes(dependabotJob("npm_and_yarn in /web - Update #5"), "success")(r)
		wantEqual(r, "after all have passed", r.loudness(), noCard)
	})
}

func TestAScheduledFailureNeitherHidesNorCalmsARedMain(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		nightly := finishes(fakehub.RunSpec{Event: "schedule"}, "failure")
		nightly(r)
		wantEqual(r, "at night", r.loudness(), oneSilentCard)
		finishes(fakehub.RunSpec{}, "failure")(r)
		wantEqual(r, "after a push has failed", r.loudness(), oneUrgentCard)
		nightly(r)
		wantEqual(r, "after the next scheduled run", r.loudness(), oneUrgentCard)
	}, "PAGER_QUIET_HOURS=22:00-07:00") // a bubble's clock starts at midnight
}

func TestOneCommitThatBreaksThreeWorkflowsSoundsOnce(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		first := r.repo.StartRun(fakehub.RunSpec{Workflow: "Test"})
		lint := r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint", SameCommitAs: first})
		slow := r.repo.StartRun(fakehub.RunSpec{Workflow: "Browsers", SameCommitAs: first})
		first.Finish("failure")
		lint.Finish("failure")
		r.advance(40 * time.Minute)
		slow.Finish("failure")
		r.advance(time.Hour)
		wantEqual(r, "after one commit", r.loudness(), "3 urgent of 3 open, 1 sounded")

		finishes(fakehub.RunSpec{Workflow: "Docs"}, "failure")(r)
		wantEqual(r, "after another", r.loudness(), "4 urgent of 4 open, 2 sounded")
	})
}

func TestACommitSoundsAgainOnceItsFirstAlarmIsOver(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		flaky := r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint"})
		slow := r.repo.StartRun(fakehub.RunSpec{Workflow: "Test", SameCommitAs: flaky})
		flaky.Finish("failure")
		r.hearOfFailures()
		r.press(r.card("Lint"), "Done")
		slow.Finish("failure")
		wantEqual(r, "the chat", r.loudness(), "1 urgent of 1 open, 2 sounded")
	})
}

// whoseTurn lists the turns of the items about a run, as person:reason. Anyone's has no person.
func (r *rig) whoseTurn(url string) string {
	r.hearOfFailures()
	var turns []string
	for _, story := range r.stories(url) {
		for _, turn := range r.record(story.Item).Turns(time.Now()) {
			turns = append(turns, turn.Person+":"+string(turn.Reason))
		}
	}
	slices.Sort(turns)
	return strings.Join(turns, " ")
}

func TestARedCardKeepsTheCommitThatFirstBrokeItAndIsItsAuthorsTurn(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		first := r.repo.StartRun(fakehub.RunSpec{By: "teammate"})
		first.Finish("failure")
		r.hearOfFailures()
		commit := r.record(r.stories(first.URL())[0].Item).Workflow.Red.Commit
		finishes(fakehub.RunSpec{By: "maintainer"}, "failure")(r)
		wantEqual(r, "turns", r.whoseTurn(first.URL()), ":other teammate:broke")
		r.card("👉 Anyone's turn\n👉 teammate's turn\nTheir commit turned it red")
		r.card("First red at " + commit[:7] + " — teammate")
	}, people)
}

func TestABreakingMergeIsTheTurnOfThePullRequestsAuthorIfThatIsOneOfTheTeam(t *testing.T) {
	t.Parallel()
	for author, want := range map[string]string{"teammate": "teammate", "visitor": "maintainer"} {
		t.Run(author, func(t *testing.T) {
			hearingEitherWay(t, func(r *rig) {
				pull := r.repo.OpenPull(fakehub.PullSpec{By: author, Title: "A change"})
				pull.Merge("maintainer")
				run := r.repo.StartRun(fakehub.RunSpec{By: "maintainer", MergeOf: pull})
				run.Finish("failure")
				wantEqual(r, "turns", r.whoseTurn(run.URL()), ":other "+want+":broke")
			}, people)
		})
	}
}

func TestOneCommitSoundsOnceForItsAuthorToo(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		r.startBot(teammate)
		first := r.repo.StartRun(fakehub.RunSpec{By: "teammate", Workflow: "Test"})
		second := r.repo.StartRun(fakehub.RunSpec{By: "teammate", Workflow: "Lint", SameCommitAs: first})
		first.Finish("failure")
		r.advance(20 * time.Minute)
		second.Finish("failure")
		r.advance(20 * time.Minute)
		r.privateNotice(teammate, "Lint on main")
		r.wantSounds(1, 0, 0)
	}, "PAGER_PEOPLE=1001:maintainer,1003:teammate")
}

func TestRefusedDeploymentsAndChecksCostOnlyThatKnowledge(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.removeTokenPermissions(fakehub.Deployments, fakehub.Checks)
		deploysTo("production", "failure")(r)
		r.repo.SetStatus(r.repo.Commit(), "ci/outside", "failure")
		r.advance(2 * time.Hour)
		r.wantText(r.card().Text, "ci/outside on main")
		r.wantText(r.wantHealth(exitOK), "results of deployments in acme/shop", "checks of the default branch in acme/shop")
	})
}

func TestAWaitingDeploymentIsItsRequiredReviewersTurn(t *testing.T) {
	t.Parallel()
	for want, environment := range map[string]fakehub.Environment{
		"maintainer:deployment teammate:deployment": productionReviewedBy("Teammate", "maintainer"),
		"reviewer:deployment":                       {Name: "production", Teams: map[string][]string{"backend": {"reviewer"}}},
		":other":                                    productionReviewedBy("somebody-else"),
	} {
		t.Run(want, func(t *testing.T) {
			hearingEitherWay(t, func(r *rig) {
				run := r.repo.StartRun(fakehub.RunSpec{})
				run.AwaitReview(environment)
				wantEqual(r, "turns", r.whoseTurn(run.URL()), want)
			}, people)
		})
	}
}

func TestARuleCanMatchARunsEvent(t *testing.T) {
	t.Parallel()
	hearingEitherWay(t, func(r *rig) {
		finishes(fakehub.RunSpec{Workflow: "Dispatched", Event: "workflow_dispatch"}, "failure")(r)
		r.repo.StartRun(fakehub.RunSpec{Workflow: "Backup", Event: "schedule"}).Cancel(fakehub.TimeLimitPassed)
		wantEqual(r, "the chat", r.loudness(), oneUrgentCard)
		r.card("Backup on main")
	}, "[[rules]]\nevent = 'schedule'\naction = 'urgent'\n[[rules]]\nkind = 'workflow'\naction = 'drop'")
}

func TestTwoRejectionsWhileGitHubIsDownLeaveNoRedCardOnceItIsBack(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		run := r.repo.StartRun(fakehub.RunSpec{Branch: "release"})
		mend := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		run.AwaitReview(productionReviewedBy("maintainer")).Reject("maintainer")
		r.advance(time.Minute)
		run.Rerun("maintainer")
		run.AwaitReview(productionReviewedBy("maintainer")).Reject("maintainer")
		r.advance(time.Minute)
		mend()
		r.advance(time.Hour)
		wantEqual(r, "open cards of the failure", r.openCardCount("Deployment to production"), 0)
	}, pollingOff)
}
