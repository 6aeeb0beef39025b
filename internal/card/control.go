package card

import (
	"cmp"
	"unicode/utf8"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file has the words for what the control repository's jobs send. All of that is outside text.

func questionTitle(it item.Item) string { return it.Question.Text }

func questionContent(v view) content {
	q := v.item.Question
	c := content{icon: "🤔", lines: []telegram.HTML{"A job is waiting for the answer."}}
	if utf8.RuneCountInString(q.Text) > titleLength {
		c.body = telegram.Escape(q.Text)
	}
	if q.Answer != nil {
		chosen := oneLine(q.Options[q.Answer.Option], 64)
		c.resolution = telegram.Format("%s chose %s", name(q.Answer.By.Name), telegram.Bold(chosen))
	} else {
		c.resolution = "Withdrawn" + prefixed(": ", oneLine(q.Reason, 500))
	}
	return c
}

func reportTitle(it item.Item) string { return cmp.Or(it.Report.Title, "Report") }

func reportContent(v view) content {
	return content{icon: "🧾", body: telegram.Markdown(v.item.Report.Text, item.MaxComment)}
}

// Note returns a job's answer.
func Note(markdown string) telegram.HTML {
	return "🤖 " + telegram.Markdown(markdown, item.MaxComment)
}

// FailedNote returns a job's account of its failure.
func FailedNote(markdown string) telegram.HTML {
	return "⚠️ " + telegram.Markdown(markdown, item.MaxComment)
}

// DraftReady tells that a draft is on the card, since the edit itself makes no sound.
const DraftReady telegram.HTML = "✍️ The draft is on the card."

// DraftNotOnCard returns a job's draft that could not be put on a card.
func DraftNotOnCard(markdown string, why error) telegram.HTML {
	return notOnCard("draft", markdown, why)
}

// ProposalNotOnCard returns a job's proposal that could not be put on a card.
func ProposalNotOnCard(markdown string, why error) telegram.HTML {
	return notOnCard("proposal", markdown, why)
}

func notOnCard(what, markdown string, why error) telegram.HTML {
	return telegram.Format("⚠️ This %s has no button, as %s:\n%s",
		name(what), oneLine(Refusal(why), 300), telegram.Quote(telegram.Markdown(markdown, item.MaxComment)))
}

// NotSent tells someone that their text did not reach the control repository.
func NotSent(why string) telegram.HTML {
	return "⚠️ That could not be passed on: " + oneLine(why, 300)
}

// The reactions to a message that is passed to the control repository.
const (
	Seen       = "👀"
	Answered   = "👍"
	Unanswered = "😢"
)

// Why something did not reach the control repository, or its answer did not reach the
// chat. These become the errors of runs, which cards and replies quote.
const (
	ControlRepoUnreadable = "control.repo cannot be read"
	ControlRepoPublic     = "control.repo is public, and must be private"
	NoteWithheld          = "a note about a private matter is not shown in a public chat"
)
