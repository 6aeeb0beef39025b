package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/why"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

func (r *rig) stories(about string) []why.Story {
	r.t.Helper()
	r.waitIdle()
	stories, err := records.Read(r.Pager.Records, func(tx *store.Tx) ([]why.Story, error) {
		return why.Explain(r.Pager.Records, tx, r.Pager.Policy(), about, func(item.Item) bool { return true })
	})
	r.must(err)
	return stories
}

// wantWhy fails unless the verdicts on an address hold the parts. One that
// begins with "!" must be absent.
func (r *rig) wantWhy(about string, parts ...string) {
	r.t.Helper()
	var text string
	for _, story := range r.stories(about) {
		text += fmt.Sprintln(story.Where, story.Title, story.Verdict)
	}
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); !ok {
			r.wantText(text, part)
		} else if strings.Contains(text, absent) {
			r.t.Errorf("%q is in:\n%s", absent, text)
		}
	}
}

// wantListedAs fails unless "pager items" gives the item with a title this status.
func (r *rig) wantListedAs(title, want string) {
	r.t.Helper()
	r.waitIdle()
	items, err := r.Pager.Dashboard().Items()
	r.must(err)
	var got string
	for _, it := range items {
		if it.Title == title {
			got = string(it.Status)
			if it.Card != why.CardShown {
				got += ", " + string(it.Card)
			}
		}
	}
	wantEqual(r, title+" in the list of items", got, want)
}

func TestWhyTellsWhenACardWasSentAndWhetherItSounded(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		loud := r.repo.OpenIssue("visitor", "Loud", "")
		r.wantWhy(loud.URL(), "It pages by default", "On 1 Jan at 00:00 a card was sent.", "It last sounded on 1 Jan at 00:00")
		r.wantListedAs("Loud", "open")

		r.sendCommand("/mute acme/shop 1h")
		muted := r.repo.OpenIssue("visitor", "Muted", "")
		r.wantWhy(muted.URL(), "!It pages", "!sounded", "sent silently, as its repository is muted", "muted until 1 Jan at 01:00")
		r.advance(2 * time.Hour)
		r.wantWhy(r.repo.OpenIssue("visitor", "At night", "").URL(), "!It pages", "!sounded", "a card was sent silently",
			"quiet hours")

		r.press(r.card("Loud"), "Later", "1h")
		r.wantWhy(loud.URL(), "stays quiet, as Maintainer pressed Later", "comes back on 1 Jan at 03:00")
		muted.Close("maintainer")
		r.wantWhy(muted.URL(), "needs nobody now", "it is closed", "!stays quiet")
	}, "PAGER_QUIET_HOURS=02:00-03:00")
}

func TestWhyAndItemsTellOfACardThatTelegramRefusesOrCannotTake(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		fix := r.refuseTelegram("sendMessage", "Refused", "ENTITIES_TOO_LONG")
		refused := r.repo.OpenIssue("visitor", "Refused", "")
		r.wantWhy(refused.URL(), "!It pages", "Its card was refused", "ENTITIES_TOO_LONG")
		r.wantListedAs("Refused", "open, refused")
		fix()
		r.advance(16 * time.Minute)
		r.wantWhy(refused.URL(), "It pages", "!was refused")
		r.wantListedAs("Refused", "open")

		fix = r.telegram.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
		waiting := r.repo.OpenIssue("visitor", "Waiting", "")
		r.wantWhy(waiting.URL(), "!It pages", "Its card has been waiting since 1 Jan at 00:16", "Telegram is failing",
			"Bad Gateway")
		r.wantListedAs("Waiting", "open, waiting")
		refused.Comment("visitor", "Any news?")
		r.advance(time.Minute)
		r.wantWhy(refused.URL(), "A change to its card has been waiting", "Telegram is failing")
		fix()
		r.advance(time.Minute)
		r.wantListedAs("Waiting", "open")
		r.wantListedAs("Refused", "open")
	})
}

func TestWhyTellsOfACardThatWaitsItsTurnOrWasFolded(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		var last *fakehub.Issue
		for i := range 8 {
			last = r.repo.OpenIssue("visitor", fmt.Sprint("Few ", i), "")
			r.advance(time.Millisecond)
		}
		r.wantWhy(last.URL(), "!It pages", "for its turn under Telegram's limit")
		r.advance(5 * time.Minute)
		for i := range 100 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Many ", i), "")
		}
		r.advance(2 * time.Minute)
		r.wantWhy("acme/shop #50", "!It pages", "folded into the summary")
		r.wantListedAs("Many 41", "open, in the summary")
	}, rateLimitsOn)
}

func TestWhyTellsOfAnItemWithheldFromAPublicChat(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		r.advance(time.Hour)
		r.repo.SetPrivate("maintainer", true)
		r.wantWhy(r.repo.OpenIssue("visitor", "Plans", "").URL(), "!It pages", "!refused", "withheld, since its chat is public")
		r.wantListedAs("Plans", "open, withheld")
	})
}

