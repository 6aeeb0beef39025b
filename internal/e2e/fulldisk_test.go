package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// wantNoWritesWhileFull lets an hour pass from the moment when the disk fills.
func (r *rig) wantNoWritesWhileFull(disk *testDisk) {
	r.t.Helper()
	r.advance(5 * time.Second)
	wantEqual(r, "the disk has filled", disk.full.Load(), true)
	before := len(r.telegram.Writes())
	r.advance(time.Hour)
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
			r.advance(time.Hour)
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
			r.sendControl(`{"type":"note","text":"The job is done"}`)
		}, 0},
		"an answer to a command": {"sendMessage", "Nothing is waiting", func(r *rig) {
			r.telegram.Say(r.person, mainChat, 0, "/inbox")
		}, 0},
		"an answer to a text": {"sendMessage", "Post", func(r *rig) {
			openIssue(r)
			r.press(r.card("Slow checkout"), "Reply")
			r.telegram.Say(r.person, mainChat, 0, "Typed outside the topic")
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
				disk := r.addDisk()
				r.fillDuring(disk, c.method, c.text)
				c.cause(r)
				r.wantNoWritesWhileFull(disk)

				disk.free()
				r.advance(10 * time.Minute)
				r.restartAfter(time.Minute) // what was recorded only in memory would be sent again now
				r.advance(10 * time.Minute)
				sent := 0
				for _, call := range r.telegram.Calls("sendMessage") {
					if containing(c.text)(call.Params) {
						sent++
					}
				}
				wantEqual(r, "messages sent with "+c.text, sent, 1)
				wantEqual(r, "topics", len(r.telegram.Topics(mainChat)), c.topics)
			}, rateLimitsOn, pollingOff)
		})
	}
}

func TestACardThatWasRecordedLateHasWorkingButtons(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		disk := r.addDisk()
		r.fillDuring(disk, "sendMessage", "Slow checkout")
		issue := r.repo.OpenIssue("visitor", "Slow checkout", "")
		r.wantNoWritesWhileFull(disk)

		disk.free()
		r.advance(time.Minute)
		r.press(r.card("Slow checkout"), "Close", "Completed")
		r.waitIdle()
		wantEqual(r, "closed", issue.State().Closed, true)
		wantEqual(r, "cards", r.copiesOf("Slow checkout"), 1)
	}, pollingOff)
}

func TestWhatFallsDueOnAFullDiskIsSentOnceWhenThereIsRoom(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		disk := r.addDisk()
		r.repo.OpenIssue("visitor", "Put off", "")
		r.press(r.card("Put off"), "Later", "1h")
		r.waitIdle()
		r.network.Down(telegramHost)
		r.repo.OpenIssue("visitor", "Not yet shown", "")
		r.sendControl(`{"type":"note","text":"A note that waits"}`)
		disk.fill()
		r.repo.OpenIssue("visitor", "Refused", "") // pager knows of the full disk from this write
		r.network.Up(telegramHost)
		r.telegram.Say(r.person, mainChat, 0, "/help")

		before := len(r.telegram.Writes())
		r.advance(2 * time.Hour)
		wantEqual(r, "writes to the chat while the disk was full", len(r.telegram.Writes()), before)

		disk.free()
		r.advance(time.Hour)
		for text, want := range map[string]int{
			"Put off": 2, "Not yet shown": 1, "A note that waits": 1, "Refused": 1, "/inbox": 1,
		} {
			wantEqual(r, "messages with "+text, r.copiesOf(text), want)
		}
		wantEqual(r, "topics", len(r.telegram.Topics(mainChat)), 3)
	}, pollingOff)
}

func TestAPressOnAFullDiskIsToldSoAndDoesNothingUnrecorded(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		disk := r.addDisk()
		issue := r.repo.OpenIssue("visitor", "Slow checkout", "")
		card := r.card("Slow checkout")
		r.press(card, "Close")
		r.waitIdle()
		disk.fill()
		r.wantText(r.press(card, "Completed").Text, "cannot save")
		r.wantNoWritesWhileFull(disk)
		wantEqual(r, "closed while the disk was full", issue.State().Closed, false)

		disk.free()
		r.advance(time.Hour)
		wantEqual(r, "closed by a press that is an hour old", issue.State().Closed, false)
	}, pollingOff)
}

func TestAWebhookThatAFullDiskRefusedGetsItsCardOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		disk := r.addDisk()
		disk.fill()
		r.repo.OpenIssue("visitor", "No room", "")
		r.wantNoCard("No room")
		deliveries := r.hook.Deliveries()
		wantEqual(r, "the webhook's status", deliveries[len(deliveries)-1].Code, http.StatusServiceUnavailable)

		disk.free()
		r.advance(time.Hour)
		r.card("No room")
	}, pollingOff)
}
