package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// These tests are about what a card and a notice show of people's words.

// rowsOnAPhone counts the rows of 35 characters that a message takes before anything in it is expanded.
func rowsOnAPhone(m fakegram.Message) (rows int) {
	count := func(text string) (rows int) {
		for line := range strings.SplitSeq(text, "\n") {
			rows += max(1, (utf8.RuneCountInString(line)+34)/35)
		}
		return rows
	}
	rows = count(m.Text)
	for _, quote := range m.Find("expandable_blockquote") {
		rows -= max(0, count(quote.Text)-3)
	}
	return rows
}

// newsNotice returns the one notice that is in the main chat.
func (r *rig) newsNotice() fakegram.Message {
	r.t.Helper()
	r.waitIdle()
	var found []fakegram.Message
	for _, m := range r.telegram.Shown(mainChat) {
		if strings.HasPrefix(m.Text, "🔔") {
			found = append(found, m)
		}
	}
	if len(found) != 1 {
		r.t.Fatalf("%d notices are in the chat, want 1", len(found))
	}
	return found[0]
}

func TestACardShowsTheAuthorsOwnWordsOnOneScreen(t *testing.T) {
	t.Parallel()
	const words = "It deletes my home folder"
	box := "- [x] " + strings.Repeat("I have read it. ", 25) + "\n"
	form := "### Checks\n\n" + strings.Repeat(box, 5) + "\n### Logs\n\n_No response_\n\n"
	bodies := []string{
		form + "### What happened?\n\n" + words,
		"<details>\n\n" + strings.Repeat(strings.Repeat("log ", 20)+"\n", 40) + "</details>\n\n" + words,
		strings.Repeat("> "+strings.Repeat("said ", 20)+"\n", 40) + "\n" + words,
		words + strings.Repeat("\nx", 300),
		`<img alt="` + words + `" src="https://example.com/a.png">`,
	}
	withPager(t, func(r *rig) {
		for i, body := range bodies {
			title := fmt.Sprint(":bug: Report ", i)
			r.repo.OpenIssue("visitor", title, body).Label("maintainer", ":fire: hot")
			r.advance(time.Minute)
			card := r.card(fmt.Sprint("🐛 Report ", i), words, "🔥 hot")
			r.wantNoText(card.Text, "No response", "I have read", "log log")
			if rows := rowsOnAPhone(card); rows > 15 {
				t.Errorf("a card takes %d rows:\n%s", rows, card.Text)
			}
		}
		r.wantText(r.card("Report 4").HTML, `href="https://example.com/a.png"`)
	})
}

func TestAReplyByEmailShowsOnlyItsOwnWordsAndMentionsNobody(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "").Comment("visitor", "Still broken.\r\n\r\n"+
			"From: Passerby ***@***.***>\r\nSent: Monday\r\n\r\n@maintainer please look\r\n\r\n—\r\n"+
			"Reply to this email directly, or unsubscribe<https://github.com/notifications/unsubscribe-auth/SECRET>.")
		wantEqual(r, "mentioned", mentioned(r.card("Still broken.")), "[]")
		r.wantErased("SECRET")
		r.wantErased("please look")
	})
}

func TestNewWordsDoNotEraseTheReport(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "It deletes my home folder")
		r.advance(time.Hour)
		wantEqual(r, "sounds for +1", r.soundsDuring(func() {
			issue.Comment("passerby", "+1")
			issue.Comment("another", ":+1:")
		}), 0)
		r.card("visitor opened it\nIt deletes my home folder", "👍 2 ×")

		for i := range 5 {
			issue.Comment(fmt.Sprint("user", i), fmt.Sprint("Remark ", i, strings.Repeat(" and more", 30*(i/4))))
		}
		r.advance(time.Minute)
		card := r.card("It deletes my home folder",
			"2 earlier comments\nuser2 commented\nRemark 2\nuser3 commented\nRemark 3\nuser4")
		r.wantNoText(card.Text, "Remark 1")

		issue.Comment("maintainer", "Which version?")
		r.advance(time.Minute)
		issue.Comment("visitor", "2.1")
		r.advance(time.Minute)
		r.wantNoText(r.card("It deletes my home folder", "visitor commented\n2.1").Text, "Remark", "earlier", "👍 2")
	})
}

func reviewComments() []fakehub.LineComment {
	return []fakehub.LineComment{
		{Path: "cart/cart.go", Line: 12, Body: "This leaks.\n```suggestion\ndefer f.Close()\n```"},
		{Path: "cart/tax.go", Line: 3, Body: "Why?"},
		{Path: "cart/tax.go", Line: 9, Body: "nit: rename"},
	}
}

func TestAReviewIsShownAsOneThingInAnyOrder(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for seed := range uint64(6) {
			title := fmt.Sprint("Change ", seed)
			pull := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: title, Body: "My description"})
			r.advance(time.Minute)
			r.hook.SetMode(fakehub.Hold)
			pull.ReviewWithComments("passerby", fakehub.ChangesRequested, "This loses orders.", reviewComments()...)
			parts := r.hook.TakeHeld()
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
			for _, part := range parts {
				r.hook.Send(part)
			}
			r.advance(time.Minute)
			card := r.card(title,
				"passerby asked for changes · 3 comments\nThis loses orders.\ncart/cart.go:12\nThis leaks.",
				"Suggested change:\ndefer f.Close()")
			r.wantNoText(card.Text, "nit: rename", "My description")
		}
	})
}

