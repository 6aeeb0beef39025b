package health

import (
	"cmp"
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

	// A token is a problem from this long before it expires.
	expiryWarning = 7 * day

	// These are how long a fault lasts before it is a problem.
	outageGrace       = 15 * time.Minute
	secondPollerGrace = 2 * time.Minute
	cardGrace         = time.Hour
	followGrace       = 30 * time.Minute
)

// Assess returns the report on the facts at the given time. It is pure, and so
// the report has no history: see [Monitor] for that.
func Assess(f Facts, now time.Time) Report {
	r := Report{
		Problems: []string{},
		Notes:    f.notes(),
		Details: &Details{
			Schedule: optionalTime(f.Schedule.Completed),
			Telegram: Telegram{
				Service: service(f.Telegram.Calls, f.Telegram.faults(now)),
				Webhook: f.Telegram.Webhook,
				Pending: f.Telegram.Pending,
			},
			GitHub:     service(f.GitHub.Calls, f.GitHub.faults(now)),
			Tokens:     map[string]Token{},
			History:    []Problem{},
			Backlog:    f.Backlog,
			FailedRuns: f.FailedRuns,
			Damaged:    f.Damaged,
			Version:    f.Version,
		},
	}
	for _, found := range f.faults(now) {
		if found.inGrace {
			r.Notes = append(r.Notes, found.sentence(now))
		} else {
			r.Problems = append(r.Problems, found.sentence(now))
		}
	}
	r.OK = len(r.Problems) == 0
	if dismissed := f.GitHub.Dismissed; len(dismissed) > 0 {
		r.Notes = append(r.Notes, cannotRead(firstFew(dismissed), len(dismissed))+"; Done was pressed for that")
	}
	if failure := f.Schedule.Failure; failure != nil {
		r.Failure = &Failure{At: wholeSeconds(failure.At), What: strings.TrimSpace(failure.What), Error: failure.Error}
	}
	for name, token := range f.Tokens {
		r.Tokens[name] = Token{Expires: optionalTime(token.Expires), Refused: token.Refused}
	}
	return r
}

// notes returns the notes that do not come from a fault.
func (f Facts) notes() []string {
	notes := append([]string{}, f.Notes...)
	if f.GitHub.NoWebhookYet {
		notes = append(notes, "no webhook has arrived yet")
	}
	if f.ReloadRefused {
		notes = append(notes,
			`the last reload was refused, and a restart would fail; "pager doctor" says what is wrong with the settings`)
	}
	if len(f.NeedRestart) > 0 {
		notes = append(notes, "a reload cannot apply the change to "+strings.Join(f.NeedRestart, ", ")+"; restart pager")
	}
	return notes
}

// service returns a service's state. It is failing from the first fault, with no grace period.
func service(calls CallFacts, faults []fault) Service {
	switch {
	case len(faults) > 0:
		return Service{State: StateFailing}
	case calls.Unanswered:
		return Service{State: StateUnknown}
	default:
		return Service{OK: true, State: StateOK}
	}
}

// faults returns all that is wrong at now.
func (f Facts) faults(now time.Time) []fault {
	var all []fault
	if f.StoreError != "" {
		all = append(all, fault{Code: storeUnwritable, Error: f.StoreError})
	}
	all = slices.Concat(all, f.Schedule.faults(now), f.Telegram.faults(now), f.GitHub.faults(now))
	for _, name := range slices.Sorted(maps.Keys(f.Tokens)) {
		all = append(all, f.Tokens[name].faults(name, now)...)
		all = append(all, f.followFaults(name, now)...)
	}
	return all
}

// followFaults returns the fault of a token whose owner cannot be followed, unless another
// problem already names the cause.
func (f Facts) followFaults(name string, now time.Time) []fault {
	token := f.Tokens[name]
	outage := f.GitHub.Calls.faults(githubOutage, now)
	inOutage := token.Shared && len(outage) > 0 && !outage[0].inGrace
	if token.BlindSince.IsZero() || token.Refused || inOutage {
		return nil
	}
	inGrace := now.Sub(token.BlindSince) < followGrace
	return []fault{{Code: followFailing, Of: name, Start: token.BlindSince, HTTPStatus: token.BlindStatus, inGrace: inGrace}}
}

// problems returns the faults that make pager unhealthy.
func (f Facts) problems(now time.Time) []fault {
	return slices.DeleteFunc(f.faults(now), func(found fault) bool { return found.inGrace })
}

