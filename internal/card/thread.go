package card

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// quoted is how many characters of a text a card shows.
const quoted = 400

func threadTitle(it item.Item) string { return it.Thread.Header.Title }

func threadFace(icon telegram.HTML, noun string) func(view) face {
	return func(v view) face {
		t := v.Thread
		f := face{icon: icon, about: name(noun), settled: ending(t)}
		if t.Header.Draft {
			f.about = "draft " + name(noun)
		}
		word, waits := t.ForMaintainers(v.Routing)
		if !waits || word.Verb != item.Opened {
			f.about += " by " + name(t.Header.Author.Login)
		}
		if t.Header.Ended != "" && v.Need(v.now).Open {
			f.about += " · " + name(verbs[t.Header.Ended])
		}
		f.about += lead(" · ", few(t.Header.Labels))

		f.lines = v.calls(word, waits)
		f.notice = telegram.Join("\n", f.lines...)
		said := t.Quoted(v.Routing)
		if said.Text == "" && (said.Verb == "" || said.Verb == item.Opened || said.Verb == item.MarkedReady) && !t.ReadyToMerge() {
			said.Text = t.Header.Text
		}
		f.lines = append(f.lines, telegram.Quote(telegram.Markdown(said.Text, quoted)))
		if v.Kind == item.KindPull {
			f.lines = append(f.lines, pullLines(t)...)
		}
		return f
	}
}

// briefly shows the newest word beside a comment that waits for Post, if it fits.
func (v view) briefly(comment string) []telegram.HTML {
	word := v.Thread.Quoted(v.Routing)
	if word.Verb == "" || utf8.RuneCountInString(comment) > item.MaxComment-500 {
		return nil
	}
	return []telegram.HTML{v.did(word), telegram.Quote(telegram.Markdown(word.Text, 200))}
}

// calls says who is waiting for what.
func (v view) calls(word item.Activity, waits bool) (lines []telegram.HTML) {
	t, asks := v.Thread, v.Thread.OpenRequests()
	saidByAsk := slices.ContainsFunc(asks, func(a item.Request) bool { return a.Stamp == word.Stamp && word.Verb == item.Commented })
	if waits && !saidByAsk {
		lines = append(lines, v.did(word))
	}
	for _, ask := range asks[:min(len(asks), 8)] {
		lines = append(lines, v.ask(ask))
	}
	lines = append(lines, more(8, len(asks)))
	if t.IsRelease() {
		lines = append(lines, "Merging this makes a release")
	}
	if held := len(t.HeldRuns()); held > 0 {
		lines = append(lines, "▶️ Waiting for approval: "+count(held, "run", "runs"))
	}
	if v.DroppedFromQueue() {
		lines = append(lines, "⚠️ The merge queue has dropped it")
	} else if t.ReadyToMerge() && !waits && len(asks) == 0 {
		lines = append(lines, "Approved, and not merged yet")
	}
	return lines
}

func (v view) did(w item.Activity) telegram.HTML {
	if w.Verb == item.Commented {
		return telegram.Bold(name(w.By.Login)) + " " + telegram.Link(v.Repo.Link(w.URL), name(verbs[w.Verb]))
	}
	return telegram.Bold(name(w.By.Login)) + " " + name(verbs[w.Verb])
}

// mention names the first few of some people in the way that notifies them.
func (v view) mention(logins []string) telegram.HTML {
	var people []telegram.HTML
	for _, login := range logins[:min(len(logins), 6)] {
		if p, ok := v.policy.Team.Find(login); ok {
			people = append(people, telegram.Mention(p.Telegram, p.GitHub))
		}
	}
	return telegram.Join(", ", people...)
}

func (v view) ask(ask item.Request) telegram.HTML {
	whom := cmp.Or(v.mention(ask.To), name(ask.Name))
	switch ask.Verb {
	case item.Mentioned, item.Assigned, item.AskedForReview:
		return v.did(ask.Activity) + " " + whom
	default:
		return whom + ": " + v.did(ask.Activity)
	}
}

func ending(t *item.Thread) telegram.HTML {
	switch {
	case t.Header.Ended != "" && t.Closing.Verb == t.Header.Ended:
		return name(sentence(verbs[t.Closing.Verb])) + " by " + name(t.Closing.By.Login)
	case t.Header.Ended != "":
		return name(sentence(verbs[t.Header.Ended]))
	case t.MaintainerReply.Verb != "":
		return name(t.MaintainerReply.By.Login) + " " + name(verbs[t.MaintainerReply.Verb])
	case t.Header.Draft:
		return "It is a draft"
	default:
		return "Nobody is waiting any more"
	}
}

// target names a thread in a question.
func (v view) target() telegram.HTML { return text(v.Repo.Name+ref(v.Item), 150) }

func askClose(v view, _ *item.Prompt) telegram.HTML { return sure("Close %s?", v.target()) }

func askReply(_ view, p *item.Prompt) telegram.HTML {
	return telegram.Format("✍️ %s, reply to this card with your comment. You will see it here before it is posted.", name(p.By.Name))
}

func askPost(v view, p *item.Prompt) telegram.HTML {
	where := v.target()
	if p.Root != 0 {
		where += " (in the thread that it answers)"
	}
	return sure("Post this on %s%s?", where, lead(" for ", name(p.By.Name))) + "\n" + telegram.Quote(telegram.Code(p.Text))
}
