package main

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// report gathers what the parts already know. It makes no outside call.
func (p *pager) report() health.Report {
	backlog, backlogErr := p.records.Backlog()
	failed, failedErr := p.engine.Runs(flow.Query{Status: flow.Failed, Limit: 1000})
	facts := health.Facts{
		Version: version(), Schedule: p.scheduleFacts(), Telegram: p.telegramFacts(),
		Backlog: backlog, FailedRuns: len(failed), Damaged: p.records.Damaged(),
	}
	if p.outdated.Load() {
		facts.Notes = append(facts.Notes, `the last reload was refused, and a restart would fail; "pager doctor" says what is wrong with the settings`)
	}
	var waitErr error
	facts.Telegram.CardWaitingSince, waitErr = p.cardWaitingSince()
	if err := cmp.Or(p.records.CheckWritable(), p.addGitHubFacts(&facts), waitErr, backlogErr, failedErr); err != nil {
		facts.StoreError = err.Error()
	}
	return health.Assess(facts, time.Now())
}

func (p *pager) scheduleFacts() health.ScheduleFacts {
	state := p.schedule.State()
	facts := health.ScheduleFacts{FirstStart: p.firstStart, Period: p.cfg.Schedule.Cron.Period(), Completed: state.Completed}
	if f := state.Failure; f != nil {
		facts.Failure = &health.Failure{At: f.At, What: f.Step + " " + f.Item, Error: f.Error}
	}
	return facts
}

// cardWaitingSince returns when the card that is next to page began to wait, or the zero time.
func (p *pager) cardWaitingSince() (time.Time, error) {
	pages := func(lane records.Lane) bool { return lane.Rank <= records.RankNew }
	_, next, err := p.records.NextLagging(pages, func(item.ID) bool { return true })
	if next == "" {
		return time.Time{}, err
	}
	// It may have been shown meanwhile, and a damaged record is counted elsewhere.
	if rec, _ := p.records.Load(next); rec.Lag != nil {
		return slices.MaxFunc([]time.Time{rec.Lag.Since, p.started}, time.Time.Compare), err
	}
	return time.Time{}, err
}

// status is the report as /status gives it.
func (p *pager) status() (verdict, details string) {
	details = p.report().Text()
	verdict, _, _ = strings.Cut(details, "\n")
	return verdict, details
}

func (p *pager) telegramFacts() (facts health.TelegramFacts) {
	status := p.telegram.Status()
	facts.Webhook, facts.Pending = p.hooked(), status.Webhook.Pending
	facts.WebhookMissing, facts.WebhookError = status.Webhook.Missing, status.Webhook.Error
	if status.TokenRefused {
		facts.TokenRefusal = "Unauthorized"
	}
	chats, _ := p.chats() // the report is served even if the store cannot be read
	for _, id := range chats {
		facts.ChatRefusal = cmp.Or(facts.ChatRefusal, status.RefusedChats[id])
	}
	if errors.Is(status.PollError, telegram.ErrConflict) {
		facts.SecondPollerSince = status.PollFailingSince
	} else if status.PollError != nil {
		facts.UpdatesFailingSince, facts.UpdatesError = status.PollFailingSince, status.PollError.Error()
	}
	return facts
}

func (p *pager) addGitHubFacts(facts *health.Facts) error {
	way, err := p.catchup.Status()
	facts.Notes = append(facts.Notes, way.Notes...)
	shared := p.settings.shared.Status()
	facts.GitHub = health.GitHubFacts{Refusal: shared.Refusal, WatchingNothing: !way.Watching && !way.Searching}
	if !way.Watching && p.cfg.GitHub.WebhookSecret != "" {
		// A new pager has to wait for its first webhook, but not for ever.
		facts.GitHub.WatchingNothing = time.Since(p.firstStart) > time.Hour
		facts.Notes = append(facts.Notes, "no webhook has arrived yet")
	}
	for _, owner := range slices.Sorted(maps.Keys(way.Broken)) {
		facts.GitHub.BrokenHooks = append(facts.GitHub.BrokenHooks, health.BrokenHook{Of: owner, How: way.Broken[owner]})
	}
	facts.Tokens = map[string]health.TokenFacts{}
	for name, client := range p.settings.tokens() {
		status := client.Status()
		facts.Tokens[name] = health.TokenFacts{Expires: status.Expires, Refused: status.Refusal != "", Shared: client == p.settings.shared}
	}
	return err
}
