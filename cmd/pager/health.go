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
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// report gathers what the parts already know. It makes no outside call.
func (p *pager) report() health.Report {
	way, wayErr := p.catchup.Status()
	backlog, backlogErr := p.records.Backlog()
	failed, failedErr := p.engine.Runs(flow.Query{Status: flow.Failed, Limit: 1000})

	facts := health.Facts{
		Version: version(), Schedule: p.scheduleFacts(), Telegram: p.telegramFacts(),
		GitHub: health.GitHubFacts{
			Refusal:         p.settings.shared.Status().Refusal,
			WatchingNothing: p.cfg.GitHub.WebhookSecret == "",
		},
		Tokens:  map[string]health.TokenFacts{},
		Backlog: backlog, FailedRuns: len(failed), Damaged: p.records.Damaged(), Notes: way.Notes,
	}
	if !way.Watching && !facts.GitHub.WatchingNothing {
		// A new pager has to wait for its first webhook, but not for ever.
		facts.GitHub.WatchingNothing = time.Since(p.firstStart) > time.Hour
		facts.Notes = append(facts.Notes, "no webhook has arrived yet")
	}
	for _, owner := range slices.Sorted(maps.Keys(way.Broken)) {
		facts.GitHub.BrokenHooks = append(facts.GitHub.BrokenHooks, health.BrokenHook{Of: owner, How: way.Broken[owner]})
	}
	for name, client := range p.settings.tokens() {
		status := client.Status()
		facts.Tokens[name] = health.TokenFacts{Expires: status.Expires, Refused: status.Refusal != ""}
	}
	if err := cmp.Or(p.writeError(), wayErr, backlogErr, failedErr); err != nil {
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

func (p *pager) telegramFacts() (facts health.TelegramFacts) {
	status := p.telegram.Status()
	if status.TokenRefused {
		facts.TokenRefusal = "Unauthorized"
	}
	for _, set := range p.settings.policy().Chats() {
		chat, _ := records.Read(p.records, func(tx *store.Tx) (int64, error) { return p.records.Chat(tx, set) })
		facts.ChatRefusal = cmp.Or(facts.ChatRefusal, status.RefusedChats[chat])
	}
	if errors.Is(status.PollError, telegram.ErrConflict) {
		facts.SecondPollerSince = status.PollFailingSince
	} else if errors.Is(status.PollError, telegram.ErrUnavailable) {
		facts.UnreachableSince = status.PollFailingSince
	}
	return facts
}

// status is the report as /status gives it.
func (p *pager) status() (verdict, details string) {
	details = p.report().Text()
	verdict, _, _ = strings.Cut(details, "\n")
	return verdict, details
}