func TestAReviewWithoutASummaryDoesNotQuoteTheDescription(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		pull := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "A change", Body: "My description"})
		pull.Review("passerby", fakehub.ChangesRequested, "")
		r.wantNoText(r.card("passerby asked for changes").Text, "My description")
	})
}

func TestAReplyGoesWhereItsPreviewSays(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		pull := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "A change"})
		ids := pull.ReviewWithComments("passerby", fakehub.Commented, "", reviewComments()...)
		r.advance(time.Minute)
		card := r.card("passerby reviewed it · 3 comments")
		r.press(card, "Reply")
		pull.Comment("visitor", "Something else")
		r.advance(time.Minute)
		r.telegram.Reply(r.person, card, "Fixed")
		r.advance(time.Minute)
		preview := r.refresh(card).Text
		r.wantText(preview, "This leaks.", "in the thread on cart/cart.go:12")
		r.wantNoText(preview, "Something else")

		r.press(card, "Post")
		r.advance(time.Minute)
		comments := pull.State().ReviewComments
		wantEqual(r, "replies to", comments[len(comments)-1].ReplyTo, ids[0])
	})
}

func TestAReviewerSeesWhatTheAuthorAnswered(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetRole("colleague", fakehub.Member)
		pull := r.repo.OpenPull(fakehub.PullSpec{By: "colleague", Title: "A change"})
		pull.Review("maintainer", fakehub.ChangesRequested, "Close the file")
		r.advance(time.Minute)
		pull.Comment("colleague", "It is closed by the caller")
		r.advance(time.Minute)
		r.card("colleague commented after the review\nIt is closed by the caller")
		pull.Push("colleague")
		r.advance(time.Minute)
		r.card("colleague commented\nIt is closed by the caller\ncolleague pushed")
	})
}

func TestANoticeCanBeReadOnALockScreenUntilItsWordsAreWithdrawn(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "It crashes")
		r.advance(time.Hour)
		id := issue.Comment("passerby", "> It crashes\n\nWith the key **hunter2** too")
		wantEqual(r, "the notice", r.newsNotice().Text, "🔔 A bug\npasserby commented: With the key hunter2 too\nacme/shop#1")

		r.advance(time.Minute)
		issue.EditComment("passerby", id, "With my key too")
		r.advance(time.Minute)
		r.wantText(r.newsNotice().Text, "With my key too")
		r.wantErased("hunter2")

		issue.Comment("maintainer", "Thanks, I will look")
		r.advance(time.Minute)
		issue.DeleteComment("passerby", id)
		issue.Edit("maintainer", "Renamed", "It crashes")
		r.advance(time.Minute)
		wantEqual(r, "the notice", r.newsNotice().Text, "🔔 Renamed\nacme/shop#1")
	})
}

func TestTimesAreInEachReadersZone(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		opened := time.Now()
		r.repo.OpenIssue("visitor", "A bug", "")
		r.wantText(r.card("A bug").HTML, fmt.Sprintf(`since <tg-time unix="%d"`, opened.Unix()))

		// An old server of one's own refuses the tag, and takes the rest of the markup.
		r.refuseTelegram("sendMessage", "<tg-time", `can't parse entities: Unsupported start tag "tg-time" at byte offset 9`)
		r.repo.OpenIssue("visitor", "Another", "")
		r.advance(time.Minute)
		r.wantText(r.card("Another").HTML, "<b>Another</b>", "since 1 Jan 00:00")
	})
}

func TestTheInboxCountsWhatIsPutOff(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.advance(time.Hour)
		r.press(r.card("CI on main"), "Later", "tomorrow")
		inbox := r.sendCommand("/inbox").Text
		r.wantText(inbox, "1 put off", "CI on main")
		r.wantNoText(inbox, "Nothing is waiting")

		r.repo.OpenIssue("visitor", "A bug", "")
		r.advance(3 * time.Hour)
		r.wantText(r.sendCommand("/inbox").Text, "1 open", "A bug\nacme/shop#1 · visitor opened it · 3h", "1 put off")
	})
}

func TestAFloodDoesNotBuryARealReportInTheSummary(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		var report *fakehub.Issue
		r.network.Down(telegramHost)
		for i := range 41 {
			if i == 30 {
				report = r.repo.OpenIssue("visitor", "It deletes my home folder", "")
			} else {
				r.repo.OpenIssue("spammer", fmt.Sprint("Cheap pills ", i), "")
			}
			synctest.Wait()
		}
		r.network.Up(telegramHost)
		r.advance(time.Minute)
		r.card("Summary", "40 by spammer", "It deletes my home folder")

		report.Edit("visitor", "It deletes files", "")
		r.advance(time.Minute)
		r.card("Summary", "It deletes files")
		r.wantErased("home folder")
	}, rateLimitsOn)
}

func TestAMentionThatAnEditAddsToALineCommentIsQuoted(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetRole("colleague", fakehub.Member)
		pull := r.repo.OpenPull(fakehub.PullSpec{By: "colleague", Title: "A change"})
		id := pull.ReviewComment("colleague", "Is this right?", 0)
		r.advance(time.Minute)
		pull.EditReviewComment("colleague", id, "Is this right, @maintainer?")
		r.advance(time.Minute)
		r.card("Mentioned by colleague\nmain.go:1\nIs this right, @")
	})
}

func TestACardSaysWhoElseItWaitsFor(t *testing.T) {
	t.Parallel()
	withTeam(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A question", "@teammate or @maintainer?")
		r.advance(time.Hour)
		r.pressAs(teammate, r.card("A question"), "Done")
		r.wantNoText(r.card("maintainer's turn", "is done with their part").Text, "Done, says")
	})
}
