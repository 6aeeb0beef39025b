package act

import (
	"fmt"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A comment reaches GitHub in two stages. This file puts the typed text on the item's
// card, and post.go posts it once somebody presses Post.

// commentWindow is how long after pressing Reply a person's next text is taken as their
// comment in any case: also in another topic, or if the item has settled meanwhile.
const commentWindow = time.Hour

// expectedCommentKey names the stored value that says where a person last pressed Reply.
// The value is the item's id, a space, and the time of the press in RFC 3339.
func expectedCommentKey(telegramID int64) string { return fmt.Sprint("replying ", telegramID) }

// expectComment stores that a person's next text is a comment on an item.
func (a *Actor) expectComment(tx *store.Tx, telegramID int64, id item.ID) error {
	value := string(id) + " " + time.Now().UTC().Format(time.RFC3339)
	return a.Records.SetValue(tx, expectedCommentKey(telegramID), value)
}

// stopExpectingComment undoes [Actor.expectComment], unless the person has since pressed
// Reply on another item.
func (a *Actor) stopExpectingComment(tx *store.Tx, telegramID int64, id item.ID) error {
	value, err := a.Records.Value(tx, expectedCommentKey(telegramID))
	if err != nil || !strings.HasPrefix(value, string(id)) {
		return err
	}
	return a.Records.SetValue(tx, expectedCommentKey(telegramID), "")
}

// itemExpectingComment returns the item on which the sender has pressed Reply, or the zero record.
func (h messageHandler) itemExpectingComment() (records.Record, error) {
	sender := h.message.From.ID
	value, err := h.actor.Records.Value(h.tx, expectedCommentKey(sender))
	if err != nil {
		return records.Record{}, err
	}
	id, timestamp, _ := strings.Cut(value, " ")
	rec, err := h.record(item.ID(id))
	if err != nil || rec.ID == "" {
		return records.Record{}, err
	}
	pressedAt, _ := time.Parse(time.RFC3339, timestamp) // a missing time counts as long ago
	if time.Since(pressedAt) < commentWindow {
		return rec, nil
	}
	// Later than that, the text is a comment only if the sender can see the card asking for it.
	prompt := rec.ActivePrompt(h.policy.Options, h.policy.Now())
	cardStillAsks := prompt != nil && prompt.Button.TakesText() && prompt.By.ID == sender
	if cardStillAsks && h.isInTopicOf(rec.Card) {
		return rec, nil
	}
	return records.Record{}, nil
}

// isInTopicOf reports whether the message is in the same chat and topic as a card.
func (h messageHandler) isInTopicOf(c records.Card) bool {
	return c.Chat == h.message.Chat && c.Topic == h.message.Topic
}

// handleCommentCommand handles /comment.
func (h messageHandler) handleCommentCommand() error {
	rec, err := h.addressedOrTopicItem()
	if err != nil {
		return err
	}
	text := h.message.CommandMarkdown()
	if rec.ID == "" || text == "" {
		return h.replyWith(card.CommentUsage)
	}
	return h.composeComment(rec, text)
}

// composeComment puts a comment on an item's card, where it waits for Post.
func (h messageHandler) composeComment(rec records.Record, text string) error {
	if err := h.actor.stopExpectingComment(h.tx, h.message.From.ID, rec.ID); err != nil {
		return err
	}
	now := h.policy.Now()
	hasCard := rec.Card.ID != 0
	withComment, refusal := rec.Compose(storedUser(h.message.From), text, h.policy.Options, now)
	switch {
	case refusal != nil:
		return h.replyWith(card.NotTaken(refusal))
	case rec.Card.Blank:
		return h.replyWith(card.NotHere)
	case !hasCard && rec.Status(now) != item.StatusOpen:
		return h.replyWith(card.NoCard)
	}

	rec.Item = withComment
	if !hasCard {
		rec.Card.Requested = true
	}
	if err := h.actor.Records.Save(h.tx, rec, records.PriorityPress); err != nil {
		return err
	}
	if !h.senderSees(rec.Card) {
		return h.replyWith(card.OnItsCard)
	}
	return nil
}

// senderSees reports whether the sender is likely to see a card change.
func (h messageHandler) senderSees(c records.Card) bool {
	replied := h.message.ReplyTo
	repliesElsewhere := replied != nil && replied.ID != c.ID && replied.ID != c.Notice
	return h.isInTopicOf(c) && !repliesElsewhere
}
