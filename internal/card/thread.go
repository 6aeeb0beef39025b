package card

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/pager/pager/internal/markdown"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A thread is an issue, a pull request or a discussion.

func threadTitle(it item.Item) string { return it.Thread.Header.Title }

// threadContent returns the content function of one kind of thread.
func threadContent(icon telegram.HTML, noun string) func(view) content {
	return func(v view) content {
		t := v.item.Thread
		c := content{
			icon:       icon,
			subtitle:   v.threadSubtitle(noun),
			lines:      []telegram.HTML{thanksLine(t.Thanks())},
			resolution: threadResolution(t),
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
	var labels []string
	for _, label := range t.Header.Labels {
		labels = append(labels, markdown.Emoji(label))
	}
	return subtitle + prefixed(" · ", shortList(labels))
}

// answeredLines shows what a comment that waits for Post answers. It returns nothing
// if the comment is too long to leave space for that.
func (v view) answeredLines(p *item.Prompt) []telegram.HTML {
	activity := v.item.AnsweredAt(p.Root, v.now)
	if activity.Verb == "" || utf8.RuneCountInString(p.Text) > item.MaxComment-500 {
		return nil
	}
	return []telegram.HTML{activityLine(v.item.Repo, activity), oneOfSeveral.quote(activity.Text)}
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
		place := fileAndLine(v.item.Thread.LineOf(p.Root)).Visible()
		where += " (in the thread " + cmp.Or(prefixed("on ", oneLine(place, 80)), "that it answers") + ")"
	}
	question := boldQuestion("Post this on %s%s?", where, prefixed(" for ", name(p.By.Name)))
	if p.Review {
		question = boldQuestion("Request changes on %s at %s for %s?", where, shortSHA(v.item.Thread.Refs.Head), name(p.By.Name))
	}
	return question + "\n" + telegram.Quote(telegram.Code(p.Text))
}
