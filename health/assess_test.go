package health_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/health"
)

const day = 24 * time.Hour

var now = time.Date(2027, time.January, 2, 11, 25, 0, 0, time.UTC)

func ago(d time.Duration) time.Time { return now.Add(-d) }

// troubled returns facts that fill every part of a report.
func troubled() health.Facts {
	return health.Facts{
		Version: "1.2.3",
		Schedule: health.ScheduleFacts{
			Period:    15 * time.Minute,
			Completed: ago(130 * time.Minute).In(time.FixedZone("", 3600)),
			Failure: &health.Failure{
				At:    ago(598*time.Second - 5),
				What:  "later i3fa9c20e71b5d84",
				Error: "Bad Request: message is too long",
			},
		},
		Tokens:  map[string]health.TokenFacts{"github.token": {Expires: time.Date(2027, time.March, 1, 15, 4, 5, 0, time.UTC)}},
		Notes:   []string{"the credential may not list deliveries"},
		Backlog: 3, FailedRuns: 2, Damaged: 1,
	}
}

func TestReportJSON(t *testing.T) {
	for want, facts := range map[string]health.Facts{
		`{"ok":true,"problems":[],"notes":[],"schedule":null,"failure":null,` +
			`"telegram":{"ok":true,"state":"ok","webhook":false,"pending":0},"github":{"ok":true,"state":"ok"},` +
			`"tokens":{},"history":[],` +
			`"backlog":0,"failed_runs":0,"damaged_records":0,"version":""}`: {},

		`{"ok":false,"problems":["the schedule has not completed for 2h10m; ` +
			`see the last failure, and \"The schedule failed at\" in pager's log"],` +
			`"notes":["the credential may not list deliveries"],"schedule":"2027-01-02T09:15:00Z",` +
			`"failure":{"at":"2027-01-02T11:15:02Z","what":"later i3fa9c20e71b5d84","error":"Bad Request: message is too long"},` +
			`"telegram":{"ok":true,"state":"ok","webhook":false,"pending":0},"github":{"ok":true,"state":"ok"},` +
			`"tokens":{"github.token":{"expires":"2027-03-01T15:04:05Z","refused":false}},"history":[],` +
			`"backlog":3,"failed_runs":2,"damaged_records":1,"version":"1.2.3"}`: troubled(),
	} {
		if got, err := json.Marshal(health.Assess(facts, now)); err != nil || string(got) != want {
			t.Errorf("got  %s, %v\nwant %s", got, err, want)
		}
	}
}

func runs(f health.ScheduleFacts) health.Facts     { return health.Facts{Schedule: f} }
func telegram(f health.TelegramFacts) health.Facts { return health.Facts{Telegram: f} }
func github(f health.GitHubFacts) health.Facts     { return health.Facts{GitHub: f} }

// failing returns calls whose first and latest failures were the given times ago.
func failing(first, latest time.Duration) health.CallFacts {
	return health.CallFacts{Outages: map[string]health.Outage{"read": {Since: ago(first), Last: ago(latest), Error: "502"}}}
}

func token(f health.TokenFacts) health.Facts {
	return health.Facts{Tokens: map[string]health.TokenFacts{"github.token": f}}
}

