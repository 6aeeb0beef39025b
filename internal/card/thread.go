package card

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A thread is an issue, a pull request or a discussion.

const (
	quoteLength    = 400 // how many characters of a comment or a description a card shows
	listedRequests = 8
	listedPeople   = 6
)

func threadTitle(it item.Item) string { return it.Thread.Header.Title }

// threadContent returns the content function of one kind of thread.
func threadContent(icon telegram.HTML, noun string) func(view) content {
	return func(v view) content {
		t := v.item.Thread
		waiting := v.waitingLines()
		c := content{
			icon:       icon,
			subtitle:   v.threadSubtitle(noun),
			lines:      append(waiting, telegram.Quote(telegram.Markdown(v.quotedText(), quoteLength))),
			resolution: threadResolution(t),
			notice:     telegram.Join("\n", waiting...),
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
	newest, unanswered := t.ForMaintainers(v.item.Routing)
	nextLineNamesAuthor := unanswered && newest.Verb == item.Opened
	if !nextLineNamesAuthor {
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
	activity := t.Quoted(v.item.Routing)
	aboutWholeThread := activity.Verb == "" || activity.Verb == item.Opened || activity.Verb == item.MarkedReady
	if activity.Text == "" && aboutWholeThread && !t.ReadyToMerge() {
		return t.Header.Text
	}
	return activity.Text
}

// lastActivityLines shows what a comment that waits for Post answers. It returns nothing
// if the comment is too long to leave space for that.
func (v view) lastActivityLines(comment string) []telegram.HTML {
	activity := v.item.Thread.Quoted(v.item.Routing)
	if activity.Verb == "" || utf8.RuneCountInString(comment) > item.MaxComment-500 {
		return nil
	}
	return []telegram.HTML{v.activityLine(activity), telegram.Quote(telegram.Markdown(activity.Text, 200))}
}

// waitingLines says who is waiting for what.
func (v view) waitingLines() []telegram.HTML {
	t := v.item.Thread
	newest, unanswered := t.ForMaintainers(v.item.Routing)
	requests := t.OpenRequests()

	var lines []telegram.HTML
	// A comment that mentions someone is a request too, and needs only one line.
	isNewest := func(r item.Request) bool { return r.Stamp == newest.Stamp }
	shownAsRequest := newest.Verb == item.Commented && slices.ContainsFunc(requests, isNewest)
	if unanswered && !shownAsRequest {
		lines = append(lines, v.activityLine(newest))
	}
	for _, request := range requests[:min(len(requests), listedRequests)] {
		lines = append(lines, v.requestLine(request))
	}
	lines = append(lines, andMore(listedRequests, len(requests)))
	if t.IsRelease() {
		lines = append(lines, "Merging this makes a release")
	}
	if held := len(t.HeldRuns()); held > 0 {
		lines = append(lines, "▶️ Waiting for approval: "+count(held, "run", "runs"))
	}
	if v.item.DroppedFromQueue() {
		lines = append(lines, "⚠️ The merge queue has dropped it")
	} else if t.ReadyToMerge() && !unanswered && len(requests) == 0 {
		lines = append(lines, "Approved, and not merged yet")
	}
	return lines
}

// activityLine says who did what, as in "octocat commented".
func (v view) activityLine(activity item.Activity) telegram.HTML {
	verb := name(verbs[activity.Verb])
	if activity.Verb == item.Commented {
		verb = telegram.Link(v.item.Repo.Link(activity.URL), verb)
	}
	return telegram.Bold(name(activity.By.Login)) + " " + verb
}

// mention returns Telegram mentions, which notify people, for the first few logins.
// It leaves out those who are not on the team.
func (v view) mention(logins []string) telegram.HTML {
	var people []telegram.HTML
	for _, login := range logins[:min(len(logins), listedPeople)] {
		if p, ok := v.policy.Team.Find(login); ok {
			people = append(people, telegram.Mention(p.Telegram, p.GitHub))
		}
	}
	return telegram.Join(", ", people...)
}

func (v view) requestLine(requestLine item.Request) telegram.HTML {
	whom := cmp.Or(v.mention(requestLine.To), name(requestLine.Name))
	switch requestLine.Verb {
	case item.Mentioned, item.Assigned, item.AskedForReview:
		return v.activityLine(requestLine.Activity) + " " + whom
	default:
		return whom + ": " + v.activityLine(requestLine.Activity)
	}
}

func threadResolution(t *item.Thread) telegram.HTML {
	switch {
	case t.Header.Ended != "" && t.Closing.Verb == t.Header.Ended:
		return name(capitalize(verbs[t.Closing.Verb])) + " by " + name(t.Closing.By.Login)
	case t.Header.Ended != "":
		return name(capitalize(verbs[t.Header.Ended]))
	case t.MaintainerReply.Verb != "":
		return name(t.MaintainerReply.By.Login) + " " + name(verbs[t.MaintainerReply.Verb])
	case t.Header.Draft:
		return "It is a draft"
	default:
		return "Nobody is waiting any more"
	}
}

func askClose(v view, _ *item.Prompt) telegram.HTML { return boldQuestion("Close %s?", v.target()) }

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
