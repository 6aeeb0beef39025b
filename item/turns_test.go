package item_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/item"
)

// Ann and Bob are the team, and acme/backend. The visitor is an outsider.

// writes adds a comment or a review, as changed by the options.
func writes(login string, verb item.Verb, options ...func(*story, *item.ThreadEvent)) step {
	return func(s *story) {
		id := commentAt(s.now)
		event := item.ThreadEvent{
			Activity: item.Activity{Stamp: item.Stamp{At: s.now, Seq: id}, Verb: verb, Node: "IC"},
			Comment:  id,
			Content:  item.Text{Stamp: item.Stamp{At: s.now}, Body: login},
		}
		for _, e := range s.it.Thread.Timeline {
			if e.Verb == item.Assigned && !e.Withdrawn {
				event.Assignees = append(event.Assignees, e.Target)
			}
		}
		for _, option := range options {
			option(s, &event)
		}
		s.applyEvent(login, event, item.Thread{Header: s.it.Thread.Header})
	}
}

func says(login string, mentions ...string) step {
	return writes(login, item.Commented, func(_ *story, e *item.ThreadEvent) { e.Mentions = mentions })
}

func thanks(login string) step {
	return writes(login, item.Commented, func(_ *story, e *item.ThreadEvent) { e.Thanks = true })
}

func commands(login string) step {
	return writes(login, item.Commented, func(_ *story, e *item.ThreadEvent) { e.Command = true })
}

// firstOnLine is the id of a comment that is a story's second step.
var firstOnLine = commentAt(noon.Add(time.Second))

// saysOnLine comments in the review thread that the story's second step begins.
func saysOnLine(login string) step {
	return writes(login, item.Commented, func(_ *story, e *item.ThreadEvent) { e.Root, e.Review = firstOnLine, e.Seq })
}

func resolves(s *story) {
	resolved := item.ResolvedThreads{Stamp: s.stamp(), Roots: []int64{firstOnLine}}
	s.apply(item.KindPull, item.Facts{Thread: &item.Thread{Pull: item.Pull{Resolved: resolved}}})
}

func requests(login string, verb item.Verb, target string, withdrawn bool) step {
	return func(s *story) {
		event := item.ThreadEvent{Activity: item.Activity{Verb: verb, Target: target}, Withdrawn: withdrawn}
		s.applyEvent(login, event, item.Thread{})
	}
}

func assigns(login, target string) step   { return requests(login, item.Assigned, target, false) }
func unassigns(login, target string) step { return requests(login, item.Assigned, target, true) }
func asks(login, target string) step      { return requests(login, item.AskedForReview, target, false) }

func listsReviewers(names ...string) step {
	return func(s *story) {
		reviewers := item.Reviewers{Stamp: s.stamp(), Names: names}
		s.apply(item.KindPull, item.Facts{Thread: &item.Thread{Pull: item.Pull{Reviewers: reviewers}}})
	}
}

func ends(login string, how item.Verb) step {
	return func(s *story) {
		changesHeader(func(h *item.ThreadHeader) { h.Ended, h.EndedAt = how, s.now })(s)
		s.applyEvent(login, item.ThreadEvent{Activity: item.Activity{Verb: how}}, item.Thread{Header: s.it.Thread.Header})
	}
}

func reopens(login string) step {
	return func(s *story) {
		changesHeader(func(h *item.ThreadHeader) { h.Ended, h.EndedAt = "", time.Time{} })(s)
		does(login, item.Reopened)(s)
	}
}

func annPushesHead(head string) step {
	return func(s *story) {
		pull := item.Pull{Refs: item.PullRefs{Stamp: s.stamp(), Head: head, Base: "main"}}
		s.applyEvent("ann", item.ThreadEvent{Activity: item.Activity{Verb: item.Pushed}}, item.Thread{Pull: pull})
	}
}

// whoseTurn returns the turns that wait, as in "ann:mention anyone:outsider".
func (s *story) whoseTurn() string {
	var turns []string
	for _, turn := range s.it.Turns(s.now) {
		person := turn.Person
		if person == item.Anyone {
			person = "anyone"
		}
		turns = append(turns, fmt.Sprint(person, ":", turn.Reason))
	}
	slices.Sort(turns)
	return strings.Join(turns, " ")
}

