package records_test

import (
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

var team = item.Team{{Telegram: 1, GitHub: "ann"}, {Telegram: 2, GitHub: "bob"}}

// A story changes a record as pager would, starting at noon.
type story struct {
	rec records.Record
	now time.Time
}

func (s *story) wait(d time.Duration) { s.now = s.now.Add(d) }

func (s *story) activity(by string, verb item.Verb, mentions ...string) {
	event := &item.ThreadEvent{Mentions: mentions}
	event.Activity = item.Activity{Stamp: item.Stamp{At: s.now}, Verb: verb, By: item.Actor{Login: by}}
	thread := &item.Thread{Number: 1, Header: item.ThreadHeader{Stamp: item.Stamp{At: noon}, Title: "A bug"}}
	signal := item.Signal{Kind: item.KindIssue, Repo: shop, Facts: item.Facts{Thread: thread}, Event: event}
	s.rec.Item = s.rec.Apply(signal, team)
}

// opened opens an issue, and sends its card with a sound.
func (s *story) opened() {
	s.activity("visitor", item.Opened)
	seen := s.rec.Need(s.now).Seen()
	s.rec.Card = records.Card{Message: records.Message{ID: 7}, Nonce: "nonce", Seen: seen, SeenAtSound: seen, Sounded: s.now}
}

func (s *story) snooze(button item.Button, d time.Duration) {
	mark := item.Mark{At: s.now, Seen: s.rec.Need(s.now).Seen()}
	s.rec.Triage.Snooze = &item.Snooze{Mark: mark, Button: button, Until: s.now.Add(d)}
}

func TestWhenAnItemGetsACardAndWhenItSounds(t *testing.T) {
	var (
		noSound   = records.Sound{}
		sounds    = records.Sound{Now: true}
		afterGap  = records.Sound{Due: noon.Add(records.SoundGap), Silence: item.ReasonJustSounded}
		atNight   = records.Circumstances{QuietHours: true}
		muted     = records.Circumstances{Muted: true}
		silenced  = func(why item.ReasonCode) records.Sound { return records.Sound{Silence: why} }
		firstCard = func(s *story) { s.activity("visitor", item.Opened) }
		withLevel = func(level item.Level) func(*story) {
			return func(s *story) {
				firstCard(s)
				s.rec.Routing.Level = level
			}
		}
		commentAfter = func(d time.Duration, by string, mentions ...string) func(*story) {
			return func(s *story) {
				s.opened()
				s.wait(d)
				s.activity(by, item.Commented, mentions...)
			}
		}
		snoozedFor = func(button item.Button, then func(*story)) func(*story) {
			return func(s *story) {
				s.opened()
				s.snooze(button, time.Minute)
				s.wait(2 * time.Minute)
				then(s)
			}
		}
		comment = func(s *story) { s.activity("visitor", item.Commented) }
	)
	for name, c := range map[string]struct {
		story   func(*story)
		when    records.Circumstances
		newCard bool
		sound   records.Sound
	}{
		"a first card":          {story: firstCard, newCard: true, sound: sounds},
		"in quiet hours":        {story: firstCard, when: atNight, newCard: true, sound: silenced(item.ReasonQuietHours)},
		"in a muted repository": {story: firstCard, when: muted, newCard: true, sound: silenced(item.ReasonMuted)},
		"made silent by a rule": {story: withLevel(item.LevelSilent), newCard: true, sound: silenced(item.ReasonSilentItem)},
		"urgent, muted and at night": {
			story: withLevel(item.LevelUrgent), when: records.Circumstances{Muted: true, QuietHours: true}, newCard: true, sound: sounds,
		},

		"no news":                   {story: (*story).opened, sound: noSound},
		"a comment in the same act": {story: commentAfter(time.Second, "visitor"), sound: noSound},
		"a comment seconds later":   {story: commentAfter(5*time.Second, "visitor"), sound: afterGap},
		"a comment after the gap":   {story: commentAfter(records.SoundGap, "visitor"), sound: sounds},
		"a comment after the gap, at night": {
			story: commentAfter(time.Hour, "visitor"), when: atNight, sound: silenced(item.ReasonQuietHours),
		},
		"a mention of someone new in the act": {story: commentAfter(time.Second, "visitor", "bob"), sound: afterGap},
		"the same with one person": {
			story: commentAfter(time.Second, "visitor", "bob"), when: records.Circumstances{OnePerson: true}, sound: noSound,
		},

		"back from Later within the gap": {story: snoozedFor(item.Later, func(*story) {}), newCard: true, sound: sounds},
		"news after Done within the gap": {story: snoozedFor(item.Done, comment), newCard: true, sound: afterGap},
		"a card that was asked for": {newCard: true, sound: noSound, story: func(s *story) {
			s.opened()
			s.rec.Card.Requested = true
		}},
		"a card in place of a deleted one": {newCard: true, sound: noSound, story: func(s *story) {
			s.opened()
			s.wait(time.Hour)
			s.rec.Card.ID = 0
		}},
		"made urgent within the gap": {newCard: true, sound: sounds, story: func(s *story) {
			s.opened()
			s.rec.Routing.Level = item.LevelUrgent
		}},
		"no longer silent": {sound: sounds, story: func(s *story) {
			s.opened()
			s.rec.Card.Sounded = time.Time{}
			s.rec.Card.OwesSound = true
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := story{now: noon}
			c.story(&s)
			c.when.Now = s.now
			newCard := s.rec.NeedsCard(s.now)
			sound := s.rec.SoundOfEdit(c.when)
			if newCard {
				sound = s.rec.SoundOfNewCard(c.when)
			}
			if newCard != c.newCard || sound != c.sound {
				t.Errorf("new card: %t, sound: %+v; want %t and %+v", newCard, sound, c.newCard, c.sound)
			}
		})
	}
}

func TestACardThatARuleMovesSoundsInItsNewChat(t *testing.T) {
	s := story{now: noon}
	s.opened()
	moved := records.Circumstances{Now: s.now, OtherChat: true, CardIsLive: true}
	if sound := s.rec.SoundOfNewCard(moved); !sound.Now {
		t.Errorf("the sound is %+v", sound)
	}
}
