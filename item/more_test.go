package item_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/item"
)

var checksPend = hasChecks(item.Checks{Pending: 1})

// asInFormat1 makes the prompt one that waits for no read, as those of the release did.
func asInFormat1(s *story) { s.it.Dialogue.Prompt.Reading = false }

func asksToMerge(button item.Button) step {
	return func(s *story) {
		s.press(button, "")
		s.it = s.it.WithMergeOptions(item.MergeOptions{Methods: item.MergeMethods()}, "")
	}
}

func hasLabels(names ...string) step {
	return func(s *story) { s.it = s.it.WithLabels(item.LabelList{Names: names}) }
}

func alsoOpened(number int, repo item.Repo) step {
	return func(s *story) {
		s.it = s.it.WithOtherSpam([]item.Item{item.ThreadRef{Kind: item.KindIssue, Repo: repo, Number: number}.Item()})
	}
}

func mergesWhenGreen(s *story) {
	s.then(pullRequest, checksPend, asksToMerge(item.MergeWhenGreen), presses(item.Confirm))
}

func TestTheFirstRowHasAtMostThreeButtonsAndThoseThatWaitForSomeone(t *testing.T) {
	urgent := routed(item.Routing{Level: item.LevelUrgent})
	withControl := func(s *story) { s.opts.Control = true }
	for _, c := range []struct {
		steps []step
		want  []item.Button
	}{
		{[]step{issue}, []item.Button{item.Reply, item.Close}},
		{[]step{issue, withControl}, []item.Button{item.Reply, item.Close, item.Draft}},
		{[]step{issue, withControl, urgent}, []item.Button{item.Reply, item.Close, item.Ack}},
		{[]step{pullRequest}, []item.Button{item.Approve, item.Merge}},
		{[]step{pullRequest, holdsRun, urgent}, []item.Button{item.Allow, item.Ack}},
		{[]step{pullRequest, comments("visitor")}, []item.Button{item.Reply}},
		{[]step{mergesWhenGreen}, []item.Button{item.Cancel}},
	} {
		got := tell(t, c.steps...).buttons()
		lacks := func(b item.Button) bool { return !slices.Contains(got, b) }
		if len(got) > 6 || slices.ContainsFunc(append(c.want, item.Later, item.Done, item.More), lacks) {
			t.Errorf("the card has %v, want %v in its first row", got, c.want)
		}
	}
}

func TestACardWithFewButtonsHasNoMore(t *testing.T) {
	for _, steps := range [][]step{{issue, readOnly}, {opens(item.KindDiscussion, "visitor")}, {runs(1, item.Failed)}} {
		s := tell(t, steps...)
		if got := s.buttons(); slices.Contains(got, item.More) || !slices.Contains(got, item.Ignore) {
			t.Errorf("the %s has %v", s.it.Kind, got)
		}
	}
}

func TestReadOnlyLeavesNoButtonThatWritesUnderMore(t *testing.T) {
	s := tell(t, pullRequest, checksPend, func(s *story) { s.opts.Assignees = []string{"ann"} })
	for _, b := range []item.Button{item.Spam, item.Label, item.Assign, item.RequestChanges, item.MergeWhenGreen} {
		if !slices.Contains(s.buttonsAt(item.UnderMore), b) {
			t.Errorf("%s is not under More", b)
		}
	}
	s.then(readOnly)
	for _, offer := range s.it.Offers(s.opts, s.now) {
		if offer.Button.Writes() {
			t.Errorf("%s is offered", offer.Button)
		}
	}
}

func TestADoubleTapOnMoreDoesNotCloseItAgain(t *testing.T) {
	s := tell(t, issue)
	s.press(item.More, "")
	if _, err := s.it.Press(s.offer(item.Less, ""), s.opts, s.now); !errors.Is(err, item.ErrDoubleTap) {
		t.Errorf("Less: %v", err)
	}
	s.press(item.Spam, "") // it only asks
}

func TestSpamIsOfferedOnlyBesideAnOutsidersOpeningText(t *testing.T) {
	for name, c := range map[string]struct {
		steps []step
		want  bool
	}{
		"an issue":             {[]step{issue}, true},
		"a pull request":       {[]step{pullRequest}, true},
		"a stranger's comment": {[]step{issue, comments("spammer")}, false},
		"an answered issue":    {[]step{issue, comments("ann")}, false},
		"a maintainer's issue": {[]step{opens(item.KindIssue, "bob"), routed(item.Routing{Explicit: true})}, false},
		"a discussion":         {[]step{opens(item.KindDiscussion, "visitor")}, false},
		"a snoozed issue":      {[]step{issue, presses(item.Done)}, false},
	} {
		if got := slices.Contains(tell(t, c.steps...).buttonsAt(item.UnderMore), item.Spam); got != c.want {
			t.Errorf("%s: Spam is offered: %t", name, got)
		}
	}
}