func TestWhyLeadsToTheCardThatStandsForAnUpdateOrARun(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		bump := r.openDependencyUpdate(r.repo, "success")
		r.wantWhy(bump.URL(), "!stays quiet", "card of its dependency update", "left-pad 1.3.0 It shows silently",
			"a card was sent silently")
		r.wantText(fmt.Sprint(r.stories(bump.URL())[0].Trail), "needs no card of its own")

		pull := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true})
		held := r.repo.StartRun(fakehub.RunSpec{By: "visitor", Pull: pull, NeedsApproval: true})
		r.wantWhy(held.URL(), "acme/shop#2 A change", "a fork's run", "a card was sent")

		var red []*fakehub.Run
		for range 2 {
			run := r.repo.StartRun(fakehub.RunSpec{})
			run.Finish("failure")
			red = append(red, run)
			r.waitIdle()
		}
		site := fakehub.WebURL + "/acme/shop"
		commit := r.record(r.stories(red[1].URL())[0].Item).Workflow.Red.Commit
		for _, about := range []string{
			red[0].URL(), red[1].URL() + "/attempts/1", site + "/actions/workflows/ci.yml", site + "/commit/" + commit[:7],
		} {
			r.wantWhy(about, "CI on main It pages urgently")
		}
		for _, about := range []string{"shop#2", "ghe/acme/shop/pull/2"} {
			r.wantWhy(about, "acme/shop#2 A change")
		}
	})
}

func TestWhyKnowsARepositoryByAnyNameThatItHasHad(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.wantWhy("https://github.com/acme/security-tools", "Nothing has arrived from acme/security-tools.")
		r.repo.OpenIssue("visitor", "A bug", "")
		r.waitIdle()
		r.repo.Rename("maintainer", "acme/store")
		r.wantWhy("acme/shop", "pager watches acme/store", "1 open, 0 quiet after Later", "A webhook last arrived")
		r.wantWhy("acme/shop #1", "acme/store#1 A bug")
		r.wantWhy("acme/shop #9", "pager knows acme/store, but has nothing on this")
	})
}

func TestEveryStoryOfARepositoryThatTurnedPrivateIsConfidential(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		other := r.addHookedRepo("other")
		closed := other.OpenIssue("visitor", "Plans", "")
		closed.Close("maintainer")
		r.openDependencyUpdate(other, "success")
		public := r.openDependencyUpdate(r.repo, "success")
		update := r.stories(public.URL())[1].Item
		name := other.FullName()
		addresses := []string{
			name,
			name + "#99",
			name + "/actions/runs/99",
			closed.URL(),
			string(r.stories(closed.URL())[0].Item),
			string(update),
		}
		for _, private := range []bool{false, true} {
			other.SetPrivate("maintainer", private)
			for _, about := range addresses {
				wantEqual(r, about+" is confidential", r.stories(about)[0].Confidential, private)
			}
			r.advance(time.Minute)
		}
		wantEqual(r, "the public pull request is confidential", r.stories(public.URL())[0].Confidential, false)
		wantEqual(r, "the lack of alerts is confidential", r.stories("acme/shop/security")[0].Confidential, true)
	})
}

func TestWhyInTheChatNamesEachOfSeveralItemsAndCountsTheRest(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		const about = "/why acme/shop/actions/workflows/ci.yml"
		for _, workflow := range []string{"Docs", "Lint"} {
			r.repo.StartRun(fakehub.RunSpec{Workflow: workflow}).Finish("failure")
		}
		answer := r.sendCommand(about).Text
		r.wantText(answer, "acme/shop Docs on main\nIt pages", "acme/shop Lint on main\nIt pages")
		r.wantNoText(answer, "leaves out")

		r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"}).Finish("failure")
		r.wantText(r.sendCommand(about).Text, "This leaves out 1 more item.")
	})
}

func TestWhySaysWhenPagerCannotReadARepository(t *testing.T) {
	t.Parallel()
	const blind = "pager cannot read the repository's issues, pull requests, workflow runs"
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Waits", "")
		r.advance(5 * time.Minute)
		fix := accessLosses()["the token keeps only Metadata"].cause(r)
		r.advance(time.Hour)
		r.wantWhy("acme/shop", blind)
		r.wantWhy("acme/shop#99", "has nothing on this", blind)

		r.press(r.card(accessCard), "Done")
		r.wantWhy(issue.URL(), "It is left out, as pager cannot read it", "!needs nobody", "!drops it")

		fix()
		r.advance(15 * time.Minute)
		r.wantWhy("acme/shop", "!cannot read")
		r.wantWhy(issue.URL(), "by rule 1", "sent silently, as there was nothing new to page for")
	}, "[[rules]]\nkind = 'issue'\naction = 'page'")
}
