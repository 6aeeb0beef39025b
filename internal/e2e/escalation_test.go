package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

const twoRounds = "PAGER_ONCALL_ROUNDS=2"

func TestAnUnansweredUrgentCardGoesRoundThePeopleAndThenTellsTheGroup(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.telegram.SetBlocked(reviewer, true)
		r.breakMain("CI")
		card := r.itemCard("CI on main")
		wantEqual(r, "the card is silent", card.Silent, true)
		r.wantText(card.Text, "Paged maintainer", "Next: Reviewer at 00:10")
		r.wantText(r.lastWith(maintainerID, "🚨").Text, "1 urgent item needs you", "acme/shop · CI on main")
		r.advance(11 * time.Minute)
		r.wantText(r.refresh(card).Text, "Paged maintainer, Reviewer", "Next: teammate at 00:20")
		r.advance(3 * time.Hour)
		r.wantPages("0 maintainer, 10 @reviewer, 20 teammate, 30 maintainer, 40 @reviewer, 50 teammate, 60 nobody answered")
		r.wantText(r.refresh(card).Text, "Nobody answered")
		wantEqual(r, "the run", r.runs("escalate")[0].Status, flow.Succeeded)
	}, twoRounds)
}

func TestWithoutARotationAnUrgentCardSoundsOnce(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		wantEqual(r, "sounds", r.soundsDuring(func() { r.breakMain("CI") }), 1)
		r.wantPages("")
		r.wantText(r.sendCommand("/oncall").Text, "There is no rotation")
	}, pollingOff)
}

func TestASoleUserIsPagedAgainUntilTheyAnswer(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.Start(r.person)
		r.breakMain("CI")
		r.advance(15 * time.Minute)
		r.press(r.lastWith(maintainerID, "🚨"), "Ack")
		r.advance(time.Hour)
		r.wantPages("0 maintainer, 10 maintainer")
		wantEqual(r, "sounds", r.soundsIn(maintainerID), 2)
	}, pollingOff, "PAGER_ONCALL_PEOPLE=maintainer", fmt.Sprint("PAGER_TELEGRAM_CHAT=", maintainerID))
}

func TestNobodyIsPagedAfterAnAnswer(t *testing.T) {
	t.Parallel()
	presses := func(buttons ...string) func(*rig) {
		return func(r *rig) { r.pressAs(teammate, r.itemCard("CI on main"), buttons...) }
	}
	for name, answer := range map[string]func(*rig){
		"Ack on the card":        presses("Ack"),
		"Ack on an earlier page": func(r *rig) { r.press(r.lastWith(maintainerID, "🚨"), "Ack") },
		"Ack on the last page":   func(r *rig) { r.pressAs(reviewer, r.lastWith(reviewer.ID, "🚨"), "Ack") },
		"Done":                   presses("Done"),
		"Later":                  presses("Later", "4h"),
		"Ignore":                 presses("Ignore"),
		"an action":              presses("Rerun"),
		"a green run":            func(r *rig) { r.repo.StartRun(fakehub.RunSpec{}).Finish("success") },
	} {
		t.Run(name, func(t *testing.T) {
			withRotation(t, func(r *rig) {
				r.breakMain("CI")
				r.advance(19 * time.Minute)
				answer(r)
				r.waitIdle()
				wantEqual(r, "the run", r.runs("escalate")[0].Status, flow.Stopped)
				r.advance(2 * time.Hour)
				r.wantPages("0 maintainer, 10 reviewer")
				for _, person := range []int64{maintainerID, reviewer.ID} {
					r.wantButtons(r.lastWith(person, "needs no answer now"))
				}
			})
		})
	}
}

func TestAnAckDoesNotExpireAndTheDigestShowsIt(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.breakMain("CI")
		r.press(r.lastWith(maintainerID, "🚨"), "Ack")
		r.wantText(r.itemCard("CI on main").Text, "Maintainer is on it")
		r.restartAfter(100 * day)
		r.breakMain("CI") // more of the same
		r.advance(time.Hour)
		r.wantPages("0 maintainer")
		r.wantText(r.tellBot(teammate, "/digest"), "Urgent, and still open", "CI on main · 100 days · acknowledged by Maintainer")
	})
}

