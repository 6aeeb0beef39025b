package intake_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

func TestASignalThatComesAgainChangesNothing(t *testing.T) {
	withIntake(t, func(f *fixture) {
		signal := opened(shop, 1)
		first := f.load(f.apply(signal))
		if again := f.load(f.apply(signal)); first.Pending == nil || !reflect.DeepEqual(again, first) {
			f.Errorf("the record was\n%+v\nand is\n%+v", first, again)
		}
	})
}

func TestTheFirstRuleThatMatchesRoutesAnItem(t *testing.T) {
	withIntake(t, func(f *fixture) {
		f.policy.Rules = []item.Rule{
			{Repo: []string{"acme/shop"}, Kind: []item.Kind{item.KindPull}, Level: item.LevelDrop},
			{Repo: []string{"acme/shop"}, Level: item.LevelUrgent, Chat: -200},
			{Repo: []string{"acme/*"}, Level: item.LevelSilent, Chat: f.policy.Chat},
		}
		toOtherChat := item.Routing{Rule: 2, Level: item.LevelUrgent, Chat: -200}
		for _, c := range []struct {
			repo item.Repo
			want item.Routing
		}{
			{shop, toOtherChat},
			{item.Repo{ID: shop.ID, Name: "other/renamed"}, toOtherChat},
			{blog, item.Routing{Rule: 3, Level: item.LevelSilent}},
			{item.Repo{ID: 3, Name: "other/tool"}, item.Routing{}},
		} {
			if got := f.load(f.apply(opened(c.repo, 1))).Routing; !reflect.DeepEqual(got, c.want) {
				f.Errorf("%s: got %+v, want %+v", c.repo.Name, got, c.want)
			}
		}
	})
}

func TestOpenItemsMoveWhenARuleSendsThemToAnotherChat(t *testing.T) {
	withIntake(t, func(f *fixture) {
		moved, stays := f.apply(opened(shop, 1)), f.apply(opened(blog, 1))
		f.policy.Rules = []item.Rule{{Repo: []string{"acme/shop"}, Chat: -200}}
		f.check(f.intake.FollowChatSettings())
		if a, b := f.load(moved).Routing.Chat, f.load(stays).Routing.Chat; a != -200 || b != 0 {
			f.Errorf("they are in the chats %d and %d", a, b)
		}
	})
}

func TestAnUnwatchedRepositoryGetsNoItemsAndKeepsThoseItHad(t *testing.T) {
	withIntake(t, func(f *fixture) {
		id := f.apply(opened(shop, 1))
		f.policy.Repos = []string{"acme/blog"}
		f.check(f.intake.FollowRepoSettings())
		f.wantStatus("while it is unwatched", id, item.StatusSettled)
		if rec := f.load(f.apply(opened(shop, 2))); rec.ID != "" {
			f.Errorf("a new issue is stored as %+v", rec)
		}

		f.policy.Repos = []string{"acme/*"}
		f.check(f.intake.FollowRepoSettings())
		f.wantStatus("once it is watched again", id, item.StatusOpen)
	})
}

