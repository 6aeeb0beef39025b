package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// openPullWith opens an outsider's pull request, given each file's path and then its patch.
func (r *rig) openPullWith(pathsAndPatches ...string) *fakehub.Pull {
	spec := fakehub.PullSpec{By: "visitor", Title: "A change", Patches: map[string]string{}}
	for pair := range slices.Chunk(pathsAndPatches, 2) {
		spec.Files = append(spec.Files, pair[0])
		spec.Patches[pair[0]] = pair[1]
	}
	return r.repo.OpenPull(spec)
}

// lastMessage returns the newest message in the main chat.
func (r *rig) lastMessage() fakegram.Message {
	r.waitIdle()
	shown := r.telegram.Shown(mainChat)
	return shown[len(shown)-1]
}

func TestDiffAnswersWithTheFilesAndThePatchOfTheCardsCommit(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		token := "ghp_" + strings.Repeat("a", 36)
		pull := r.openPullWith(
			"cart.go", "@@ -1 +1,2 @@\n-if a < b {\n+if a <= b { // @maintainer\n+key := \""+token+"\"",
			"logo.png", "",
			".github/workflows/ci.yml", "@@ -1 +1 @@\n+run: make",
		)
		card := r.card("A change")
		r.press(card, "Diff")
		answer := r.lastMessage()
		r.wantText(answer.Text,
			"acme/shop#1 at "+pull.State().Head[:7], "It changes 1 workflow file",
			".github/workflows/ci.yml +1 −0\ncart.go +2 −1\nlogo.png\n", "+if a <= b { // @maintainer\n+key := \"***\"")
		r.wantNoText(answer.Text, "The rest")
		wantEqual(r, "mentioned", mentioned(answer), "[]")
		wantEqual(r, "its topic", answer.Topic, card.Topic)
		wantEqual(r, "sounds", r.soundCount(), 1)
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)

		var backup strings.Builder
		r.must(r.Pager.DB.Backup(&backup))
		r.wantText(backup.String(), `"button":"diff"`) // in the audit log
		r.wantNoText(backup.String(), "run: make")
	}, "PAGER_READ_ONLY=true")
}

func TestALargeDiffFillsOneMessageAndCannotBuryAWorkflowFile(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		var files []string
		for i := range 120 {
			files = append(files, fmt.Sprint(strings.Repeat("deep/", 30), i), "@@ -0,0 +1,40 @@"+strings.Repeat("\n+\t😀 <&>", 40))
		}
		r.openPullWith(append(files, ".github/workflows/ci.yml", "@@ -1 +1 @@\n+run: make")...)
		r.press(r.card("A change"), "Diff")
		text := r.lastMessage().Text
		r.wantText(text, "+run: make", "and 109 more", "The rest is on GitHub")
		if length := len(utf16.Encode([]rune(text))); length < 4000 || length > 4096 {
			r.t.Errorf("the answer has %d characters", length)
		}
	})
}

func TestDiffNeverShowsAnotherCommitThanTheCards(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		pull, card := r.openVisitorsPull()
		r.advance(time.Minute)
		r.hook.SetMode(fakehub.Drop)
		pull.Push("visitor")
		r.press(card, "Diff")
		wantEqual(r, "the answer", r.lastMessage().Text, "The pull request has changed since. Press Diff again.")

		r.advance(time.Minute)
		r.wantText(r.refresh(card).Text, pull.State().Head[:7])
		r.press(card, "Diff")
		r.wantText(r.lastMessage().Text, "at "+pull.State().Head[:7], "+// after")
	}, pollingOff)
}

func TestDiffSaysWhyItCouldNotBeRead(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		_, card := r.openVisitorsPull()
		r.failWithBadGateway("*/files")
		r.press(card, "Diff")
		r.wantText(r.lastMessage().Text, "Could not read the diff", "502")
	})
}

func TestTheDiffOfARepositoryThatHasBecomePrivateStaysOutOfAPublicChat(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.setPublic(true)
		_, card := r.openVisitorsPull()
		r.advance(time.Minute)
		r.repo.Configure(func(s *fakehub.Settings) { s.Private = true }) // with no webhook
		r.press(card, "Diff")
		r.wantText(r.lastMessage().Text, "This is private")
		r.wantNoText(r.transcript(), "main.go")
	}, pollingOff)
}
