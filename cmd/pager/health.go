package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
)

// report gathers what the parts already know. It makes no outside call.
func (p *pager) report() health.Report {
	backlog, backlogErr := p.records.Backlog()
	failed, failedErr := p.engine.Runs(flow.Query{Status: flow.Failed, Limit: 1000})
	facts := health.Facts{
		Version: version(), Schedule: p.scheduleFacts(), Telegram: p.telegramFacts(),
		Backlog: backlog, FailedRuns: len(failed), Damaged: p.records.Damaged(),
	}
	githubErr := p.addGitHubFacts(&facts)
	if err := cmp.Or(p.writeError(), githubErr, backlogErr, failedErr); err != nil {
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

// status is the report as /status gives it.
func (p *pager) status() (verdict, details string) {
	details = p.report().Text()
	verdict, _, _ = strings.Cut(details, "\n")
	return verdict, details
}
