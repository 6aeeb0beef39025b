package e2e

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// releasedFile returns a file of testdata/released, unpacked.
func releasedFile(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.Open(filepath.Join("testdata", "released", name+".gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// released is the world that the release left: its record, and the things on GitHub by name.
type released struct {
	*releasedStory
	record releasedRecord
}

// item returns what the record has on the item that the story gave a name.
func (old released) item(name string) releasedItem {
	for _, it := range old.record.Items {
		if it.Name == name {
			return it
		}
	}
	panic("the story has no item named " + name)
}

// card returns an item's card as the release left it.
func (old released) card(name string) fakegram.Message {
	it := old.item(name)
	for _, m := range old.record.Chats[it.Chat].Messages {
		if m.ID == it.Message {
			return m
		}
	}
	panic(name + " has no card")
}

// withoutPager is the chat's side when the story is played again: the record has all of that.
type withoutPager struct{}

func (withoutPager) name(string)                      {}
func (withoutPager) press(string, string)             {}
func (withoutPager) reply(string, string)             {}
func (withoutPager) say(string)                       {}
func (withoutPager) control(string, string)           {}
func (withoutPager) stopRun(string)                   {}
func (withoutPager) breakTelegram(string, int) func() { return func() {} }
func (withoutPager) breakGitHub(fakehub.Fault)        {}
func (withoutPager) pagerDoes(change func())          { change() }

// replayGitHub brings GitHub to where the release left it, with no fault left. Call it at
// the start of a bubble. Whatever served pagerHost has to be put back afterwards.
func replayGitHub(t *testing.T, s *fixture) released {
	var old released
	if err := json.Unmarshal(releasedFile(t, "record.json"), &old.record); err != nil {
		t.Fatal(err)
	}
	s.network.Handle(pagerHost, fakehub.Status(http.StatusOK, "{}")) // for the hooks' pings
	old.releasedStory = newReleasedStory(t, s, withoutPager{}, fakehub.Hold)
	old.posted = old.record.Posted
	old.play()
	for _, hook := range old.hooks {
		hook.TakeHeld()
		hook.SetMode(fakehub.Deliver)
	}
	return old
}

// restoreChats brings Telegram to where the release left it.
func (old released) restoreChats() {
	old.telegram.AddChat(releasedPublicForum())
	for chat, history := range old.record.Chats {
		old.telegram.Restore(chat, history)
	}
	old.telegram.SkipUpdates(old.record.NextUpdate)
}

// withReleasedData runs a test against a pager that has just started on the release's
// data, ten seconds after the release stopped. install puts that data in place.
func withReleasedData(t *testing.T, install func(*rig), test func(*rig, released), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, append(settings, releasedSettings())...)
		old := replayGitHub(t, r.fixture)
		old.restoreChats()
		install(r)
		r.advance(10 * time.Second)
		r.start()
		test(r, old)
	})
}

// copyReleasedStore installs the release's pager.db.
func copyReleasedStore(r *rig) {
	r.must(os.WriteFile(filepath.Join(r.dir, "pager.db"), releasedFile(r.t, "pager.db"), 0o600))
}

// newReleasedProcessRig returns a rig whose data folder and stand-ins are as the release left
// them. The clock is the real one, so the data is decades old: snoozed items come back at
// once, and unfinished actions have expired.
func newReleasedProcessRig(t *testing.T, settings ...string) (*processRig, released) {
	t.Helper()
	r := newProcessRig(t, append([]string{onFile}, settings...)...)
	var old released
	synctest.Test(t, func(t *testing.T) { old = replayGitHub(t, r.fixture) })
	old.restoreChats()
	for _, state := range releasedStates {
		old.expireToken(state, time.Time{})
	}
	r.network.Handle(pagerHost, http.HandlerFunc(r.forward))
	r.must(os.MkdirAll(r.dir, 0o700))
	r.must(os.WriteFile(filepath.Join(r.dir, "pager.toml"), []byte(releasedSettings()), 0o600))
	r.must(os.WriteFile(filepath.Join(r.dir, "pager.db"), releasedFile(t, "pager.db"), 0o600))
	return r, old
}