var (
	annsIssue = opens(item.KindIssue, "ann")
	annsPull  = opens(item.KindPull, "ann")

	mergeable     = item.CheckVersions{MergeState: "clean"}
	checksFail    = hasChecks(item.Checks{Failed: []string{"lint"}, Versions: mergeable})
	checksRun     = hasChecks(item.Checks{Pending: 1, Versions: mergeable})
	checksPass    = hasChecks(item.Checks{Passed: 1, Versions: mergeable})
	checksAreLost = hasChecks(item.Checks{Unreadable: true})
	conflicts     = hasChecks(item.Checks{Blockers: item.Blockers{Conflicts: true}, Versions: item.CheckVersions{MergeState: "dirty"}})
)

func TestWhoseTurnItIs(t *testing.T) {
	const bot = "helper[bot]"
	var (
		draft     = changesHeader(func(h *item.ThreadHeader) { h.Draft = true })
		release   = changesHeader(func(h *item.ThreadHeader) { h.Labels = []string{"autorelease: pending"} })
		woken     = routed(item.Routing{Level: item.LevelPage, Explicit: true})
		urgent    = routed(item.Routing{Level: item.LevelUrgent, Explicit: true})
		botsPull  = opens(item.KindPull, bot)
		update    = opens(item.KindPull, "dependabot[bot]")
		objects   = writes("bob", item.RequestedChanges)
		approves  = writes("bob", item.Approved)
		annPushes = annPushesHead("def")
		dropped   = does(bot, item.Dequeued)

		byBob = item.Reviews{Approvers: []string{"bob"}}
		ready = hasChecks(item.Checks{Passed: 1, Reviews: byBob})
	)
	type story struct {
		name  string
		steps []step
		want  string
	}
	for rule, stories := range map[string][]story{
		"an outsider waits until a maintainer answers in words": {
			{"an opening", []step{issue}, "anyone:outsider"},
			{"an answer", []step{issue, says("ann")}, ""},
			{"thanks are an answer", []step{issue, thanks("ann")}, ""},
			{"a command is none", []step{issue, commands("ann")}, "anyone:outsider"},
			{"nor is a bot's comment", []step{issue, says(bot)}, "anyone:outsider"},
			{"nor a maintainer's push", []step{pullRequest, annPushes}, "anyone:outsider"},
			{"a comment", []step{issue, says("ann"), says("visitor")}, "anyone:outsider"},
			{"only thanks", []step{issue, says("ann"), thanks("visitor")}, ""},
			{"a push", []step{pullRequest, says("ann"), pushes("def")}, "anyone:outsider"},
			{"marked ready", []step{pullRequest, says("ann"), does("visitor", item.MarkedReady)}, "anyone:outsider"},
			{"a reopening", []step{issue, ends("ann", item.Closed), reopens("visitor")}, "anyone:outsider"},
			{"marked ready by a maintainer", []step{pullRequest, does("ann", item.MarkedReady)}, ""},
			{"a draft", []step{pullRequest, draft, pushes("ghi")}, ""},
		},
		"some turns last whatever is said": {
			{"held runs", []step{pullRequest, holdsRun, says("ann")}, "anyone:held_runs"},
			{"a release", []step{botsPull, release, says("ann")}, "anyone:release"},
			{"an approval", []step{pullRequest, approves, says("visitor"), says("ann")}, "anyone:approved"},
			{"until the merge", []step{pullRequest, approves, ends("ann", item.Merged)}, ""},
		},
		"who is mentioned or assigned has a turn until they write": {
			{"a mention", []step{annsIssue, says("ann", "bob")}, "bob:mention"},
			{"another's comment", []step{issue, says("visitor", "bob"), says("ann")}, "bob:mention"},
			{"their comment", []step{issue, says("ann", "bob"), says("bob")}, ""},
			{"a team", []step{issue, says("visitor", "acme/backend")}, "ann:mention anyone:outsider bob:mention"},
			{"a teammate's comment", []step{issue, says("visitor", "acme/backend"), says("bob")}, ""},
			{"no such team", []step{annsIssue, says("ann", "acme/ui", "other/ui")}, ""},
			{"a bot's mention", []step{annsIssue, says(bot, "bob")}, ""},
			{"a deleted mention", []step{annsIssue, says("ann", "bob"), deletesComment(1)}, ""},
			{"an assignment", []step{annsIssue, assigns("ann", "bob")}, "bob:assignment"},
			{"a bot's, on its own issue", []step{opens(item.KindIssue, bot), assigns(bot, "bob")}, "bob:assignment"},
			{"an answered one", []step{issue, assigns("ann", "bob"), says("bob")}, ""},
			{"a withdrawn one", []step{annsIssue, assigns("ann", "bob"), unassigns("ann", "bob")}, ""},
		},
		"a request for a review lasts while GitHub lists it": {
			{"a request", []step{annsPull, asks("ann", "bob"), listsReviewers("Bob")}, "bob:review"},
			{"a plain comment", []step{botsPull, asks("ann", "bob"), says("bob")}, "bob:review"},
			{"a review", []step{botsPull, asks("ann", "bob"), objects}, ""},
			{"no longer listed", []step{annsPull, asks("ann", "bob"), listsReviewers()}, ""},
			{"a team, without the author", []step{annsPull, asks(bot, "acme/backend"), listsReviewers("/backend")}, "bob:review"},
			{"a teammate's review", []step{botsPull, asks(bot, "acme/backend"), objects}, ""},
			{"a team with none of the people", []step{annsPull, asks("ann", "acme/frontend")}, ""},
			{"a team of unknown members", []step{annsPull, asks("ann", "other/ops")}, "anyone:review"},
			{"a bot's draft", []step{botsPull, draft, asks(bot, "ann")}, "ann:review"},
			{"closed and reopened", []step{annsPull, asks("ann", "bob"), ends("ann", item.Closed), reopens("ann")}, "bob:review"},
		},
		"the author and the assignees hear from other humans": {
			{"a colleague's comment", []step{annsPull, says("bob")}, "ann:comment"},
			{"an outsider's", []step{annsIssue, says("visitor")}, "ann:comment anyone:outsider"},
			{"a review", []step{annsPull, objects}, "ann:comment"},
			{"a dismissed review", []step{annsPull, objects, does("bob", item.ReviewDismissed)}, ""},
			{"a bot's comment", []step{annsPull, says(bot)}, ""},
			{"only thanks", []step{annsPull, thanks("bob")}, ""},
			{"a mention is one turn", []step{annsPull, says("bob", "ann")}, "ann:mention"},
			{"they write", []step{annsPull, says("bob"), says("ann")}, ""},
			{"they push", []step{annsPull, says("bob"), annPushes}, ""},
			{"an assignee", []step{issue, assigns("bob", "bob"), says("ann")}, "bob:comment"},
			{"one no longer", []step{issue, assigns("bob", "bob"), says("ann"), unassigns("bob", "bob")}, ""},
			{"closed unmerged", []step{annsPull, ends("bob", item.Closed)}, "ann:closed"},
			{"merged", []step{annsPull, ends("bob", item.Merged)}, ""},
			{"their issue closed", []step{annsIssue, ends("bob", item.Closed)}, ""},
			{"after the closing", []step{annsPull, ends("ann", item.Merged), says("bob"), waits(2 * day)}, "ann:comment"},
			{"that lapses", []step{annsPull, ends("ann", item.Merged), says("bob"), waits(3 * day)}, ""},
			{"as does the closing", []step{annsPull, ends("bob", item.Closed), waits(3 * day)}, ""},
			{"but not in an open thread", []step{annsPull, says("bob"), waits(30 * day)}, "ann:comment"},
		},
		"a reviewer hears of answers and of fixes": {
			{"a reply", []step{annsPull, saysOnLine("bob"), saysOnLine("ann")}, "bob:reply"},
			{"they write", []step{annsPull, saysOnLine("bob"), saysOnLine("ann"), says("bob")}, "ann:comment"},
			{"it is resolved", []step{annsPull, saysOnLine("bob"), saysOnLine("ann"), resolves}, ""},
			{"another's review thread", []step{annsPull, saysOnLine("visitor"), saysOnLine("ann")}, ""},
			{"a push", []step{annsPull, objects, annPushes}, "bob:fix"},
			{"a comment", []step{annsPull, objects, says("ann")}, "bob:fix"},
			{"after a further remark", []step{annsPull, objects, says("bob"), annPushes}, "bob:fix"},
			{"only once", []step{annsPull, objects, annPushes, says("bob"), annPushesHead("ghi")}, ""},
			{"for each review", []step{annsPull, objects, annPushes, objects, annPushesHead("ghi")}, "bob:fix"},
			{"not after an approval", []step{annsPull, objects, approves, annPushes}, ""},
		},
		"the state of a pull request is its author's turn": {
			{"failing checks", []step{annsPull, checksFail, says("ann")}, "ann:checks"},
			{"during a rerun", []step{annsPull, checksFail, checksRun}, "ann:checks"},
			{"they pass", []step{annsPull, checksFail, checksPass}, ""},
			{"a new commit", []step{annsPull, checksFail, annPushes, checksRun}, ""},
			{"a draft", []step{annsPull, draft, checksFail}, ""},
			{"an outsider's", []step{pullRequest, says("ann"), checksFail}, ""},
			{"a conflict", []step{annsPull, conflicts}, "ann:conflict"},
			{"it is mended", []step{annsPull, conflicts, annPushes, checksRun}, ""},
			{"approved and green", []step{annsPull, approves, ready, says("ann")}, "ann:ready"},
			{"approved, without checks", []step{annsPull, hasChecks(item.Checks{Reviews: byBob})}, "ann:ready"},
			{"not green yet", []step{annsPull, hasChecks(item.Checks{Pending: 1, Reviews: byBob})}, ""},
			{"dropped by the queue", []step{annsPull, dropped}, "ann:dequeued"},
			{"queued again", []step{annsPull, dropped, does("ann", item.Enqueued)}, ""},
			{"pushed to", []step{annsPull, dropped, annPushes}, ""},
		},
		"nobody gets a turn from their own doing": {
			{"a mention", []step{annsIssue, says("ann", "ann")}, ""},
			{"an assignment", []step{annsIssue, assigns("ann", "ann")}, ""},
			{"a closing", []step{annsPull, ends("ann", item.Closed)}, ""},
			{"leaving the queue", []step{annsPull, does("ann", item.Dequeued)}, ""},
		},
		"a dependency update is nobody's own": {
			{"its request", []step{update, asks(bot, "ann")}, ""},
			{"its assignee", []step{update, assigns(bot, "ann"), says("bob")}, ""},
			{"but a human may ask", []step{update, says("bob", "ann")}, "ann:mention"},
		},
		"closing ends the turns that began before": {
			{"all of them", []step{annsIssue, says("visitor", "bob"), assigns("ann", "bob"), ends("bob", item.Closed)}, ""},
			{"for good", []step{annsIssue, says("visitor", "bob"), ends("ann", item.Closed), reopens("ann")}, ""},
			{"not later ones", []step{issue, ends("ann", item.Closed), says("visitor", "bob")}, "anyone:outsider bob:mention"},
		},
		"a rule can give anyone's turn": {
			{"it wakes a thread", []step{annsIssue, woken}, "anyone:rule"},
			{"until an answer", []step{annsIssue, woken, says("ann")}, ""},
			{"an urgent one outlasts that", []step{issue, urgent, says("bob")}, "anyone:rule"},
			{"until it is closed", []step{issue, urgent, ends("bob", item.Closed)}, ""},
		},
	} {
		for _, c := range stories {
			t.Run(rule+"/"+c.name, func(t *testing.T) {
				if got := tell(t, c.steps...).whoseTurn(); got != c.want {
					t.Errorf("the turns are %q, want %q", got, c.want)
				}
			})
		}
	}
}

