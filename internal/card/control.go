package card

import (
	"cmp"
	"unicode/utf8"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file words what comes through the control door. All of it is outside text.

func questionTitle(it item.Item) string { return it.Question.Text }

func questionFace(v view) face {
	q := v.Question
	f := face{icon: "🤔", lines: []telegram.HTML{"A job is waiting for the answer."}}
	if utf8.RuneCountInString(q.Text) > titleLength {
		f.lasting = telegram.Escape(q.Text)
	}
	if q.Answer != nil {
		f.settled = telegram.Format("%s chose %s", name(q.Answer.By.Name), telegram.Bold(text(q.Options[q.Answer.Option], 64)))
	} else {
		f.settled = "Withdrawn" + lead(": ", text(q.Reason, 500))
	}
	return f
}

func reportTitle(it item.Item) string { return cmp.Or(it.Report.Title, "Report") }

func reportFace(v view) face {
	return face{icon: "🧾", lasting: telegram.Markdown(v.Report.Text, item.MaxComment)}
}

// Note returns a job's answer.
func Note(markdown string) telegram.HTML {
	return "🤖 " + telegram.Markdown(markdown, item.MaxComment)
}

// FailedNote returns a job's account of its failure.
func FailedNote(markdown string) telegram.HTML {
	return "⚠️ " + telegram.Markdown(markdown, item.MaxComment)
}

// DraftReady sounds for a draft that has been put on a card.
const DraftReady telegram.HTML = "✍️ The draft is on the card."

// NotOnCard returns a draft or a proposal that could not be put on a card.
func NotOnCard(what, markdown string, why error) telegram.HTML {
	return telegram.Format("⚠️ This %s has no button, as %s:\n%s",
		name(what), text(Refusal(why), 300), telegram.Quote(telegram.Markdown(markdown, item.MaxComment)))
}

// NotSent tells someone that their text did not reach the control repository.
func NotSent(why string) telegram.HTML {
	return "⚠️ That could not be passed on: " + text(why, 300)
}

// The reactions to a free text.
const (
	Seen       = "👀"
	Answered   = "👍"
	Unanswered = "😢"
)
