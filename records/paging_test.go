package records_test

import (
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

var team = item.Team{{Telegram: 1, GitHub: "ann"}, {Telegram: 2, GitHub: "bob"}, {Telegram: 3, GitHub: "cat"}}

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

// sendCard does what a render does for a new card, and returns its sound.
func (s *story) sendCard(c records.Circumstances) records.Sound {
	c.Now = s.now
	sound := s.rec.SoundOfNewCard(c)
	s.rec.Told = s.rec.ToldAfterNewCard(sound, c)
	seen := s.rec.Need(s.now).Seen()
	s.rec.Card = records.Card{Message: records.Message{ID: 7}, Nonce: "nonce", Seen: seen, SeenAtSound: seen}
	if sound.Now {
		s.rec.Card.Sounded = s.now
	}
	return sound
}

func TestWhoSoundsForATurn(t *testing.T) {
	type when = records.Circumstances
	reaching := func(bob records.Recipient) when {
		bob.Telegram = 2
		return when{Recipients: map[string]records.Recipient{"bob": bob}}
	}
	var (
		started     = reaching(records.Recipient{})
		busy        = reaching(records.Recipient{Contact: records.Contact{Notices: []time.Time{noon, noon, noon}}})
		groupAsleep = when{QuietHours: true, Recipients: started.Recipients}
		asleep      = reaching(records.Recipient{QuietHours: true})

		askBob = func(s *story, _ when) { s.activity("ann", item.Commented, "bob") }
		urgent = func(s *story, c when) {
			askBob(s, c)
			s.rec.Routing.Level = item.LevelUrgent
		}
		cardSent = func(s *story, c when) {
			askBob(s, c)
			s.sendCard(c)
		}
		told = func(s *story, c when) {
			cardSent(s, c)
			c.Now = s.now
			s.rec.NoteNotice(records.PrivateNotice{Person: 2, Message: 9}, s.rec.PlanNotice("bob", c), s.now)
		}
		askedAgainAfter = func(d time.Duration, by string) func(*story, when) {
			return func(s *story, c when) {
				told(s, c)
				s.wait(d)
				s.activity(by, item.Commented, "bob")
			}
		}
	)
	for name, c := range map[string]struct {
		story  func(*story, when)
		when   when
		group  bool
		notice string
	}{
		"bob has started the bot": {story: askBob, when: started, notice: "message with sound"},
		"he has not":              {story: askBob, group: true},
		"it is anyone's turn too": {when: started, group: true, notice: "message", story: func(s *story, _ when) {
			s.activity("visitor", item.Commented, "bob")
		}},
		"it is also the turn of someone who has not": {when: started, group: true, notice: "message", story: func(s *story, _ when) {
			s.activity("bob", item.Commented, "ann")
			s.wait(time.Second)
			s.activity("cat", item.Commented, "bob")
		}},

		"in his quiet hours":        {story: askBob, when: asleep, notice: "message"},
		"in only the group's":       {story: askBob, when: groupAsleep, notice: "message with sound"},
		"in a muted repository":     {story: askBob, when: when{Muted: true, Recipients: started.Recipients}, notice: "message"},
		"urgent in his quiet hours": {story: urgent, when: asleep, notice: "message with sound"},
		"after three notices":       {story: askBob, when: busy, notice: "list with sound"},
		"urgent after three":        {story: urgent, when: busy, notice: "message with sound"},

		"he has been told":             {story: told, when: started},
		"another turn in the same act": {story: askedAgainAfter(time.Second, "ann"), when: started, notice: "edit"},
		"another within the gap":       {story: askedAgainAfter(time.Minute, "ann"), when: started, notice: "due at 12:10"},
		"another after the gap":        {story: askedAgainAfter(time.Hour, "ann"), when: started, notice: "message with sound"},
		"another, from an outsider":    {story: askedAgainAfter(time.Hour, "visitor"), when: started, group: true, notice: "message"},

		"his notice has failed": {when: started, group: true, story: func(s *story, c when) {
			cardSent(s, c)
			s.rec.Told.Set(records.TurnFailed, s.rec.TurnsOf("bob", s.now)...)
		}},
		"he blocked the bot after the silent card": {group: true, story: func(s *story, _ when) { cardSent(s, started) }},
		"he started it after the card had sounded": {when: started, story: func(s *story, _ when) { cardSent(s, when{}) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := story{now: noon}
			c.story(&s, c.when)
			c.when.Now = s.now
			group := s.rec.SoundOfEdit(c.when)
			if s.rec.NeedsCard(s.now) {
				group = s.sendCard(c.when)
			}
			notice := describePlan(s.rec.PlanNotice("bob", c.when))
			if group.Now != c.group || notice != c.notice {
				t.Errorf("the group sounds: %t, and bob gets %q; want %t and %q", group.Now, notice, c.group, c.notice)
			}
		})
	}
}

func describePlan(plan records.NoticePlan) string {
	switch {
	case !plan.Due.IsZero():
		return "due at " + plan.Due.Format("15:04")
	case plan.Sounds:
		return string(plan.Form) + " with sound"
	default:
		return string(plan.Form)
	}
}
