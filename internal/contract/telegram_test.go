package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/telegram"
)

func TestTelegramRemovesTheButtonsAtAnEditThatHasNone(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		sent := c.result("sendMessage", withButtons([]fields{{"text": "Done", "callback_data": "done"}}))
		edit := fields{"message_id": sent.ID, "text": "Settled"}
		if edited := c.result("editMessageText", edit); len(edited.Markup.Rows) > 0 {
			c.Errorf("the buttons are still %v", edited.Markup.Rows)
		}
		c.wantRefusal(c.call("editMessageText", edit), 400, "message is not modified")
	})
}

func TestTelegramKeepsAHundredButtonsInRowsOfUpToEight(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		var buttons []fields
		for i := range 100 {
			buttons = append(buttons, fields{"text": fmt.Sprint(i), "callback_data": fmt.Sprintf("%032d", i)})
		}
		sent := c.result("sendMessage", withButtons(slices.Collect(slices.Chunk(buttons, 8))...))
		if kept := len(slices.Concat(sent.Markup.Rows...)); kept != len(buttons) {
			c.Errorf("%d buttons were kept", kept)
		}
	})
}

func TestTelegramRefusesAButtonThatLeadsToLocalhost(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		c.wantError(c.call("sendMessage", withButtons([]fields{{"text": "Open", "url": "http://localhost/"}})), telegram.ErrButtonURL)
	})
}

func TestTelegramRefusesWhatIsTooLongInWordsThatPagerKnows(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		sent := c.result("sendMessage", html(strings.Repeat("x", 4096)))
		tooLong := strings.Repeat("x", 4097)
		c.wantError(c.call("sendMessage", html(tooLong)), telegram.ErrFormatting)
		c.wantError(c.call("editMessageText", fields{"message_id": sent.ID, "text": tooLong}), telegram.ErrFormatting)
	})
}

func TestTelegramTakesNineKilobytesOfLinksAndRefusesTwenty(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		links := func(n int) fields {
			return html(strings.Repeat(`<a href="https://example.com/`+strings.Repeat("x", 380)+`">link</a> `, n))
		}
		if kept := c.result("sendMessage", links(21)).count("text_link"); kept != 21 {
			c.Errorf("%d of 21 links were kept", kept)
		}
		c.wantError(c.call("sendMessage", links(50)), telegram.ErrFormatting)
	})
}

func TestTelegramKnowsTheMarkupOfCards(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		now := time.Now()
		sent := c.result("sendMessage", html(fmt.Sprintf(
			"%s\n%s\n<blockquote expandable><pre>A log</pre></blockquote>\n<code>@telegram /start</code>",
			telegram.Time(now, telegram.DateAndTime), telegram.Time(now, telegram.WeekdayDateAndTime),
		)))
		// Code keeps outside text from mentioning anyone, or posing as a command.
		counts := map[string]int{"date_time": 2, "expandable_blockquote": 1, "pre": 1, "mention": 0, "bot_command": 0}
		for entityType, want := range counts {
			if got := sent.count(entityType); got != want {
				c.Errorf("it has %d entities of the type %s, want %d", got, entityType, want)
			}
		}
	})
}

func TestTelegramAllowsPagersReactionsAndRefusesOthers(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		sent := c.result("sendMessage", html("React to this"))
		react := func(emoji string) response {
			return c.call("setMessageReaction", fields{"message_id": sent.ID, "reaction": []fields{{"type": "emoji", "emoji": emoji}}})
		}
		for _, emoji := range []string{card.Seen, card.Answered, card.Unanswered} {
			c.wantSuccess(react(emoji))
		}
		c.wantError(react("✅"), telegram.ErrNoReaction)
	})
}

func TestTelegramSaysThatADeletedMessageIsGone(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		sent := c.result("sendMessage", html("Delete this"))
		c.wantSuccess(c.call("deleteMessage", fields{"message_id": sent.ID}))
		c.wantError(c.call("editMessageText", fields{"message_id": sent.ID, "text": "Edited"}), telegram.ErrMessageGone)
		c.wantError(c.call("deleteMessage", fields{"message_id": sent.ID}), telegram.ErrMessageGone)
	})
}

// No call reads a topic, so pager renames one to the name that it has.
func TestTelegramTellsALiveTopicFromADeletedOne(t *testing.T) {
	withScratchChat(t, func(c *scratchChat) {
		topic := c.result("createForumTopic", fields{"name": "A topic"}).Topic
		rename := fields{"message_thread_id": topic, "name": "A topic"}
		send := fields{"message_thread_id": topic, "text": "In the topic"}
		if sent := c.result("sendMessage", send); sent.Topic != topic {
			c.Errorf("the message is in topic %d, want %d", sent.Topic, topic)
		}
		c.wantRefusal(c.call("editForumTopic", rename), 400, "TOPIC_NOT_MODIFIED")

		c.wantSuccess(c.call("deleteForumTopic", fields{"message_thread_id": topic}))
		c.wantError(c.call("editForumTopic", rename), telegram.ErrTopicGone)
		c.wantError(c.call("sendMessage", send), telegram.ErrTopicGone)
	})
}
