package item_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/item"
)

// pressesAs presses buttons in turn as a person with a login. Later is for an hour.
func pressesAs(login string, buttons ...item.Button) step {
	return func(s *story) {
		press := func(button item.Button, choice string) {
			s.t.Helper()
			p := s.offer(button, choice)
			p.By, p.Login = item.User{ID: int64(login[0]), Name: login}, login
			result, err := s.it.Press(p, s.opts, s.now)
			if err != nil {
				s.t.Fatalf("%s presses %s: %v", login, button, err)
			}
			s.it = result.Item
			s.now = s.now.Add(time.Second)
		}
		for _, button := range buttons {
			press(button, "")
			if button == item.Later {
				press(button, "1h")
			}
		}
	}
}

func getsNewCard(s *story) { s.it = s.it.Returned(s.it, s.now) }

func isSoleUser(s *story) { s.opts.SoleLogin = "ann" }

// standing returns the status and the turns that wait, as in "open: anyone/outsider ann/mention".
func (s *story) standing() string {
	text := string(s.it.Status(s.now)) + ":"
	for _, turn := range s.it.Turns(s.now) {
		person := turn.Person
		if person == item.Anyone {
			person = "anyone"
		}
		text += fmt.Sprint(" ", person, "/", turn.Reason)
	}
	return strings.TrimSuffix(text, ":")
}

func TestASnoozeAppliesToThePressersTurnAndAnyones(t *testing.T) {
	var (
		forAll  = func(s *story) { s.then(issue, comments("visitor", "ann", "bob")) }
		forTwo  = func(s *story) { s.then(opens(item.KindIssue, "helper[bot]"), asksBoth) }
		anHour  = waits(time.Hour)
		annDone = pressesAs("ann", item.Done)
		annsOff = pressesAs("ann", item.Later)
		ignored = pressesAs("ann", item.Ignore)
	)
	for _, c := range []struct {
		name      string
		steps     []step
		want      string
		returning bool
	}{
		{"Ann's Done leaves Bob's turn", []step{forAll, annDone}, "open: bob/mention", false},
		{"both press Done", []step{forAll, annDone, pressesAs("bob", item.Done)}, "done", false},
		{"a third's Done ends only anyone's", []step{forAll, pressesAs("cy", item.Done)}, "open: ann/mention bob/mention", false},
		{"a third with no turn is only asked", []step{forTwo, pressesAs("cy", item.Done)}, "open: ann/mention bob/mention", false},
		{"and confirms Done", []step{forTwo, pressesAs("cy", item.Done, item.Confirm)}, "done", false},
		{"and confirms Later", []step{forTwo, pressesAs("cy", item.Later, item.Confirm)}, "later", false},
		{"Later outranks Done", []step{forTwo, annsOff, pressesAs("bob", item.Done)}, "later", false},
		{"Later brings back only its turn", []step{forTwo, annsOff, pressesAs("bob", item.Done), anHour}, "open: ann/mention", true},
		{"Bob's Done outlasts that card", []step{forTwo, annsOff, pressesAs("bob", item.Done), anHour, getsNewCard},
			"open: ann/mention", false},
		{"Undo takes back one's own", []step{forTwo, annDone, pressesAs("bob", item.Done), pressesAs("ann", item.Undo)},
			"open: ann/mention", false},
		{"anyone's news leaves Ann's Done", []step{forAll, annDone, comments("visitor")}, "open: anyone/outsider bob/mention", true},
		{"Ignore hides a mention of Ann", []step{issue, ignored, comments("visitor", "ann")}, "ignored", false},
		{"but not one of Bob", []step{issue, ignored, comments("visitor", "bob")}, "open: bob/mention", false},
		{"Bob's Done keeps Ann's Later", []step{forAll, annsOff, pressesAs("bob", item.Done), anHour},
			"open: anyone/outsider ann/mention", true},
		{"a sole user's press is everyone's", []step{isSoleUser, forAll, annDone}, "done", false},

		{"her own reply keeps Later", []step{issue, annsOff, comments("ann")}, "later", false},
		{"a sole user's too", []step{isSoleUser, issue, annsOff, comments("ann"), anHour}, "open: ann/later", true},
		{"it outlasts its new card", []step{issue, annsOff, comments("ann"), anHour, getsNewCard}, "open: ann/later", false},
		{"until she writes again", []step{issue, annsOff, comments("ann"), anHour, getsNewCard, comments("ann")}, "settled", false},
		{"or it is closed", []step{issue, annsOff, comments("ann"), closes}, "settled", false},
		{"or she takes it back", []step{issue, annsOff, comments("ann"), pressesAs("ann", item.Undo)}, "settled", false},
		{"Bob's reply settles it", []step{issue, annsOff, comments("bob")}, "settled", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.steps...)
			if got, returning := s.standing(), s.it.Returning(s.now); got != c.want || returning != c.returning {
				t.Errorf("it is %q and returning: %t, want %q and %t", got, returning, c.want, c.returning)
			}
		})
	}
}