func TestEachNewUrgentCardClearsTheAckAndEscalatesAfresh(t *testing.T) {
	t.Parallel()
	secret := func(r *rig) { r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "api_key"}) }
	red := func(r *rig) { r.breakMain("CI") }
	for name, c := range map[string]struct {
		title       string
		first, next func(*rig)
	}{
		"a new secret": {title: "Security alerts", first: secret, next: secret},
		"a new red streak": {title: "CI on main", first: red, next: func(r *rig) {
			r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
			r.waitIdle()
			red(r)
		}},
		"a return from Later": {title: "CI on main", first: red, next: func(r *rig) {
			r.press(r.itemCard("CI on main"), "Later")
			r.advance(time.Hour)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			withRotation(t, func(r *rig) {
				c.first(r)
				r.press(r.itemCard(c.title), "Ack")
				r.advance(5 * time.Minute)
				c.next(r)
				r.advance(11 * time.Minute)
				var paged []string
				for _, page := range r.pages() {
					paged = append(paged, page.to)
				}
				wantEqual(r, "the pages", strings.Join(paged, " "), "maintainer maintainer reviewer")
				r.wantNoText(r.itemCard(c.title).Text, "is on it")
				r.press(r.itemCard(c.title), "Ack")
				r.wantText(r.itemCard(c.title).Text, "is on it")
			}, laterInAnHour)
		})
	}
}

func TestARerunThatFailsPagesWhoeverPressedIt(t *testing.T) {
	t.Parallel()
	for name, buttons := range map[string][]string{
		"alone": {"Rerun"}, "after Ack": {"Ack", "Rerun"}, "before Done": {"Rerun", "Done"},
	} {
		t.Run(name, func(t *testing.T) {
			withRotation(t, func(r *rig) {
				run := r.breakMain("CI")
				r.pressAs(teammate, r.itemCard("CI on main"), buttons...)
				r.advance(30 * time.Minute)
				run.Finish("failure")
				r.advance(21 * time.Minute)
				r.wantPages("0 maintainer, 30 teammate, 40 maintainer, 50 reviewer")
			})
		})
	}
}

func TestAfterDowntimeAnEscalationTakesOnlyTheStepThatIsDue(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.breakMain("CI")
		r.advance(time.Minute)
		r.restartAfter(4 * time.Minute)
		r.advance(6 * time.Minute)
		r.restartAfter(10 * time.Hour)
		r.advance(11 * time.Minute)
		r.wantPages("0 maintainer, 10 reviewer, 611 teammate, 621 maintainer")
	})
}

func TestAPageOutlastsAnOutageOfTelegram(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.breakMain("CI")
		r.advance(time.Minute)
		fix := r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Effect: fakegram.Refuse(502, "Bad Gateway")})
		r.advance(44 * time.Minute)
		fix()
		r.advance(11 * time.Minute)
		r.wantPages("0 maintainer, 45 reviewer, 55 teammate")
	})
}

func TestPeopleAreLookedUpWhenAStepFires(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.breakMain("CI")
		r.advance(time.Minute)
		r.reload("PAGER_ONCALL_PEOPLE=maintainer,teammate")
		r.advance(10 * time.Minute)
		r.reload("PAGER_ONCALL_PEOPLE=")
		r.advance(time.Hour)
		r.wantPages("0 maintainer, 10 teammate")
		r.wantNoText(r.itemCard("CI on main").Text, "Next")
	})
}

func TestWhoeverIsAwayOrCannotBeReachedIsSkippedAtOnce(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.tellBot(r.person, "/away 2d")
		r.telegram.Leave(mainChat, reviewer)
		broke := time.Now()
		r.breakMain("CI")
		r.wantPages("0 teammate")
		wantEqual(r, "the page came within a second", r.pages()[0].At.Sub(broke) <= time.Second, true)
		r.wantText(r.itemCard("CI on main").Text, "Skipped maintainer (away), Reviewer (cannot be reached)")
		wantEqual(r, "messages to one who has left the group", len(r.messagesWith(reviewer.ID, "CI")), 0)

		r.tellBot(teammate, "/away 2d")
		r.advance(time.Hour)
		r.wantPages("0 teammate, 10 group, 20 nobody answered")
	}, twoRounds)
}

func TestSomeoneWhoNeverJoinedTheGroupHoldsNoPageUp(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.joinAndStart(reviewer)
		r.breakMain("CI")
		r.wantPages("0 reviewer")
	}, threeOnCall, pollingOff)
}

func TestSeveralUrgentItemsMakeOnePageEachTime(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		for i := range 12 {
			r.breakMain(fmt.Sprint("Job ", i))
		}
		r.advance(11 * time.Minute)
		r.wantPages("0 maintainer, 10 reviewer")
		page := r.lastWith(reviewer.ID, "🚨")
		r.wantText(page.Text, "12 urgent items need you", "and 2 more")

		r.breakMain("Late")
		r.wantText(r.lastWith(maintainerID, "🚨").Text, "13 urgent items need you", "Late on main")
		r.wantText(r.pressAs(reviewer, page, "Ack").Text, "12 items")
		r.advance(10 * time.Minute)
		r.wantPages("0 maintainer, 10 reviewer, 11 maintainer, 21 reviewer")
		r.wantText(r.lastWith(reviewer.ID, "🚨").Text, "1 urgent item needs you", "Late on main")
	})
}

