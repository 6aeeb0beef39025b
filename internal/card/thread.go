package card

import (
	"slices"
	"unicode/utf8"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A thread is an issue, a pull request or a discussion.

// quoteLength is how many characters of a comment or a description a card shows.
const quoteLength = 400

func threadTitle(it item.Item) string { return it.Thread.Header.Title }

// threadContent returns the content function of one kind of thread.
func threadContent(icon telegram.HTML, noun string) func(view) content {
	return func(v view) content {
		t := v.item.Thread
		c := content{
			icon:       icon,
			subtitle:   v.threadSubtitle(noun),
			lines:      []telegram.HTML{telegram.Quote(telegram.Markdown(v.quotedText(), quoteLength))},
			resolution: threadResolution(t),
			notice:     v.turnNews(),
		}
		if v.item.Kind == item.KindPull {
			c.lines = append(c.lines, pullLines(t)...)
		}
		return c
	}
}

// threadSubtitle returns, for example, "draft pull request by octocat · bug".
func (v view) threadSubtitle(noun string) telegram.HTML {
	t := v.item.Thread
	subtitle := name(noun)
	if t.Header.Draft {
		subtitle = "draft " + subtitle
	}
	namesAuthor := func(turn item.Turn) bool { return turn.Cause.Verb == item.Opened }
	if !slices.ContainsFunc(v.item.Turns(v.now), namesAuthor) {
		subtitle += " by " + name(t.Header.Author.Login)
	}
	if t.Header.Ended != "" && v.item.Need(v.now).Open {
		subtitle += " · " + name(verbs[t.Header.Ended])
	}
	return subtitle + prefixed(" · ", shortList(t.Header.Labels))
}

// quotedText returns the Markdown that the card quotes: the text of the activity that it
// is about, or the thread's description if it is about the thread as a whole.
func (v view) quotedText() string {
	t := v.item.Thread
	activity := v.item.Quoted(v.now)
	aboutWholeThread := activity.Verb == "" || activity.Verb == item.Opened || activity.Verb == item.MarkedReady
	if activity.Text == "" && aboutWholeThread && !t.ReadyToMerge() {
		return t.Header.Text
	}
	return activity.Text
}

// lastActivityLines shows what a comment that waits for Post answers. It returns nothing
// if the comment is too long to leave space for that.
func (v view) lastActivityLines(comment string) []telegram.HTML {
	activity := v.item.Quoted(v.now)
	if activity.Verb == "" || utf8.RuneCountInString(comment) > item.MaxComment-500 {
		return nil
	}
	return []telegram.HTML{activityLine(v.item.Repo, activity), telegram.Quote(telegram.Markdown(activity.Text, 200))}
}

// activityLine says who did what, as in "octocat commented".
func activityLine(repo item.Repo, activity item.Activity) telegram.HTML {
	verb := name(verbs[activity.Verb])
	if activity.Verb == item.Commented {
		verb = telegram.Link(repo.Link(activity.URL), verb)
	}
	return telegram.Bold(name(activity.By.Login)) + " " + verb
}

func threadResolution(t *item.Thread) telegram.HTML {
	closing, answer := t.LastClosing(), t.LastAnswer()
	switch {
	case t.Header.Ended != "" && closing.Verb == t.Header.Ended:
		return name(capitalize(verbs[closing.Verb])) + " by " + name(closing.By.Login)
	case t.Header.Ended != "":
		return name(capitalize(verbs[t.Header.Ended]))
	case answer.Verb != "":
		return name(answer.By.Login) + " " + name(verbs[answer.Verb])
	case t.Header.Draft:
		return "It is a draft"
	default:
		return "Nobody is waiting any more"
	}
}

func askReply(_ view, p *item.Prompt) telegram.HTML {
	return telegram.Format("✍️ %s, reply to this card with your comment. You will see it here before it is posted.",
		name(p.By.Name))
}

func askPost(v view, p *item.Prompt) telegram.HTML {
	where := v.target()
	if p.Root != 0 {
		where += " (in the thread that it answers)"
	}
	question := boldQuestion("Post this on %s%s?", where, prefixed(" for ", name(p.By.Name)))
	return question + "\n" + telegram.Quote(telegram.Code(p.Text))
}