func TestATurnIsNewsOnlyOnce(t *testing.T) {
	objects := writes("bob", item.RequestedChanges)
	push := annPushesHead
	for _, c := range []struct {
		name          string
		before, after []step
		want          item.News
	}{
		{"checks that fail again", []step{annsPull, checksFail}, []step{checksRun, checksAreLost, checksFail}, item.NewsNone},
		{"those of a new commit", []step{annsPull, checksFail}, []step{push("def"), checksFail}, item.NewsRequest},
		{"a conflict that stays", []step{annsPull, conflicts}, []step{checksAreLost, push("def"), conflicts}, item.NewsNone},
		{"a new conflict", []step{annsPull, conflicts}, []step{checksPass, conflicts}, item.NewsRequest},
		{"a second fix", []step{annsPull, objects, push("def")}, []step{push("ghi"), says("ann")}, item.NewsNone},
		{"a dismissed review", []step{annsPull, says("bob"), objects}, []step{does("bob", item.ReviewDismissed)}, item.NewsNone},
		{"a deleted comment", []step{annsPull, says("bob"), says("bob", "ann")}, []step{deletesComment(2)}, item.NewsNone},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.before...)
			seen := s.it.Need(s.now).Seen()
			s.then(c.after...)
			if need := s.it.Need(s.now); !need.Open || need.NewsSince(seen) != c.want {
				t.Errorf("it is open: %t, and the news is %d, want %d", need.Open, need.NewsSince(seen), c.want)
			}
		})
	}
}

