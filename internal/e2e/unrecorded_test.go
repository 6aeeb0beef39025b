package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// fillDuring fills the disk while Telegram performs the next call that holds a text.
func (r *rig) fillDuring(disk *testDisk, method, text string) {
	fill := fakegram.After(func(context.Context) { disk.fill() })
	r.telegram.Inject(fakegram.Fault{Method: method, When: holding(text), Times: 1, Effect: fill})
}

// copiesOf counts the messages with a text that pager has ever sent, deleted ones too.
func (r *rig) copiesOf(text string) (n int) {
	for _, m := range r.telegram.Messages(stageChat) {
		if m.From.Bot && strings.Contains(m.Text, text) {
			n++
		}
	}
	return n
}

// staysSilentWhileFull lets an hour pass from the moment when the disk fills.
func (r *rig) staysSilentWhileFull(disk *testDisk) {
	r.t.Helper()
	r.pass(5 * time.Second)
	equal(r, "the disk has filled", disk.full.Load(), true)
	before := len(r.telegram.Writes())
	r.pass(time.Hour)
	for _, call := range r.telegram.Writes()[before:] {
		r.t.Errorf("while the disk was full, pager called %s with %v", call.Method, call.Params)
	}
}

func TestWhatTelegramShowedAsTheDiskFilledIsNotSentAgain(t *testing.T) {
	t.Parallel()
	openIssue := func(r *rig) { r.repo.OpenIssue("visitor", "Slow checkout", "") }
	for name, c := range map[string]struct {
		method, text string // of the call during which the disk fills
		cause        func(*rig)
		topics       int
	}{
		"a topic": {"createForumTopic", "Slow checkout", openIssue, 1},
		"a card":  {"sendMessage", "Slow checkout", openIssue, 1},
		"a notice": {"sendMessage", "🔔", func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "Slow checkout", "")
			r.pass(time.Hour)
			issue.Comment("visitor", "@maintainer any news?")
		}, 1},
		"a summary": {"sendMessage", "Summary", func(r *rig) {
			r.network.Down(telegramHost)
			for i := range 40 {
				r.repo.OpenIssue("visitor", fmt.Sprint("Flood ", i), "")
			}
			r.network.Up(telegramHost)
		}, 0},
		"a control note": {"sendMessage", "The job is done", func(r *rig) {
			r.tell(`{"type":"note","text":"The job is done"}`)
		}, 0},
		"an answer to a command": {"sendMessage", "Nothing is waiting", func(r *rig) {
			r.telegram.Say(r.person, stageChat, 0, "/inbox")
		}, 0},
		"an answer to a text": {"sendMessage", "Post", func(r *rig) {
			openIssue(r)
			r.press(r.card("Slow checkout"), "Reply")
			r.telegram.Say(r.person, stageChat, 0, "Typed outside the topic")
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			playControlled(t, func(r *rig, _ *fakehub.Repo) {
				disk := r.addDisk()
				r.fillDuring(disk, c.method, c.text)
				c.cause(r)
				r.staysSilentWhileFull(disk)

				disk.free()
				r.pass(10 * time.Minute)
				r.away(time.Minute) // what was recorded only in memory would be sent again now
				r.pass(10 * time.Minute)
				sent := 0
				for _, call := range r.telegram.Calls("sendMessage") {
					if holding(c.text)(call.Params) {
						sent++
					}
				}
				equal(r, "messages sent with "+c.text, sent, 1)
				equal(r, "topics", len(r.telegram.Topics(stageChat)), c.topics)
			}, paced, unpolled)
		})
	}
}

func TestACardThatWasRecordedLateHasWorkingButtons(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		disk := r.addDisk()
		r.fillDuring(disk, "sendMessage", "Slow checkout")
		issue := r.repo.OpenIssue("visitor", "Slow checkout", "")
		r.staysSilentWhileFull(disk)

		disk.free()
		r.pass(time.Minute)
		r.press(r.card("Slow checkout"), "Close", "Confirm")
		r.settle()
		equal(r, "closed", issue.State().Closed, true)
		equal(r, "cards", r.copiesOf("Slow checkout"), 1)
	}, unpolled)
}

func TestWhatFallsDueOnAFullDiskIsSentOnceWhenThereIsRoom(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		disk := r.addDisk()
		r.repo.OpenIssue("visitor", "Put off", "")
		r.press(r.card("Put off"), "Later", "1h")
		r.settle()
		r.network.Down(telegramHost)
		r.repo.OpenIssue("visitor", "Not yet shown", "")
		r.tell(`{"type":"note","text":"A note that waits"}`)
		disk.fill()
		r.repo.OpenIssue("visitor", "Refused", "") // pager knows of the full disk from this write
		r.network.Up(telegramHost)
		r.telegram.Say(r.person, stageChat, 0, "/help")

		before := len(r.telegram.Writes())
		r.pass(2 * time.Hour)
		equal(r, "writes to the chat while the disk was full", len(r.telegram.Writes()), before)

		disk.free()
		r.pass(time.Hour)
		for text, want := range map[string]int{"Put off": 2, "Not yet shown": 1, "A note that waits": 1, "Refused": 1, "/inbox": 1} {
			equal(r, "messages with "+text, r.copiesOf(text), want)
		}
		equal(r, "topics", len(r.telegram.Topics(stageChat)), 3)
	}, unpolled)
}

func TestAPressOnAFullDiskIsToldSoAndDoesNothingUnrecorded(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		disk := r.addDisk()
		issue := r.repo.OpenIssue("visitor", "Slow checkout", "")
		card := r.card("Slow checkout")
		r.press(card, "Close")
		r.settle()
		disk.fill()
		r.says(r.press(card, "Confirm").Text, "cannot save")
		r.staysSilentWhileFull(disk)
		equal(r, "closed while the disk was full", issue.State().Closed, false)

		disk.free()
		r.pass(time.Hour)
		equal(r, "closed by a press that is an hour old", issue.State().Closed, false)
	}, unpolled)
}