func TestAckOnAPageAnswersOnlyForWhatItShowed(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.breakMain("CI")
		seen := r.lastWith(maintainerID, "🚨")
		r.breakMain("Lint")
		r.waitIdle()
		r.wantText(r.pressStale(seen, "Ack").Text, "1 item")
		r.wantText(r.pressStale(seen, "Ack").Text, "out of date")
		r.wantText(r.press(seen, "Ack").Text, "1 item")

		r.breakMain("Docs") // within the seconds of the first page, which has been answered
		r.wantPages("0 maintainer, 0 maintainer")
	})
}

func TestOneCommitThatBreaksSeveralWorkflowsPagesOnce(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		var run *fakehub.Run
		fail := func(workflow string) {
			run = r.repo.StartRun(fakehub.RunSpec{Workflow: workflow, By: "teammate", SameCommitAs: run})
			run.Finish("failure")
			r.advance(2 * time.Minute)
		}
		fail("CI")
		wantEqual(r, "the author's notice is silent", r.lastWith(teammate.ID, "Your commit").Silent, false)
		fail("Lint")
		r.wantText(r.press(r.lastWith(maintainerID, "🚨"), "Ack").Text, "2 items")
		fail("Docs")
		r.advance(time.Hour)
		r.wantPages("0 maintainer")
		wantEqual(r, "sounds in the group", r.soundCount(), 0)
	})
}

func TestWhoeverIsPagedForTheirOwnCommitHearsOneSound(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{By: "maintainer"}).Finish("failure")
		r.advance(time.Minute)
		wantEqual(r, "sounds", r.soundsIn(maintainerID), 1)
	})
}

func TestAPageInAGroupThatTurnsPublicIsDeletedAndTheNextNamesNothing(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.telegram.Join(mainChat, r.person, reviewer, teammate)
		r.repo.SetPrivate("maintainer", true)
		r.breakMain("Hush")
		r.wantText(r.lastWith(mainChat, "1 urgent item").Text, "Hush")
		r.setPublic(true)
		r.advance(5 * time.Minute)
		r.wantPages("0 @maintainer, 10 @reviewer")
		r.wantNoText(r.visibleText(), "Hush", "acme/shop")
	}, threeOnCall, pollingOff)
}

func TestAPageLeavesOnTimeDuringAStorm(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.breakMain("CI")
		r.advance(50 * time.Second)
		for i := range 40 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), "")
		}
		r.advance(20 * time.Second)
		pages := r.pages()
		if len(pages) != 2 || pages[1].At.Sub(pages[0].At) > time.Minute+time.Second {
			r.t.Errorf("the pages: %+v", pages)
		}
	}, rateLimitsOn, "PAGER_ONCALL_WAIT=1m")
}

func TestAPracticeCardEscalatesAndTouchesNothingOnGitHub(t *testing.T) {
	t.Parallel()
	withRotation(t, func(r *rig) {
		r.wantText(r.tellBot(teammate, "/oncall test"), "practice card is coming")
		r.advance(11 * time.Minute)
		card := r.itemCard("Practice card")
		r.press(card, "Ack", "Later", "1h", "Undo", "Done")
		r.advance(time.Hour)
		r.wantPages("0 maintainer, 10 reviewer")
		r.wantText(r.refresh(card).Text, "Done, says Maintainer")
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
	})
}

// escalationScenario wants each person paged before the Ack, and nobody after it. A crash
// between a page and its record repeats that page.
func escalationScenario(r *crashRig) func(*rig) {
	r.telegram.Join(mainChat, r.person, reviewer, teammate)
	r.telegram.Start(r.person)
	r.waitIdle()
	r.step(func() { r.breakMain("CI") })
	for tries := 0; tries < 3 && len(r.messagesWith(mainChat, "needs Reviewer")) == 0; tries++ {
		r.longStep(time.Minute, func() {})
	}
	var pagesAtAck int
	page := r.lastWith(mainChat, "needs Reviewer")
	r.step(func() {
		pagesAtAck = len(r.pages())
		_, err := r.telegram.Press(reviewer, page, label(page, "Ack"))
		r.must(err)
	})
	return func(r *rig) {
		r.advance(5 * time.Minute)
		wantEqual(r, "the first page", r.pages()[0].to, "maintainer")
		wantEqual(r, "pages after the Ack", len(r.pages())-pagesAtAck, 0)
		r.wantText(r.itemCard("CI on main").Text, "Reviewer is on it")
	}
}