// asksBoth has a maintainer mention Ann and Bob.
func asksBoth(s *story) {
	s.it = s.it.Apply(item.Signal{
		Kind: s.it.Kind, Repo: shop, Facts: item.Facts{Thread: &item.Thread{Number: 7}},
		Event: &item.ThreadEvent{
			Activity: item.Activity{Stamp: s.stamp(), Verb: item.Commented, By: item.Actor{Login: "dee", Maintainer: true}},
			Mentions: []string{"ann", "bob"},
		},
	}, annAndBob)
}

func TestRulesAreJudgedForEachTurnAndTheLoudestDecides(t *testing.T) {
	forReason := func(reason item.TurnReason, level item.Level) item.Rule {
		return item.Rule{Reason: []item.TurnReason{reason}, Level: level}
	}
	type rules = []item.Rule
	var (
		both          = "open: anyone/outsider bob/mention"
		dropRest      = item.Rule{Level: item.LevelDrop}
		urgentMention = forReason(item.TurnMention, item.LevelUrgent)
		silentOutside = forReason(item.TurnOutsider, item.LevelSilent)
	)
	for _, c := range []struct {
		name      string
		rules     rules
		then      []step
		want      string
		treatment item.Treatment
		rule      int
	}{
		{"one is dropped", rules{forReason(item.TurnMention, item.LevelDrop)}, nil, "open: anyone/outsider", item.TreatPage, 0},
		{"one is silent", rules{silentOutside}, nil, both, item.TreatPage, 0},
		{"one is urgent", rules{silentOutside, urgentMention}, nil, both, item.TreatUrgent, 2},
		{"the urgent one ends", rules{silentOutside, urgentMention}, []step{comments("bob"), comments("visitor")},
			"open: anyone/outsider", item.TreatSilent, 1},
		{"the urgent one is snoozed", rules{urgentMention}, []step{pressesAs("bob", item.Done), comments("visitor")},
			"open: anyone/outsider", item.TreatPage, 0},
		{"all but one are dropped", rules{forReason(item.TurnMention, ""), dropRest}, nil, "open: bob/mention", item.TreatPage, 1},
		{"all are dropped", rules{forReason(item.TurnReview, ""), dropRest}, nil, "settled", item.TreatQuiet, 2},
		{"an earlier rule wins", rules{{Level: item.LevelSilent}, urgentMention}, nil, both, item.TreatSilent, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, issue, comments("visitor", "bob"))
			s.it.Routing = item.Policy{Rules: c.rules}.Route(s.it, []string{shop.Name})
			s.then(c.then...)
			if got, d := s.standing(), s.it.Decide(s.now); got != c.want || d.Treatment != c.treatment || d.Rule != c.rule {
				t.Errorf("it is %q and gets %s by rule %d, want %q and %s by rule %d",
					got, d.Treatment, d.Rule, c.want, c.treatment, c.rule)
			}
		})
	}
}
