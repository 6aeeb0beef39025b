package item_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/item"
)

var (
	closing = func(s *story) { s.then(presses(item.Close), chooses(item.Close, item.Completed)) }
	posting = func(s *story) { s.then(types(ann, "Thanks"), presses(item.Post)) }
	stalls  = changesAction(func(a *item.Action) { a.Waiting = item.BecauseOf("GitHub is down") })
)

func readOnly(s *story) { s.opts.ReadOnly = true }

func TestWhatEachPressDoes(t *testing.T) {
	var (
		red      = runs(1, item.Failed)
		snoozes  = []item.Button{item.Later, item.Ignore, item.Done}
		ofIssue  = []item.Button{item.Reply, item.Close, item.Later, item.Done, item.More}
		ofStorm  = slices.Concat([]item.Button{item.Unfold}, snoozes)
		confirms = []item.Button{item.Confirm, item.Cancel}
		undoes   = []item.Button{item.Reply, item.Close, item.Undo, item.More}
	)
	for _, c := range []struct {
		name    string
		steps   []step
		button  item.Button
		choice  string
		effect  item.Effect
		buttons []item.Button // on the card afterwards
	}{
		{"Close", []step{pullRequest}, item.Close, "", item.EffectAsk, confirms},
		{"Close on an issue", []step{issue}, item.Close, "", item.EffectAsk, []item.Button{item.Close, item.Close, item.Cancel}},
		{"Not planned", []step{issue, presses(item.Close)}, item.Close, item.NotPlanned, item.EffectStartAction, nil},
		{"Less", []step{issue, presses(item.More)}, item.Less, "", item.EffectDropPrompt, ofIssue},
		{"Later", []step{issue}, item.Later, "", item.EffectAsk, []item.Button{item.Later, item.Later, item.Cancel}},
		{"a reason", []step{alert(1, "low"), presses(item.Dismiss)}, item.Dismiss, item.WontFix, item.EffectAsk, confirms},
		{"Reply", []step{issue}, item.Reply, "", item.EffectAskForComment, []item.Button{item.Cancel}},
		{"Cancel at a prompt", []step{issue, presses(item.Close)}, item.Cancel, "", item.EffectDropPrompt, ofIssue},
		{"Confirm", []step{pullRequest, presses(item.Close)}, item.Confirm, "", item.EffectStartAction, nil},
		{"Post", []step{issue, types(ann, "Thanks")}, item.Post, "", item.EffectStartAction, nil},
		{"Rerun", []step{red}, item.Rerun, "", item.EffectStartAction, nil},
		{"Cancel while waiting", []step{issue, closing, stalls}, item.Cancel, "", item.EffectStopAction, []item.Button{item.Cancel}},
		{"Done", []step{issue}, item.Done, "", item.EffectSnooze, undoes},
		{"a delay", []step{issue, presses(item.Later)}, item.Later, "1h", item.EffectSnooze, undoes},
		{"Undo", []step{issue, presses(item.Ignore)}, item.Undo, "", item.EffectUnsnooze, ofIssue},
		{"Ack", []step{advisory("")}, item.Ack, "", item.EffectAcknowledge, snoozes},
		{"an option", []step{question}, item.Answer, "No", item.EffectAnswer, nil},
		{"a group", []step{storm(30)}, item.Unfold, "acme/shop issue;", item.EffectUnfold, ofStorm},
		{"Retry", []step{failedRun}, item.Retry, "", item.EffectRetryRuns, append([]item.Button{item.Retry}, snoozes...)},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.steps...)
			result := s.press(c.button, c.choice)
			if result.Effect != c.effect || !slices.Equal(s.buttons(), c.buttons) {
				t.Errorf("the effect is %d with %v left, want %d with %v", result.Effect, s.buttons(), c.effect, c.buttons)
			}
		})
	}
}

func TestConfirmStartsTheActionThatWasAskedAbout(t *testing.T) {
	s := tell(t, alert(1, "low"), presses(item.Dismiss), chooses(item.Dismiss, item.WontFix))
	result := s.press(item.Confirm, "")
	action := s.it.ActiveAction(s.now)
	if result.Button != item.Dismiss || action.Button != item.Dismiss || action.Choice != item.WontFix || action.By != ann {
		t.Errorf("the press was for %s, and the action is %+v", result.Button, action)
	}
}

