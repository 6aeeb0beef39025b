package item

import (
	"slices"
	"testing"
	"time"
)

func TestWhoIsABot(t *testing.T) {
	policy := Policy{Team: Team{{GitHub: "Own-Bot"}}, Bots: []string{"deploy-*"}}
	for _, tc := range []struct {
		actor Actor
		want  bool
	}{
		{Actor{Login: "Copilot", Bot: true}, true},
		{Actor{Login: "Deploy-EU"}, true},
		{Actor{Login: "codecov-commenter"}, true},
		{Actor{Login: "claassistant"}, true},
		{Actor{Login: "coveralls"}, true},
		{Actor{Login: "acme-ci-robot", Maintainer: true}, true},
		{Actor{Login: "Acme-Bot", Maintainer: true}, true},
		{Actor{Login: "mr-robot"}, false},
		{Actor{Login: "talbot", Maintainer: true}, false},
		{Actor{Login: "own-bot", Maintainer: true}, false},
		{Actor{Login: "visitor"}, false},
	} {
		if got := policy.Identify(tc.actor).Bot; got != tc.want {
			t.Errorf("%+v is a bot: %t, want %t", tc.actor, got, tc.want)
		}
	}
}

func TestAnOutsiderWithWriteAccessBecomesAMaintainerOrABot(t *testing.T) {
	s := Signal{
		Facts: Facts{Thread: &Thread{Header: ThreadHeader{Author: Actor{Login: "Member"}}}},
		Event: &ThreadEvent{Activity: Activity{By: Actor{Login: "ci-robot"}}},
	}
	corrected := s.WithMaintainer("member").WithMaintainer("ci-robot")
	if got := corrected.Thread.Header.Author; !got.isHumanMaintainer() {
		t.Errorf("the author is %+v, want a maintainer", got)
	}
	if got := corrected.Event.By; !got.Bot {
		t.Errorf("the actor is %+v, want a bot", got)
	}
	if got, want := s.Outsiders(), []string{"member", "ci-robot"}; !slices.Equal(got, want) {
		t.Errorf("the first signal has the outsiders %q, want %q", got, want)
	}
}

func TestAReplayedSignalDoesNotUndoTheAnswerAboutALogin(t *testing.T) {
	stamp := Stamp{At: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	for _, login := range []string{"member", "ci-robot"} {
		by := Actor{Login: login}
		opened := Signal{
			Kind:  KindIssue,
			Facts: Facts{Thread: &Thread{Number: 1, Header: ThreadHeader{Stamp: stamp, Author: by}}},
			Event: &ThreadEvent{Activity: Activity{Stamp: stamp, Verb: Opened, By: by}},
		}
		first := Item{}.Apply(opened, nil)
		replayed := first.WithMaintainer(login).Apply(opened, nil)
		if !first.Need(stamp.At).Open || replayed.Need(stamp.At).Open {
			t.Errorf("%s's issue needs %+v at first, and %+v at last", login, first.Need(stamp.At), replayed.Need(stamp.At))
		}
	}
}

func TestWhomANameAddresses(t *testing.T) {
	team := Team{
		{GitHub: "Lead", Teams: []string{"acme/Web", "other/web"}, KnownOrgs: []string{"acme", "other"}},
		{GitHub: "second", Teams: []string{"acme/web"}, KnownOrgs: []string{"acme"}},
		{Telegram: 3},
	}
	for _, tc := range []struct {
		name    string
		logins  []string
		unknown bool
	}{
		{name: "LEAD", logins: []string{"lead"}},
		{name: "visitor"},
		{name: ""},
		{name: "Acme/web", logins: []string{"lead", "second"}},
		{name: "acme/ui"},
		{name: "other/web", logins: []string{"lead"}},
		{name: "other/ops", unknown: true},
	} {
		logins, unknown := team.Addressees(tc.name)
		if !slices.Equal(logins, tc.logins) || unknown != tc.unknown {
			t.Errorf("%q: got %q and %t, want %q and %t", tc.name, logins, unknown, tc.logins, tc.unknown)
		}
	}
}

func TestARuleForBotsMatchesARunThatOneOfTheSettingsBotsStarted(t *testing.T) {
	policy := Policy{Bots: []string{"deploy-*"}, Rules: []Rule{{Bot: new(true), Level: LevelSilent}}}
	for login, want := range map[string]int{"deploy-eu": 1, "ann": 0} {
		run := Run{Actor: Actor{Login: login}}
		for _, subject := range []Subject{
			{Kind: KindWorkflow, Facts: Facts{Workflow: &Workflow{Red: run}}},
			{Kind: KindDeployment, Facts: Facts{Deployment: &Deployment{Run: run}}},
		} {
			if got := policy.Route(Item{Subject: subject}, []string{"acme/shop"}).Rule; got != want {
				t.Errorf("%s's %s follows rule %d, want %d", login, subject.Kind, got, want)
			}
		}
	}
}