func TestATurnInAClosedThreadWakesItsItemToLapse(t *testing.T) {
	s := tell(t, annsPull, ends("bob", item.Closed))
	if got, want := s.it.Wake(s.now).At, noon.Add(time.Second+3*day); !got.Equal(want) {
		t.Errorf("it wakes at %v, want %v", got, want)
	}
}

func TestAFloodNeitherEndsATurnNorBringsOneBack(t *testing.T) {
	s := tell(t, annsPull, saysOnLine("bob"), saysOnLine("ann"), asks("ann", "bob"), says("visitor", "ann"), says("ann"))
	want := s.whoseTurn()
	began := int(s.now.Sub(noon).Seconds())
	const flood = 300
	for i := range flood {
		s.then(says(fmt.Sprint("spammer", i%50), "ann", "bob"))
	}
	for i := range flood {
		s.then(deletesComment(began + i))
	}
	if got := s.whoseTurn(); got != want || want != "bob:reply bob:review" {
		t.Errorf("the turns were %q, and are %q", want, got)
	}
	if kept := len(s.it.Thread.Timeline); kept > 25 {
		t.Errorf("%d entries are kept", kept)
	}
}

func TestNewsWithoutATurnIsALineForADigest(t *testing.T) {
	for _, c := range []struct {
		name   string
		before []step
		last   step
		want   string
	}{
		{"a maintainer's new thread", nil, annsIssue, "bob opened"},
		{"an outsider's", nil, issue, ""},
		{"a comment where they wrote", []step{issue, says("ann")}, says("bob"), "ann commented"},
		{"one where they did not", []step{issue}, says("bob"), ""},
		{"one that is their turn", []step{annsIssue}, says("bob"), ""},
		{"one that is anyone's", []step{issue, says("ann")}, says("visitor"), ""},
		{"a bot's", []step{issue, says("ann")}, says("helper[bot]"), ""},
		{"their pull request merged", []step{annsPull}, ends("bob", item.Merged), "ann merged"},
		{"by themselves", []step{annsPull}, ends("ann", item.Merged), ""},
		{"their issue closed", []step{annsIssue}, ends("bob", item.Closed), "ann closed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.before...)
			before := s.it
			s.then(c.last)
			var got []string
			for _, line := range s.it.DigestLines(before, annAndBob, s.now) {
				got = append(got, fmt.Sprint(line.Person, " ", line.Verb))
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("the lines are %q, want %q", got, c.want)
			}
		})
	}
}

