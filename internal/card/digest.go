package card

import (
	"slices"
	"time"
	"unicode/utf16"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A Digest is what waits for some people, and their news that made no card.
type Digest struct {
	For       []item.Person
	InPrivate bool
	Turns     []DigestTurn
	Pulls     []DigestPull
	News      []DigestNews // the newest first
	// HasUncounted is set if there are more turns than were read.
	HasUncounted bool
	// HasWithheld is set if there are turns that the chat may not see, since it is public.
	HasWithheld bool
}

// A DigestTurn is an item in which it is the turn of a digest's people, or anyone's.
type DigestTurn struct {
	Listed
	Turns        []item.Turn
	Since        time.Time
	InQuietHours bool // it came without a sound, since the last digest
}

// A DigestPull is a pull request of one of a digest's people, which waits for others.
type DigestPull struct {
	Listed
	Awaited []string
	Since   time.Time // may be zero
}

// A DigestNews is an item's news that made no card.
type DigestNews struct {
	Listed
	Line item.DigestLine
}

// IsEmpty reports whether the digest has nothing to say.
func (d Digest) IsEmpty() bool { return len(d.Turns)+len(d.Pulls)+len(d.News) == 0 }

// A message takes 4,096 UTF-16 units and 100 entities. These leave room for the headings.
const (
	digestLength = 3300
	digestLines  = 40
)

// A section is a part of a digest.
type section struct {
	heading telegram.HTML
	lines   []telegram.HTML
	shown   int // how many of the lines fit
}

// DrawDigest returns a digest as one message, which says how much it leaves out.
func DrawDigest(d Digest, now time.Time) Card {
	if d.IsEmpty() && !d.HasWithheld {
		return Card{Text: "📭 Nothing is waiting for you here, and there is no news."}
	}
	sections := append(d.turnSections(now), d.pullSection(now), d.newsSection())
	shareRoom(sections)
	parts := []telegram.HTML{"☀️ <b>Digest</b>" + d.addressees()}
	leavesOut := d.HasUncounted
	for _, s := range sections {
		if len(s.lines) == 0 {
			continue
		}
		lines := telegram.Join("\n", s.lines[:s.shown]...)
		parts = append(parts, telegram.Join("\n", telegram.Bold(s.heading), lines, andMore(s.shown, len(s.lines))))
		leavesOut = leavesOut || s.shown < len(s.lines)
	}
	if d.HasUncounted {
		parts = append(parts, "There are more turns than these numbers count.")
	}
	if d.HasWithheld {
		parts = append(parts, "🔒 What is private is not listed, since this chat is public.")
	}
	if leavesOut {
		parts = append(parts, "/inbox lists all that is open.")
	}
	return Card{Text: telegram.Join("\n\n", parts...)}
}

// shareRoom gives the sections one line each in turn, so that a long one crowds out no other.
func shareRoom(sections []section) {
	length, lines := 0, 0
	for row := range digestLines {
		for i := range sections {
			s := &sections[i]
			if row >= len(s.lines) {
				continue
			}
			length += len(utf16.Encode([]rune(s.lines[row].Visible()))) + 1
			lines++
			if length > digestLength || lines > digestLines {
				return
			}
			s.shown++
		}
	}
}

// addressees mentions those whom a digest in a group is for.
func (d Digest) addressees() telegram.HTML {
	if d.InPrivate {
		return ""
	}
	var people []telegram.HTML
	for _, p := range d.For[:min(len(d.For), listedPeople)] {
		if p.GitHub != "" {
			people = append(people, telegram.Mention(p.Telegram, p.GitHub))
		}
	}
	return prefixed(" for ", telegram.Join(" ", telegram.Join(", ", people...), andMore(listedPeople, len(d.For))))
}

func (d Digest) turnSections(now time.Time) []section {
	urgent := section{heading: "Urgent, and still open"}
	quiet := section{heading: "Came in quiet hours"}
	own := section{heading: "Your turn"}
	anyones := section{heading: "Anyone's turn"}
	oldestFirst := slices.SortedStableFunc(slices.Values(d.Turns), func(a, b DigestTurn) int { return a.Since.Compare(b.Since) })
	for _, t := range oldestFirst {
		s := &anyones
		switch {
		case t.Item.Need(now).Urgent:
			s = &urgent
		case t.InQuietHours:
			s = &quiet
		case len(t.people()) > 0:
			s = &own
		}
		s.lines = append(s.lines, telegram.Join(" · ", "• "+t.line(), formatDuration(now.Sub(t.Since)), d.noteOn(t, now)))
	}
	return []section{urgent, own, anyones, quiet}
}

// people returns those whose own turn it is.
func (t DigestTurn) people() []string {
	var logins []string
	for _, turn := range t.Turns {
		if turn.Person != item.Anyone {
			logins = appendOnce(logins, turn.Person)
		}
	}
	return logins
}

// noteOn says who has acknowledged an item, or else whose turn it is, or why it is the reader's.
func (d Digest) noteOn(t DigestTurn, now time.Time) telegram.HTML {
	if ack := t.Item.Acknowledged(now); ack != nil {
		return "acknowledged by " + name(ack.By.Name)
	}
	own := slices.IndexFunc(t.Turns, func(turn item.Turn) bool { return turn.Person != item.Anyone })
	switch {
	case own < 0:
		return ""
	case len(d.For) > 1:
		return "for " + shortList(t.people())
	default:
		return oneLine(ownTurnLine(t.Item, t.Turns[own]).Visible(), 50)
	}
}

func (d Digest) pullSection(now time.Time) section {
	s := section{heading: "Your pull requests that wait"}
	oldestFirst := func(a, b DigestPull) int { return a.Since.Compare(b.Since) }
	for _, p := range slices.SortedStableFunc(slices.Values(d.Pulls), oldestFirst) {
		var age telegram.HTML
		if !p.Since.IsZero() {
			age = formatDuration(now.Sub(p.Since))
		}
		s.lines = append(s.lines, telegram.Join(" · ", "• "+p.line(), age, "for "+shortList(p.Awaited)))
	}
	return s
}

func (d Digest) newsSection() section {
	s := section{heading: "News"}
	for _, n := range d.News {
		what := telegram.Join(" ", name(n.Line.By), name(verbs[n.Line.Verb]))
		s.lines = append(s.lines, "• "+Listed{Item: n.Item}.line()+" · "+what) // no card shows the news
	}
	return s
}
