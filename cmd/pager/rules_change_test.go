package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

func TestASilentCardSoundsOnceARuleHasItPage(t *testing.T) {
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		equal(r, "the card is silent", r.card().Silent, true)
		equal(r, "sounds", r.soundsDuring(func() { issue.Label("triage[bot]", "bug") }), 1)
		equal(r, "sounds for another label", r.soundsDuring(func() { issue.Label("triage[bot]", "ui") }), 0)
	}, "[[rules]]\nlabel = 'bug'\naction = 'page'\n[[rules]]\nkind = 'issue'\naction = 'silent'")
}

func TestAnItemFollowsItsRuleToAnotherTopic(t *testing.T) {
	play(t, func(r *rig) {
		topic := r.telegram.CreateTopic(r.person, stageChat, "Bugs")
		r.configure(fmt.Sprint("[[rules]]\nlabel = 'bug'\ntopic = ", topic))
		r.pager.reload(config.Load("", r.environ))
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.card()
		equal(r, "sounds", r.soundsDuring(func() { issue.Label("maintainer", "bug") }), 0)
		equal(r, "the topic", r.card().Topic, topic)
	})
}

func TestWhatWaitsInAChatThatNoRuleNamesAnyMoreComesHome(t *testing.T) {
	const other = -1009876543210
	for name, apply := range map[string]func(*rig){
		"a reload":  func(r *rig) { r.pager.reload(config.Load("", r.environ)) },
		"a restart": func(r *rig) { r.away(time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.telegram.AddChat(fakegram.Forum(other))
				r.repo.OpenIssue("visitor", "A bug", "")
				r.pass(3 * time.Hour)
				r.configure()
				apply(r)
				r.pass(3 * time.Hour)
				equal(r, "open cards in the main chat", r.openItems("A bug"), 1)
				r.telegram.Say(r.person, stageChat, 0, "/inbox")
				r.card("Inbox", "A bug")
			}, fmt.Sprint("[[rules]]\nkind = 'issue'\nchat = ", int64(other)))
		})
	}
}