func TestSpamsConfirmIsRefusedOnceWhatItNamedHasChanged(t *testing.T) {
	site := item.Repo{ID: 2, Name: "acme/site"}
	for name, change := range map[string]step{
		"the text":  changesHeader(func(h *item.ThreadHeader) { h.Text = "A real report" }),
		"a comment": comments("passerby"),
		"a repository's privacy": func(s *story) {
			s.it = s.it.WithRepo(item.Repo{ID: site.ID, Name: site.Name, Private: true})
		},
	} {
		s := tell(t, issue, presses(item.Spam), alsoOpened(8, site), chooses(item.Spam, item.AllSpam))
		confirm := s.offer(item.Confirm, "")
		s.then(change)
		if _, err := s.it.Press(confirm, s.opts, s.now); !errors.Is(err, item.ErrChanged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLabelPagesThroughEveryLabelAndKnowsWhichToRemove(t *testing.T) {
	var names []string
	for i := range 20 {
		names = append(names, fmt.Sprint("-", i))
	}
	labelled := changesHeader(func(h *item.ThreadHeader) { h.Labels = []string{"-19"} })
	s := tell(t, issue, labelled, presses(item.Label), hasLabels(names...))
	var offered, removed []string
	for range 4 {
		for _, offer := range s.it.Offers(s.opts, s.now) {
			if offer.Button != item.Label {
				continue
			}
			change := item.ParseLabelChange(offer.Choice)
			offered = append(offered, change.Name)
			if change.Remove {
				removed = append(removed, change.Name)
			}
		}
		s.then(presses(item.More))
	}
	if !slices.Equal(offered, slices.Concat(names, names[:9])) || !slices.Equal(removed, []string{"-19"}) {
		t.Errorf("four pages offer %q, and to remove %q", offered, removed)
	}
}

func TestWhatEndsMergeWhenGreenStaysThoughItIsUndone(t *testing.T) {
	setsDraft := func(draft bool) step { return changesHeader(func(h *item.ThreadHeader) { h.Draft = draft }) }
	for want, steps := range map[item.ReasonCode][]step{
		item.ReasonChanged:    {pushes("def"), pushes("abc")},
		item.ReasonChecksFail: {hasChecks(item.Checks{Failed: []string{"lint"}}), hasChecks(item.Checks{Passed: 1})},
		item.ReasonDraft:      {setsDraft(true), setsDraft(false)},
		item.ReasonObjection:  {does("bob", item.RequestedChanges), does("bob", item.Approved)},
		"":                    {comments("visitor"), waits(23 * time.Hour), hasChecks(item.Checks{Passed: 1})},
	} {
		s := tell(t, mergesWhenGreen)
		for _, step := range steps {
			s.then(step)
			s.it = s.it.WithAutoMergeChecked()
		}
		if got := s.it.ActiveAutoMerge(s.now).Failure.Code; got != want {
			t.Errorf("it ends with %q, want %q", got, want)
		}
	}
}

func TestMergeWhenGreenOutlastsAnotherAction(t *testing.T) {
	s := tell(t, mergesWhenGreen, posting, actionEnds(item.ResultDone))
	result := s.press(item.Cancel, string(item.MergeWhenGreen))
	if result.Effect != item.EffectStopAction || result.Action.Button != item.MergeWhenGreen {
		t.Errorf("Cancel has the effect %d on %+v", result.Effect, result.Action)
	}
}

func TestAnAuthorIsNotToldThatAPullRequestIsReadyWhileMergeWhenGreenWaits(t *testing.T) {
	ready := hasChecks(item.Checks{Passed: 1, Reviews: item.Reviews{Approvers: []string{"bob"}}})
	s := tell(t, opens(item.KindPull, "ann"), checksPend, asksToMerge(item.MergeWhenGreen), presses(item.Confirm), ready)
	if turns := s.it.Turns(s.now); len(turns) > 0 {
		t.Errorf("while it waits, the turns are %v", turns)
	}
	s.it = s.it.WithOutcome(*s.it.Dialogue.AutoMerge, item.Ending{Result: item.ResultNotDone}, s.now)
	if turns := s.it.Turns(s.now); len(turns) != 1 || turns[0].Reason != item.TurnReady {
		t.Errorf("once it has failed, the turns are %v", turns)
	}
}