func TestATurnThatIsSnoozedOrDroppedIsNeitherQuotedNorAddressed(t *testing.T) {
	dropsMentions := item.Routing{ByReason: map[item.TurnReason]item.Ruling{item.TurnMention: {Rule: 1, Level: item.LevelDrop}}}
	annIsDone := func(s *story) {
		press := s.offer(item.Done, "")
		press.Login = "ann"
		result, err := s.it.Press(press, s.opts, s.now)
		if err != nil {
			s.t.Fatal(err)
		}
		s.it = result.Item
	}
	for name, c := range map[string]struct {
		steps              []step
		quotes, addressees string
	}{
		"both wait": {steps: []step{says("ann", "bob"), says("cy", "ann")}, quotes: "cy", addressees: "ann bob"},
		"snoozed":   {steps: []step{says("ann", "bob"), says("cy", "ann"), annIsDone}, quotes: "ann", addressees: "bob"},
		"dropped":   {steps: []step{says("ann", "bob"), assigns("bob", "ann"), routed(dropsMentions)}, addressees: "ann"},
	} {
		t.Run(name, func(t *testing.T) {
			s := tell(t, opens(item.KindIssue, "sentry[bot]"))
			s.then(c.steps...)
			quotes, addressees := s.it.Quoted(s.now).Text, strings.Join(s.it.Addressees(s.now), " ")
			if quotes != c.quotes || addressees != c.addressees {
				t.Errorf("it quotes %q and addresses %q, want %q and %q", quotes, addressees, c.quotes, c.addressees)
			}
		})
	}
}
