package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// report gathers what the parts already know. It makes no outside call.
func (p *pager) report() health.Report {
	backlog, backlogErr := p.records.Backlog()
	failed, failedErr := p.engine.Runs(flow.Query{Status: flow.Failed, Limit: 1000})
	facts := health.Facts{
		Version: version(), Schedule: p.scheduleFacts(), Telegram: p.telegramFacts(),
		Backlog: backlog, FailedRuns: len(failed), Damaged: p.records.Damaged(),
	}
	githubErr, symptomsErr := p.addGitHubFacts(&facts), p.addSymptoms(&facts.Telegram)
	if err := cmp.Or(p.writeError(), githubErr, symptomsErr, backlogErr, failedErr); err != nil {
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

// addSymptoms tells whether presses come in and cards go out, whatever the cause.
func (p *pager) addSymptoms(facts *health.TelegramFacts) error {
	if status := p.telegram.Status(); status.PollError != nil {
		facts.UpdatesFailingSince, facts.UpdatesError = status.PollFailingSince, status.PollError.Error()
	}
	pages := func(lane records.Lane) bool { return lane.Rank <= records.RankNew }
	_, next, err := p.records.NextLagging(pages, func(item.ID) bool { return true })
	if next == "" {
		return err
	}
	// It may have been shown meanwhile, and a damaged record is counted elsewhere.
	if rec, _ := p.records.Load(next); rec.Lag != nil {
		facts.CardWaitingSince = slices.MaxFunc([]time.Time{rec.Lag.Since, p.started}, time.Time.Compare)
	}
	return nil
}

// status is the report as /status gives it.
func (p *pager) status() (verdict, details string) {
	details = p.report().Text()
	verdict, _, _ = strings.Cut(details, "\n")
	return verdict, details
}