func (f ScheduleFacts) faults(now time.Time) []fault {
	since := cmp.Or(f.Completed, f.FirstStart)
	age := now.Sub(since)
	late := age >= lateAfter && age/latePeriods >= f.Period
	switch {
	case since.IsZero() || !late:
		return nil
	case f.Failure != nil && !f.Failure.At.Before(since):
		return []fault{{Code: scheduleFailing, Start: since}}
	default:
		return []fault{{Code: scheduleLate, Start: since}}
	}
}

func (f TelegramFacts) faults(now time.Time) []fault {
	var all []fault
	if f.TokenRefusal != "" {
		all = append(all, fault{Code: botTokenRefused, Error: f.TokenRefusal})
	}
	if f.ChatRefusal != "" {
		all = append(all, fault{Code: chatRefused, Error: f.ChatRefusal})
	}
	if since := f.SecondPollerSince; !since.IsZero() {
		inGrace := f.updatesInGrace || now.Sub(since) < secondPollerGrace
		all = append(all, fault{Code: secondPoller, Start: since, inGrace: inGrace})
	}
	switch {
	case f.Webhook && f.WebhookMissing:
		all = append(all, fault{Code: webhookMissing})
	case f.Webhook && f.WebhookError != "":
		all = append(all, fault{Code: webhookFailing, Error: f.WebhookError})
	}
	if slices.ContainsFunc(all, func(cause fault) bool { return !cause.inGrace }) {
		return all // the cause is known, so its symptoms need no sentences of their own
	}
	return append(all, f.symptoms(now)...)
}

// symptoms returns the faults that do not name their cause: failed calls and a waiting card.
func (f TelegramFacts) symptoms(now time.Time) []fault {
	all := f.Calls.faults(telegramOutage, now)
	if since := f.UpdatesFailingSince; !since.IsZero() {
		if len(all) > 0 && all[0].Start.Before(since) { // it is one outage
			since = all[0].Start
		}
		inGrace := f.updatesInGrace || now.Sub(since) < outageGrace
		all = []fault{{Code: updatesFailing, Start: since, Error: f.UpdatesError, inGrace: inGrace}}
	}
	if since := f.CardWaitingSince; !since.IsZero() && now.Sub(since) >= cardGrace {
		all = append(all, fault{Code: cardWaiting, Start: since})
	}
	return all
}

// faults returns the outage that is known to have lasted longest, if there is one.
func (f CallFacts) faults(c code, now time.Time) []fault {
	var longest []fault
	var lasted time.Duration
	for _, kind := range slices.Sorted(maps.Keys(f.Outages)) {
		o := f.Outages[kind]
		length := o.knownUntil(now).Sub(o.Since)
		if longest == nil || length > lasted {
			longest = []fault{{Code: c, Start: o.Since, Error: o.Error, inGrace: length < outageGrace}}
			lasted = length
		}
	}
	return longest
}

func (f GitHubFacts) faults(now time.Time) []fault {
	var all []fault
	if f.Refusal != "" {
		all = append(all, fault{Code: credentialRefused, Error: f.Refusal})
	}
	all = append(all, f.Calls.faults(githubOutage, now)...)
	for _, hook := range f.BrokenHooks {
		all = append(all, fault{Code: hookBroken, Of: hook.Of, Error: hook.Status, HTTPStatus: hook.Code})
	}
	if len(f.Unreadable) > 0 {
		all = append(all, unreadableFault(f.Unreadable))
	}
	if len(f.Unconfirmed) > 0 {
		found := unreadableFault(f.Unconfirmed)
		found.inGrace = true
		all = append(all, found)
	}
	if f.WatchingNothing {
		all = append(all, fault{Code: watchingNothing})
	}
	return all
}

func unreadableFault(repos []UnreadableRepo) fault {
	oldest := slices.MinFunc(repos, func(a, b UnreadableRepo) int { return a.Since.Compare(b.Since) })
	return fault{Code: reposUnreadable, Start: oldest.Since, Repos: firstFew(repos), Count: len(repos)}
}

func (f TokenFacts) faults(name string, now time.Time) []fault {
	switch {
	case f.Refused && f.Shared:
		return nil // credentialRefused covers it, with GitHub's answer
	case f.Refused:
		return []fault{{Code: tokenRefused, Of: name}}
	case !f.Expires.IsZero() && f.Expires.Sub(now) <= expiryWarning:
		return []fault{{Code: tokenExpiring, Of: name, Expires: f.Expires}}
	default:
		return nil
	}
}

// optionalTime returns a time as reports hold it: nil if it is zero.
func optionalTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(wholeSeconds(t))
}

func wholeSeconds(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