func TestEachCauseIsOneProblemWithAFix(t *testing.T) {
	loggedOut := health.TelegramFacts{UpdatesFailingSince: ago(15 * time.Minute), UpdatesError: "logged out"}
	causeAndSymptoms := health.TelegramFacts{TokenRefusal: "revoked", UpdatesFailingSince: ago(day), CardWaitingSince: ago(day)}
	hooks := []health.BrokenHook{{Of: "acme/shop", Status: "Not Found", Code: 404}}
	intercepted := []health.BrokenHook{{Of: "acme", Status: "OK", Code: 200}}
	repos := []health.UnreadableRepo{{Name: "acme/shop", Runs: true, Error: "403"}}
	for want, facts := range map[string]health.Facts{
		"not completed for 1h0m; see pager's log":    runs(health.ScheduleFacts{Period: 2 * time.Second, Completed: ago(time.Hour)}),
		"not completed for 4 days; ":                 runs(health.ScheduleFacts{Period: day, Completed: ago(4 * day)}),
		"not completed for 1h1m; ":                   runs(health.ScheduleFacts{FirstStart: ago(61 * time.Minute)}),
		"token (Unauthorized); ":                     telegram(health.TelegramFacts{TokenRefusal: "Unauthorized"}),
		"chat (chat not found); ":                    telegram(health.TelegramFacts{ChatRefusal: "chat not found"}),
		"updates for 2m; stop it":                    telegram(health.TelegramFacts{SecondPollerSince: ago(2 * time.Minute)}),
		"properly for 15m (logged out), ":            telegram(loggedOut),
		"a card has waited for 1h0m":                 telegram(health.TelegramFacts{CardWaitingSince: ago(time.Hour)}),
		"token (revoked); ":                          telegram(causeAndSymptoms),
		"presses do not arrive; ":                    telegram(health.TelegramFacts{Webhook: true, WebhookMissing: true}),
		"webhook is failing (502); ":                 telegram(health.TelegramFacts{Webhook: true, WebhookError: "502"}),
		"credential (Bad credentials); ":             github(health.GitHubFacts{Refusal: "Bad credentials"}),
		"acknowledged by something other than":       github(health.GitHubFacts{BrokenHooks: intercepted}),
		`deliveries end in "Not Found" (404)); `:     github(health.GitHubFacts{BrokenHooks: hooks}),
		"nothing is being watched; ":                 github(health.GitHubFacts{WatchingNothing: true}),
		"github.token expires in 7 days; ":           token(health.TokenFacts{Expires: now.Add(7 * day)}),
		"github.token has expired; ":                 token(health.TokenFacts{Expires: now}),
		"github.token is refused; ":                  token(health.TokenFacts{Expires: now, Refused: true}),
		"Telegram have been failing for 15m (502); ": telegram(health.TelegramFacts{Calls: failing(15*time.Minute, 0)}),
		"GitHub have been failing for 15m (502); ":   github(health.GitHubFacts{Calls: failing(15*time.Minute, time.Minute)}),
		"read workflow runs in acme/shop (403); ":    github(health.GitHubFacts{Unreadable: repos}),
		"cannot write (disk full); ":                 {StoreError: "disk full"},
	} {
		r := health.Assess(facts, now)
		if r.OK || len(r.Problems) != 1 || !strings.Contains(r.Problems[0], want) {
			t.Errorf("ok %t with %q, want one problem with %q", r.OK, r.Problems, want)
		}
		telegramOK := reflect.ValueOf(facts.Telegram).IsZero()
		githubOK := reflect.ValueOf(facts.GitHub).IsZero()
		if r.Telegram.OK != telegramOK || r.GitHub.OK != githubOK {
			t.Errorf("%q: the wrong side is blamed: Telegram %+v, GitHub %+v", want, r.Telegram, r.GitHub)
		}
	}
}

func TestWhatIsNoProblem(t *testing.T) {
	for name, facts := range map[string]health.Facts{
		"a first run under way":      runs(health.ScheduleFacts{FirstStart: ago(59 * time.Minute)}),
		"a recent run":               runs(health.ScheduleFacts{FirstStart: ago(day), Completed: ago(59 * time.Minute)}),
		"a slow cron line":           runs(health.ScheduleFacts{Period: day, Completed: ago(4*day - time.Second)}),
		"a recent failure":           runs(health.ScheduleFacts{Completed: ago(time.Minute), Failure: &health.Failure{At: now}}),
		"no webhook while polling":   telegram(health.TelegramFacts{WebhookMissing: true, WebhookError: "old"}),
		"a brief wait":               telegram(health.TelegramFacts{CardWaitingSince: ago(59 * time.Minute)}),
		"one failed call, long ago":  github(health.GitHubFacts{Calls: failing(time.Hour, time.Hour)}),
		"a token with over a week":   token(health.TokenFacts{Expires: now.Add(7*day + time.Second)}),
		"a token that never expires": token(health.TokenFacts{}),
		"counts and notes":           {Backlog: 9, FailedRuns: 9, Damaged: 9, Notes: []string{"a note"}},
	} {
		if r := health.Assess(facts, now); !r.OK {
			t.Errorf("%s: %q", name, r.Problems)
		}
	}
}

func TestABriefDisturbanceIsOnlyANote(t *testing.T) {
	facts := health.TelegramFacts{UpdatesFailingSince: ago(14 * time.Minute), SecondPollerSince: ago(40 * time.Second)}
	r := health.Assess(telegram(facts), now)
	if !r.OK || len(r.Notes) != 2 || !strings.Contains(r.Notes[0], "for 40s;") {
		t.Errorf("ok %t with notes %q, want two notes and no problem", r.OK, r.Notes)
	}
}

func TestAServiceIsOKOnlyWhileItsCallsShowIt(t *testing.T) {
	for want, calls := range map[health.Service]health.CallFacts{
		{OK: true, State: health.StateOK}: {},
		{State: health.StateUnknown}:      {Unanswered: true},
		{State: health.StateFailing}:      failing(0, 0),
	} {
		r := health.Assess(health.Facts{Telegram: health.TelegramFacts{Calls: calls}, GitHub: health.GitHubFacts{Calls: calls}}, now)
		if !r.OK || r.Telegram.Service != want || r.GitHub != want {
			t.Errorf("ok %t with Telegram %+v and GitHub %+v, want healthy with both %+v", r.OK, r.Telegram, r.GitHub, want)
		}
	}
}
