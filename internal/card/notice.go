package card

import (
	"cmp"
	"time"

	"github.com/pager/pager/internal/markdown"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A lock screen shows about this many characters of each.
const (
	noticeTitleLength = 70
	noticeWordsLength = 100
)

// Notice returns the short message that makes a sound for news on a card, as an edit makes
// none. It begins with what a lock screen should show:
//
//	🔔 Checkout fails with an empty cart
//	octocat commented: It fails on 2.1 too.
//	acme/shop#1 · ann's turn
func Notice(it item.Item, policy item.Policy, now time.Time) telegram.HTML {
	v := view{item: it, policy: policy, now: now}
	summary := Summarize(it)
	title := "🔔 " + telegram.Bold(oneLine(summary.Title, noticeTitleLength))
	where := oneLine(summary.Where(), 150)
	if it.Thread == nil {
		c := v.content()
		return telegram.Join("\n", title, cmp.Or(c.notice, c.subtitle), where)
	}

	var news, whose telegram.HTML
	if turn := it.NewestTurn(now); turn.Reason != "" {
		news = TurnLine(it, turn) + prefixed(": ", firstWords(it.Thread.WordsOf(turn)))
	}
	if people := it.Addressees(now); len(people) > 0 {
		whose = v.whoseTurn(people)
	}
	return telegram.Join("\n", title, news, telegram.Join(" · ", where, whose))
}

// firstWords returns the start of what somebody wrote, past whatever they quote.
func firstWords(text string) telegram.HTML {
	return oneLine(markdown.Parse(text).UnquotedText(), noticeWordsLength)
}
