package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// A CardState is how far an item has come towards the chat. Its values are in
// the API's answers.
type CardState string

// The states.
const (
	CardShown    CardState = "shown"
	CardWaiting  CardState = "waiting" // for its turn, or for Telegram to work again
	CardRefused  CardState = "refused"
	CardWithheld CardState = "withheld" // the chat is public, and the item is not
	CardFolded   CardState = "in the summary"
	CardNone     CardState = "not sent" // and none is owed
)

// CardStateOf tells how an item's card stands. A card whose last change did not
// go through counts as waiting or refused, since what it shows is out of date.
func CardStateOf(rec records.Record, now time.Time) CardState {
	lag := owedChange(rec)
	switch {
	case rec.Card.Fold != nil:
		return CardFolded
	case rec.Card.Blank || lag.Withheld:
		return CardWithheld
	case lag.LeftToSchedule:
		return CardRefused
	case lag.Failed || rec.NeedsCard(now):
		return CardWaiting
	case rec.Card.ID != 0:
		return CardShown
	default:
		return CardNone
	}
}

// owedChange returns what the item's card is behind by, which is zero if only tidying is owed.
func owedChange(rec records.Record) records.PendingRender {
	if rec.Pending == nil || rec.Pending.Priority == records.PriorityCleanup {
		return records.PendingRender{}
	}
	return *rec.Pending
}

// verdict says what was decided about an item, and what came of it.
func (q inquiry) verdict(rec records.Record, repo records.Repo) string {
	state := CardStateOf(rec, q.now)
	sentences := []string{"It " + q.decision(rec, state) + "."}
	add := func(sentence string) {
		if sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	add(q.lastCard(rec))
	add(q.obstacle(rec, state))
	if rec.Card.NoticeDue.After(q.now) {
		add("It sounded a short while ago, so its next sound waits until " + q.clock(rec.Card.NoticeDue) + ".")
	}
	switch status := rec.Status(q.now); {
	case status == item.StatusLater:
		add("It comes back on " + q.clock(rec.Triage.Snooze.Until) + ".")
	case status == item.StatusOpen && repo.MutedUntil.After(q.now):
		add("Its repository is muted until " + q.clock(repo.MutedUntil) + ", so only urgent cards sound.")
	}
	return strings.Join(sentences, " ")
}

// decision is [card.Decision], without the claim that an item pages or shows when it has not.
func (q inquiry) decision(rec records.Record, state CardState) string {
	need, decision := rec.Need(q.now), rec.Decide(q.now)
	switch status := rec.Status(q.now); {
	case status == item.StatusSettled && rec.Card.ID != 0:
		return "needs nobody now " + card.DecisionReason(decision)
	case status != item.StatusOpen:
		return card.Decision(decision)
	case need.Silent && state != CardShown:
		return "should show silently " + card.DecisionReason(decision)
	case need.Silent || state == CardShown && hasSounded(rec):
		return card.Decision(decision)
	case need.Urgent:
		return "should page urgently " + card.DecisionReason(decision)
	default:
		return "should page " + card.DecisionReason(decision)
	}
}

// lastSent returns the entry of the item's newest card, if the history still has it.
func lastSent(rec records.Record) (item.HistoryEntry, bool) {
	for _, entry := range slices.Backward(rec.History) {
		if entry.Event == item.HistoryCard || entry.Event == item.HistorySilentCard {
			return entry, true
		}
	}
	return item.HistoryEntry{}, false
}

// hasSounded reports whether the item's newest card, or a notice since, made a sound.
func hasSounded(rec records.Record) bool {
	note, _ := lastSent(rec)
	return !rec.Card.Sounded.IsZero() && !rec.Card.Sounded.Before(note.At)
}

// lastCard says when the item's card went out, and whether it sounded.
func (q inquiry) lastCard(rec records.Record) string {
	if rec.Card.ID == 0 {
		return ""
	}
	note, known := lastSent(rec)
	sentence := "It has a card."
	if known {
		sentence = fmt.Sprintf("On %s %s.", q.clock(note.At), card.HistoryEntry(note))
	}
	switch {
	case hasSounded(rec):
		return sentence + " It last sounded on " + q.clock(rec.Card.Sounded) + "."
	case !known:
		return sentence + " It has made no sound."
	}
	return sentence
}

// obstacle says what keeps the chat from showing the item as it is, or returns "".
func (q inquiry) obstacle(rec records.Record, state CardState) string {
	lag := owedChange(rec)
	owed := "A change to its card"
	switch {
	case rec.Card.ID == 0:
		owed = "Its card"
	case rec.NeedsCard(q.now):
		owed = "Its new card"
	}
	answer := cmp.Or(lag.Error, "the log has the reason")
	switch {
	case state == CardFolded:
		return "It has no card: it came with many others, and was folded into the summary."
	case state == CardWithheld:
		return "It is withheld, since its chat is public, and it is a private or a security matter. Make the chat private, or send it elsewhere with a rule."
	case state == CardRefused:
		return fmt.Sprintf("%s was refused (%s). The schedule tries again at each run.", owed, answer)
	case lag.Failed:
		return fmt.Sprintf("%s has been waiting since %s, because Telegram is failing (%s).", owed, q.clock(lag.Since), answer)
	case !lag.Since.IsZero():
		return fmt.Sprintf("%s has been waiting since %s for its turn under Telegram's limit, or behind other cards.", owed, q.clock(lag.Since))
	case state == CardWaiting:
		return owed + " has come due, and waits for the schedule."
	}
	return ""
}

func (q inquiry) clock(t time.Time) string {
	return t.In(cmp.Or(q.policy.Zone, time.Local)).Format("2 Jan at 15:04")
}