func TestAPressIsJudgedByWhatHappenedSinceItsCardWasDrawn(t *testing.T) {
	var (
		merge   = asksToMerge(item.Merge)
		failing = hasChecks(item.Checks{Failed: []string{"lint"}})
		pending = hasChecks(item.Checks{Pending: 1})
	)
	for _, c := range []struct {
		name   string
		drawn  []step
		button item.Button
		since  step
		want   error
	}{
		{"Merge after a comment", []step{pullRequest}, item.Merge, comments("visitor"), nil},
		{"Merge after a push", []step{pullRequest}, item.Merge, pushes("def"), item.ErrChanged},
		{"Confirm after a push", []step{pullRequest, merge}, item.Confirm, pushes("def"), item.ErrChanged},
		{"Confirm after checks passed", []step{pullRequest, pending, merge}, item.Confirm, hasChecks(item.Checks{Passed: 1}), nil},
		{"Confirm after a check failed", []step{pullRequest, pending, merge}, item.Confirm, failing, item.ErrChanged},
		{"Done after a comment", []step{issue}, item.Done, comments("visitor"), item.ErrChanged},
		{"Ignore after a comment", []step{issue}, item.Ignore, comments("visitor"), nil},
		{"Close after closing", []step{issue}, item.Close, closes, item.ErrNotOffered},
		{"Close twice", []step{issue}, item.Close, presses(item.Close), item.ErrNotOffered},
		{"Close once read-only", []step{issue}, item.Close, readOnly, item.ErrNotOffered},
		{"Done during an action", []step{issue}, item.Done, closing, item.ErrBusy},
		{"Post after closing", []step{issue, types(ann, "Thanks")}, item.Post, closes, nil},
		{"Post of another's comment", []step{issue, types(bob, "Thanks")}, item.Post, waits(0), item.ErrNotYours},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.drawn...)
			press := s.offer(c.button, "")
			s.then(c.since)
			if _, err := s.it.Press(press, s.opts, s.now); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestADoubleTapConfirmsNothing(t *testing.T) {
	s := tell(t, pullRequest)
	s.press(item.Close, "")
	confirm := s.offer(item.Confirm, "")
	if _, err := s.it.Press(confirm, s.opts, s.now.Add(item.DoubleTap/2)); !errors.Is(err, item.ErrDoubleTap) {
		t.Errorf("the second tap: %v", err)
	}
	confirm.By = bob
	if _, err := s.it.Press(confirm, s.opts, s.now); err != nil {
		t.Errorf("another person's press at the same moment: %v", err)
	}
}

func TestWhenACommentIsRefused(t *testing.T) {
	for _, c := range []struct {
		steps []step
		text  string
		want  error
	}{
		{[]step{issue}, strings.Repeat("é", item.MaxComment), nil},
		{[]step{issue}, strings.Repeat("é", item.MaxComment+1), item.ErrTooLong},
		{[]step{report}, "Thanks", item.ErrNoComments},
		{[]step{issue, readOnly}, "Thanks", item.ErrReadOnly},
		{[]step{issue, closing}, "Thanks", item.ErrBusy},
		{[]step{issue, types(bob, "Mine")}, "Thanks", item.ErrOthersComment},
	} {
		s := tell(t, c.steps...)
		if _, err := s.it.Compose(ann, c.text, s.opts, s.now); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
}

func TestOnlyAProposableButtonThatTheItemHasCanBeProposed(t *testing.T) {
	s := tell(t, issue, comments("ann"))
	for _, button := range []item.Button{item.Merge, item.Reply, item.Done} {
		if _, err := s.it.Propose(button, "why not", s.opts, s.now); !errors.Is(err, item.ErrNotProposable) {
			t.Errorf("%s: %v", button, err)
		}
	}
	var err error
	s.it, err = s.it.Propose(item.Close, "it is answered", s.opts, s.now)
	if err != nil {
		t.Fatal(err)
	}
	if result := s.press(item.Confirm, ""); result.Button != item.Close {
		t.Errorf("Confirm was for %s", result.Button)
	}
}

func TestWhichOutcomeACardShows(t *testing.T) {
	var (
		done     = actionEnds(item.ResultDone)
		failed   = actionEnds(item.ResultNotDone)
		sent     = changesAction(func(a *item.Action) { a.Sent = true })
		timesOut = waits(item.ActionTimeout + time.Minute)
		rerun    = func(s *story) { s.then(runs(1, item.Failed), presses(item.Rerun)) }
	)
	for _, c := range []struct {
		name  string
		steps []step
		want  item.Result // "" for none
	}{
		{"under way", []step{issue, closing}, ""},
		{"a success", []step{issue, closing, done}, item.ResultDone},
		{"a success, then news", []step{issue, closing, done, comments("visitor")}, ""},
		{"a failure, then news", []step{issue, closing, failed, comments("visitor")}, item.ResultNotDone},
		{"a failure, then a press", []step{issue, closing, failed, presses(item.Later)}, ""},
		{"no report, and nothing sent", []step{issue, closing, timesOut}, item.ResultNotDone},
		{"no report, and a write sent", []step{issue, closing, sent, timesOut}, item.ResultUnknown},
		{"a failure after a new alarm", []step{rerun, runs(2, item.Passed), runs(3, item.Failed), failed}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.steps...)
			var got item.Result
			if outcome := s.it.VisibleOutcome(s.now); outcome != nil {
				got = outcome.Result
			}
			if got != c.want {
				t.Errorf("it shows %q, want %q", got, c.want)
			}
		})
	}
}

func TestAButtonIsHiddenAfterItsSuccessButNotAfterItsFailure(t *testing.T) {
	for result, want := range map[item.Result]bool{item.ResultDone: false, item.ResultNotDone: true} {
		s := tell(t, issue, closing, actionEnds(result))
		if got := slices.Contains(s.buttons(), item.Close); got != want {
			t.Errorf("after %s the buttons are %v", result, s.buttons())
		}
	}
}

func TestACommentThatMayHaveArrivedIsPostedAgainUnderItsFirstKey(t *testing.T) {
	s := tell(t, issue, posting, changesAction(func(a *item.Action) { a.Sent = true }))
	first := *s.it.Dialogue.Action
	s.then(actionEnds(item.ResultUnknown))

	found := s.it.WithOutcome(first, item.Ending{Result: item.ResultDone}, s.now)
	if prompt := found.ActivePrompt(s.opts, s.now); prompt != nil {
		t.Errorf("once it is found on GitHub, the card still offers %+v", prompt)
	}
	s.then(presses(item.Post))
	if again := s.it.Dialogue.Action; again.Key != first.Key || again.Text != "Thanks" || !again.Began().Equal(first.At) {
		t.Errorf("the second try is %+v, and the first was %+v", again, first)
	}
}
