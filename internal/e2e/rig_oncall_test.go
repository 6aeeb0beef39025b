package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// threeOnCall is the setting for a rotation of the three [people]. It waits ten minutes, for three rounds.
const threeOnCall = "PAGER_ONCALL_PEOPLE=maintainer,@Reviewer,teammate"

// rarely is the setting that spares a test of many days most runs of the schedule.
const rarely = "PAGER_SCHEDULE_CRON=@every 24h"

// withRotation is [withTeam] with a rotation, whose people are all in the group and have started the bot.
func withRotation(t *testing.T, test func(*rig), settings ...string) {
	t.Helper()
	withTeam(t, func(r *rig) {
		r.joinAndStart(r.person, reviewer, teammate)
		test(r)
	}, append([]string{threeOnCall, pollingOff, rarely}, settings...)...)
}

func (r *rig) joinAndStart(users ...fakegram.User) {
	r.telegram.Join(mainChat, users...)
	for _, user := range users {
		r.telegram.Start(user)
	}
	r.waitIdle()
}

func (r *rig) reload(settings ...string) {
	r.Environ = append(r.Environ, settings...)
	r.Pager.Reload(config.Load("", r.Environ))
	r.waitIdle()
}

// breakMain has a workflow fail on main, for a commit of its own by nobody in the team.
func (r *rig) breakMain(workflow string) *fakehub.Run {
	run := r.repo.StartRun(fakehub.RunSpec{Workflow: workflow, By: "someone"})
	run.Finish("failure")
	return run
}

// A sentPage is a page as it was first sent.
type sentPage struct {
	fakegram.Call
	to string // a first name for a private chat; "group", with "@" and the login for a mention; or "nobody answered"
}

// pages returns the pages that have reached a chat, in order.
func (r *rig) pages() (pages []sentPage) {
	names := map[int64]string{maintainerID: "maintainer", reviewer.ID: "reviewer", teammate.ID: "teammate"}
	for _, call := range r.telegram.Calls("sendMessage") {
		text := call.Params["text"]
		if !strings.HasPrefix(text, "🚨") || call.Code != 200 || call.Params.Bool("disable_notification") {
			continue
		}
		page := sentPage{Call: call, to: "group"}
		for id, name := range names {
			if call.Params.Int("chat_id") == id {
				page.to = name
			} else if strings.Contains(text, fmt.Sprint("tg://user?id=", id)) {
				page.to = "@" + name
			}
		}
		if strings.Contains(text, "Nobody answered") {
			page.to = "nobody answered"
		}
		pages = append(pages, page)
	}
	return pages
}

// wantPages fails unless the pages so far read as in "0 maintainer, 10 @reviewer". Each has the
// whole minutes since the first, and a name for a private chat or with @ for a mention in the group.
func (r *rig) wantPages(want string) {
	r.t.Helper()
	r.waitIdle()
	var got []string
	pages := r.pages()
	for _, page := range pages {
		got = append(got, fmt.Sprint(int(page.At.Sub(pages[0].At).Minutes()), " ", page.to))
	}
	wantEqual(r, "the pages", strings.Join(got, ", "), want)
}

// messagesWith returns pager's messages in a chat that have a text.
func (r *rig) messagesWith(chat int64, text string) []fakegram.Message {
	r.waitIdle()
	return slices.DeleteFunc(r.telegram.Shown(chat), func(m fakegram.Message) bool {
		return !m.From.Bot || !strings.Contains(m.Text, text)
	})
}

// lastWith returns the newest of [rig.messagesWith].
func (r *rig) lastWith(chat int64, text string) fakegram.Message {
	r.t.Helper()
	found := r.messagesWith(chat, text)
	if len(found) == 0 {
		r.t.Fatalf("no message in chat %d holds %q:\n%+v", chat, text, r.telegram.Shown(chat))
	}
	return found[len(found)-1]
}

// itemCard returns the newest card with a text, as opposed to a page that names its item.
func (r *rig) itemCard(text string) fakegram.Message {
	r.t.Helper()
	cards := slices.DeleteFunc(r.messagesWith(mainChat, text), func(m fakegram.Message) bool {
		return len(m.Buttons) == 0 || strings.HasPrefix(m.Text, "🚨 1 urgent") || m.ReplyTo != 0 && m.ReplyTo != m.Topic
	})
	if len(cards) == 0 {
		r.t.Fatalf("no card holds %q", text)
	}
	return cards[len(cards)-1]
}

// skipTo stops pager until a time, which is quicker than running it.
func (r *rig) skipTo(t time.Time) { r.restartAfter(time.Until(t)) }

func clockIn(t *testing.T, zone string) func(clock string) time.Time {
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	return func(clock string) time.Time {
		at, err := time.ParseInLocation("2006-01-02 15:04", clock, location)
		if err != nil {
			t.Fatal(err)
		}
		return at
	}
}