func TestHistoryHasEachWebhookButOnlyTheReadsThatChangeTheDecision(t *testing.T) {
	withIntake(t, func(f *fixture) {
		read := func(change func(*item.ThreadHeader)) {
			s := opened(shop, 1)
			s.Event = nil
			s.FromAPI = true
			change(&s.Thread.Header)
			f.check(f.records.Update(func(tx *store.Tx) error { return f.intake.Apply(tx, item.SourceDetails, s) }))
			time.Sleep(time.Second)
		}
		id := f.apply(opened(shop, 1))
		read(func(h *item.ThreadHeader) { h.Title = "Another title" })
		f.apply(issue(shop, 1, "ann", item.Commented))
		read(func(h *item.ThreadHeader) { h.Ended = item.Closed })

		var got []string
		for _, entry := range f.load(id).History {
			got = append(got, fmt.Sprint(entry.Source, " ", entry.Decision.Treatment, " ", entry.Decision.Reason.Code))
		}
		want := []string{"webhook page unanswered", "webhook quiet maintainer_replied", "details quiet ended"}
		if !slices.Equal(got, want) {
			f.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestGitHubIsAskedWhenTwoWebhooksOfOneSecondDisagree(t *testing.T) {
	withIntake(t, func(f *fixture) {
		open, closed := opened(shop, 1), opened(shop, 1)
		closed.Thread.Header.Ended = item.Closed
		f.apply(open)
		if f.detailsAsked != 0 {
			f.Error("GitHub was asked after the first")
		}
		f.apply(closed)
		if f.detailsAsked != 1 {
			f.Errorf("GitHub was asked %d times", f.detailsAsked)
		}
	})
}

func TestACommentIsCreditedToAnotherOnlyIfAMaintainerOrPagerPostedIt(t *testing.T) {
	for poster, want := range map[string]item.Status{"ann": item.StatusSettled, "visitor": item.StatusOpen} {
		withIntake(t, func(f *fixture) {
			mention := opened(shop, 1)
			mention.Event.Mentions = []string{"bob"}
			id := f.apply(mention)
			answer := issue(shop, 1, poster, item.Commented)
			answer.Event.OnBehalfOf = "bob"
			f.apply(answer)
			f.wantStatus("after a comment by "+poster, id, want)
		})
	}
}

func TestABacklogFoldsOnlyTheItemsThatItOpens(t *testing.T) {
	withIntake(t, func(f *fixture) {
		known, found := opened(shop, 1), opened(shop, 2)
		f.apply(known)
		f.check(f.records.Update(func(tx *store.Tx) error { return f.intake.ApplyBacklog(tx, item.SourceFirstPoll, known, found) }))
		if a, b := f.load(known.ID()).Card.Fold, f.load(found.ID()).Card.Fold; a != nil || b == nil {
			f.Errorf("the known item has the fold %v, and the new one %v", a, b)
		}
	})
}

func TestAnUpdateHasOneCardUnlessRulesRouteItsRepositoriesDifferently(t *testing.T) {
	withIntake(t, func(f *fixture) {
		// cards returns the repositories on each of the update's cards, by chat.
		cards := func() map[int64][]string {
			cards := map[int64][]string{}
			f.check(f.records.EachListed(func(rec records.Record) {
				for _, pull := range rec.Dependency.Open() {
					cards[rec.Routing.Chat] = append(cards[rec.Routing.Chat], pull.Repo.Name)
				}
			}))
			return cards
		}
		if a, b := f.apply(update(shop)), f.apply(update(blog)); len(f.load(a).Dependency.Open()) != 2 {
			f.Errorf("without rules the items are %s and %s, and the cards %v", a, b, cards())
		}
		f.policy.Rules = []item.Rule{{Repo: []string{"acme/shop"}, Chat: -200}}
		f.apply(update(shop))
		if want := (map[int64][]string{0: {"acme/blog"}, -200: {"acme/shop"}}); !reflect.DeepEqual(cards(), want) {
			f.Errorf("with a rule the cards are %v, want %v", cards(), want)
		}
	})
}

func TestADeploymentWhoseRunHasEndedPagesNobodyInEitherOrder(t *testing.T) {
	run := item.Run{ID: 5, Attempt: 1, Result: item.Running}
	wait := item.DeploymentEvent{Attempt: 1, At: time.Unix(1, 0), Certain: true}
	request := item.Signal{Kind: item.KindDeployment, Repo: shop}
	request.Deployment = &item.Deployment{Environment: "production", Run: run, Wait: wait}
	run.Result = item.Inconclusive
	end := item.Signal{Kind: item.KindDeployment, Repo: shop, LookupKey: item.RunLookupKey(shop.ID, run.ID)}
	end.Deployment = &item.Deployment{Run: run}

	for name, c := range map[string]struct {
		signals []item.Signal
		want    item.Status
	}{
		"without an end":     {[]item.Signal{request}, item.StatusOpen},
		"with the end last":  {[]item.Signal{request, end}, item.StatusSettled},
		"with the end first": {[]item.Signal{end, request}, item.StatusSettled},
	} {
		withIntake(t, func(f *fixture) {
			for _, s := range c.signals {
				f.apply(s)
			}
			f.wantStatus(name, request.ID(), c.want)
		})
	}
}

func TestADeletedRepositorySettlesOnlyItsOwnItems(t *testing.T) {
	withIntake(t, func(f *fixture) {
		id, shared := f.apply(opened(shop, 1)), f.apply(update(shop))
		f.apply(update(blog))
		f.check(f.records.Update(func(tx *store.Tx) error { return f.intake.SettleDeletedRepo(tx, "repository", shop.ID) }))
		f.wantStatus("after the deletion", id, item.StatusSettled)
		if open := f.load(shared).Dependency.Open(); len(open) != 1 || open[0].Repo.ID != blog.ID {
			f.Errorf("the update has %+v left", open)
		}
	})
}

func TestLostAccessIsReportedOnceItLastsAndItsItemsComeBackWithIt(t *testing.T) {
	withIntake(t, func(f *fixture) {
		checkAccess := func(failures map[item.RepoPart]item.CallFailure) {
			f.check(f.records.Update(func(tx *store.Tx) error { return f.intake.NoteAccess(tx, shop, false, failures) }))
		}
		refused := map[item.RepoPart]item.CallFailure{item.PartIssues: {Status: 403, Message: "Forbidden"}}
		id, trouble := f.apply(opened(shop, 1)), item.LostAccess{}.Signal().ID()

		checkAccess(refused)
		if f.load(trouble).ID != "" {
			f.Error("the first failure is reported")
		}
		time.Sleep(20 * time.Minute)
		checkAccess(refused)
		f.wantStatus("after 20 minutes", trouble, item.StatusOpen)
		f.wantStatus("before Done", id, item.StatusOpen)

		lost := f.load(trouble).Trouble.Access.Repos
		f.check(f.records.Update(func(tx *store.Tx) error { return f.intake.DismissLosses(tx, lost) }))
		f.wantStatus("after Done", trouble, item.StatusSettled)
		f.wantStatus("after Done", id, item.StatusSettled)

		checkAccess(nil)
		f.wantStatus("with access back", id, item.StatusOpen)
	})
}
