package act

import (
	"errors"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/internal/why"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// An answer to /why covers at most so many items, each with the end of its history.
const (
	maxWhyItems   = 2
	maxWhyHistory = 6
)

// handleWhyCommand handles /why. Without an argument, it is about the item whose card it
// replies to, or in whose topic it is written.
func (h messageHandler) handleWhyCommand(argument string) error {
	if argument == "" {
		rec, err := h.addressedOrTopicItem()
		if err != nil {
			return err
		}
		argument = string(rec.ID)
	}
	return h.replyToCommand("why", argument)
}

// composeWhy answers /why. The main chat may ask about any item, and another chat only
// about the items that are routed to it. In private, a person may ask about those of the
// chats that they are in.
func (a *Actor) composeWhy(r reply, audience show.Audience) (card.Card, error) {
	policy := a.Policy()
	stories, err := records.Read(a.Records, func(tx *store.Tx) ([]why.Story, error) {
		return why.Explain(a.Records, tx, policy, r.Argument, audience.Admits)
	})
	if errors.Is(err, why.ErrAddress) {
		return card.Card{Text: card.Reply(err.Error())}, nil
	}
	if err != nil {
		return card.Card{}, err
	}

	isMainChat := r.Route == 0
	for _, story := range stories {
		isRoutedElsewhere := story.Item != "" && story.Route != r.Route
		mayAsk := isMainChat || !isRoutedElsewhere
		if inPrivate := audience.Routes() != nil; inPrivate {
			mayAsk = audience.MayHearOf(story.Route) // a story about no one item belongs to the main chat
		}
		if !mayAsk {
			return card.Card{Text: card.NotHere}, nil
		}
		if story.Confidential && audience.Public() {
			return card.Card{Text: card.NotHere}, nil
		}
	}

	return card.Card{Text: formatStories(stories, policy)}, nil
}

// formatStories lays out the first few stories. If there are several, it names the item of each.
func formatStories(stories []why.Story, policy item.Policy) telegram.HTML {
	var parts []telegram.HTML
	for _, story := range stories[:min(len(stories), maxWhyItems)] {
		var lines []telegram.HTML
		if len(stories) > 1 {
			lines = append(lines, card.WhyHeading(story.Where, story.Title))
		}
		lines = append(lines, telegram.Bold(card.Reply(story.Verdict)))
		skipped := max(0, len(story.Trail)-maxWhyHistory)
		if dropped := story.Dropped + skipped; dropped > 0 {
			lines = append(lines, card.Reply(card.DroppedLines(dropped)))
		}
		for _, entry := range story.Trail[skipped:] {
			lines = append(lines, card.HistoryLine(entry.At, entry.Text, policy))
		}
		parts = append(parts, telegram.Join("\n", lines...))
	}
	if leftOut := len(stories) - maxWhyItems; leftOut > 0 {
		parts = append(parts, card.WhyLeftOut(leftOut))
	}
	return telegram.Join("\n\n", parts...)
}
