package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour

	// The schedule is late after lateAfter or latePeriods, whichever is longer.
	lateAfter   = time.Hour
	latePeriods = 4

	expiryWarning     = 7 * day
	outageGrace       = 15 * time.Minute
	secondPollerGrace = 2 * time.Minute
	githubGrace       = 2 * time.Hour
	cardGrace         = time.Hour
)

// Assess returns the report on the facts at the given time. It is pure.
func Assess(f Facts, now time.Time) Report {
	a := assessment{now: now, Report: Report{
		Problems: []string{},
		Notes:    append([]string{}, f.Notes...),
		Details:  &Details{Tokens: map[string]Token{}, Backlog: f.Backlog, FailedRuns: f.FailedRuns, Damaged: f.Damaged, Version: f.Version},
	}}
	if f.StoreError != "" {
		a.problem("the store cannot write (%s); check its free space and permissions, or the database server", f.StoreError)
	}
	a.schedule(f.Schedule)
	a.telegram(f.Telegram)
	a.github(f.GitHub)
	for _, name := range slices.Sorted(maps.Keys(f.Tokens)) {
		a.token(name, f.Tokens[name])
	}
	a.OK = len(a.Problems) == 0
	return a.Report
}

// An assessment is a report in the making.
type assessment struct {
	Report
	now time.Time
}

func (a *assessment) problem(format string, args ...any) {
	a.Problems = append(a.Problems, fmt.Sprintf(format, args...))
}

// age returns how long ago a condition began, or zero if it has not.
func (a *assessment) age(since time.Time) time.Duration {
	if since.IsZero() {
		return 0
	}
	return a.now.Sub(since)
}

// lasting reports a condition that began at since, if any: as a note during
// its grace, then as a problem. The format takes how long it has lasted, and
// then the args.
func (a *assessment) lasting(since time.Time, grace time.Duration, format string, args ...any) {
	if since.IsZero() {
		return
	}
	age := a.age(since)
	sentence := fmt.Sprintf(format, append([]any{span(age)}, args...)...)
	if age < grace {
		a.Notes = append(a.Notes, sentence)
	} else {
		a.Problems = append(a.Problems, sentence)
	}
}

func (a *assessment) schedule(f ScheduleFacts) {
	a.Schedule = stamp(f.Completed)
	if f.Failure != nil {
		a.Failure = &Failure{At: wholeSeconds(f.Failure.At), What: strings.TrimSpace(f.Failure.What), Error: f.Failure.Error}
	}
	since := cmp.Or(f.Completed, f.FirstStart)
	age := a.age(since)
	if age < lateAfter || age/latePeriods < f.Period {
		return
	}
	fix := "see pager's log, and restart it if no run is under way"
	if f.Failure != nil && !f.Failure.At.Before(since) {
		fix = `see the last failure, and "The schedule failed at" in pager's log`
	}
	a.problem("the schedule has not completed for %s; %s", span(age), fix)
}

func (a *assessment) telegram(f TelegramFacts) {
	before := len(a.Problems)
	if f.TokenRefusal != "" {
		a.problem("Telegram refuses the bot's token (%s); get the current one from BotFather and set telegram.token", f.TokenRefusal)
	}
	if f.ChatRefusal != "" {
		a.problem("Telegram refuses the chat (%s); check telegram.chat, and that the bot is in it and may post", f.ChatRefusal)
	}
	a.lasting(f.SecondPollerSince, secondPollerGrace,
		"another program has been taking this bot's Telegram updates for %s; stop it, or give pager a bot of its own")
	switch {
	case f.Webhook && f.WebhookMissing:
		a.problem("Telegram's webhook does not point at pager, so presses do not arrive; check public_url and restart pager")
	case f.Webhook && f.WebhookError != "":
		a.problem(`Telegram's webhook is failing (%s); check that public_url reaches pager, or set telegram.updates to "poll"`, f.WebhookError)
	}
	if len(a.Problems) == before {
		a.symptoms(f)
	}
	a.Telegram = Telegram{OK: len(a.Problems) == before, Webhook: f.Webhook, Pending: f.Pending}
}

// symptoms catches the trouble with Telegram that has no known cause.
func (a *assessment) symptoms(f TelegramFacts) {
	a.lasting(f.UpdatesFailingSince, outageGrace,
		"Telegram has not answered properly for %s (%s), so presses have not arrived; check the network and telegram.api_url", f.UpdatesError)
	if age := a.age(f.CardWaitingSince); age >= cardGrace {
		a.problem("a card has waited for %s to be sent; see pager's log, and check that nothing else uses up the bot's rate limit", span(age))
	}
}

func (a *assessment) github(f GitHubFacts) {
	before := len(a.Problems)
	if f.Refusal != "" {
		a.problem("GitHub refuses the credential (%s); replace github.token, or check github.app_id and github.app_key", f.Refusal)
	}
	if f.OutageFor >= githubGrace {
		a.problem("no call to GitHub has got through for %s (%s); check the network, the credential's account, and what else uses it", span(f.OutageFor), f.Outage)
	}
	for _, hook := range f.BrokenHooks {
		a.problem("the GitHub webhook of %s is broken (%s); check that its URL reaches pager and its secret is github.webhook_secret", hook.Of, hook.How)
	}
	if f.WatchingNothing {
		a.problem("nothing is being watched; name repositories in github.repos, install the App on some, or add a webhook")
	}
	a.GitHub = GitHub{OK: len(a.Problems) == before}
}

func (a *assessment) token(name string, f TokenFacts) {
	a.Tokens[name] = Token{Expires: stamp(f.Expires), Refused: f.Refused}
	const fix = "make a new token, put it in the settings and restart pager"
	switch left := f.Expires.Sub(a.now); {
	case f.Refused && f.Shared: // told with GitHub's answer
	case f.Refused:
		a.problem("%s is refused; %s", name, fix)
	case f.Expires.IsZero():
	case left <= 0:
		a.problem("%s has expired; %s", name, fix)
	case left <= expiryWarning:
		a.problem("%s expires in %s; %s", name, span(left), fix)
	}
}

// stamp returns a time as reports hold it: nil if it is zero.
func stamp(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(wholeSeconds(t))
}

func wholeSeconds(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// span writes a duration as "40s", "5m", "2h10m" or "3 days".
func span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < 2*day:
		return strings.TrimSuffix(d.Truncate(time.Minute).String(), "0s")
	}
	return fmt.Sprintf("%d days", d/day)
}
