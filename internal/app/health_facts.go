package app

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/follow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// scanFacts returns the facts whose cost grows with what is stored.
func (p *Pager) scanFacts() health.Facts {
	facts := health.Facts{Version: Version()}
	err := p.addRepoFacts(&facts)
	noteStoreError(&facts, err)
	since, err := p.cardWaitingSince()
	noteStoreError(&facts, err)
	facts.Telegram.CardWaitingSince = since
	return facts
}

// addLiveFacts adds the facts whose cost does not grow with what is stored.
func (p *Pager) addLiveFacts(facts *health.Facts) {
	noteStoreError(facts, p.Records.CheckWritable())
	facts.Schedule = p.scheduleFacts()
	p.addTelegramFacts(&facts.Telegram)
	facts.GitHub.Refusal = p.settings.shared.Health().Refusal
	failures, err := p.follower.Failures()
	noteStoreError(facts, err)
	facts.Tokens = p.tokenFacts(failures)
	facts.ReloadRefused = p.reloadRefused.Load()
	if keys := p.needRestart.Load(); keys != nil {
		facts.NeedRestart = *keys
	}
}

func (p *Pager) addCounts(facts *health.Facts) {
	backlog, err := p.Records.Backlog()
	noteStoreError(facts, err)
	facts.Backlog = backlog
	facts.Damaged = p.Records.DamagedCount()

	counts, err := p.Engine.Counts()
	noteStoreError(facts, err)
	facts.FailedRuns = retry.Unreported(counts)
}

func noteStoreError(facts *health.Facts, err error) {
	if err != nil {
		facts.StoreError = err.Error()
	}
}

func (p *Pager) scheduleFacts() health.ScheduleFacts {
	state := p.Schedule.State()
	facts := health.ScheduleFacts{FirstStart: p.firstStart, Period: p.Config.Schedule.Cron.Period(), Completed: state.Completed}
	if f := state.Failure; f != nil {
		facts.Failure = &health.Failure{At: f.At, What: f.Step + " " + f.Item, Error: f.Error}
	}
	return facts
}

// cardWaitingSince returns when the card that is next to page began to wait, or the zero time.
func (p *Pager) cardWaitingSince() (time.Time, error) {
	pages := func(lane records.Lane) bool { return lane.Priority <= records.PriorityNew }
	_, next, err := p.Records.NextPending(pages, func(item.ID) bool { return true })
	if next == "" {
		return time.Time{}, err
	}
	// It may have been shown meanwhile, and a damaged record is counted elsewhere.
	rec, _ := p.Records.Load(next)
	if rec.Pending != nil {
		return rec.Pending.Since, err
	}
	return time.Time{}, err
}

func (p *Pager) addTelegramFacts(facts *health.TelegramFacts) {
	status := p.Telegram.Diagnostics()
	facts.ChatsUnchecked = !p.chatsChecked.Load()
	facts.UpdatesUnchecked = !status.Polled
	facts.WebhookUnchecked = !status.Webhook.Asked
	facts.Webhook = p.usesTelegramWebhook()
	facts.Pending = status.Webhook.Pending
	facts.WebhookMissing = status.Webhook.Missing
	facts.WebhookError = status.Webhook.Error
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
		facts.UpdatesFailingSince = status.PollFailingSince
		facts.UpdatesError = status.PollError.Error()
	}
}

func (p *Pager) tokenFacts(failures map[int64]follow.Failure) map[string]health.TokenFacts {
	blind := map[*github.Client]follow.Failure{}
	for person, failure := range failures {
		blind[p.settings.ownToken(person)] = failure
	}
	tokens := map[string]health.TokenFacts{}
	for name, client := range p.settings.tokens() {
		status := client.Health()
		tokens[name] = health.TokenFacts{
			Expires:     status.Expires,
			Refused:     status.Refusal != "",
			Unchecked:   !status.Accepted,
			Shared:      client == p.settings.shared,
			BlindSince:  blind[client].Since,
			BlindStatus: blind[client].Status,
		}
	}
	return tokens
}

// addRepoFacts adds what is known of the watched repositories and their hooks.
func (p *Pager) addRepoFacts(facts *health.Facts) error {
	webhooks, err := p.webhooks.Health()
	if err != nil {
		return err
	}
	polls, err := p.poller.Health()
	if err != nil {
		return err
	}
	following := polls.Foreign && p.Config.GitHub.Follows()
	watching := polls.Polling || webhooks.Arriving || following
	facts.Notes = slices.Concat(facts.Notes, webhooks.Notes, polls.Notes)
	facts.GitHub = health.GitHubFacts{
		WatchingNothing: !watching && !polls.Searching,
		Unreadable:      unreadableRepos(polls.Unreadable, records.Loss.IsProblem),
		Unconfirmed:     unreadableRepos(polls.Unreadable, records.Loss.IsUnconfirmed),
		Dismissed:       unreadableRepos(polls.Unreadable, records.Loss.IsDismissed),
	}
	if !watching && p.Config.GitHub.WebhookSecret != "" {
		// A new pager gets an hour for its first webhook to arrive.
		facts.GitHub.WatchingNothing = time.Since(p.firstStart) > time.Hour
		facts.GitHub.NoWebhookYet = true
	}
	for _, owner := range slices.Sorted(maps.Keys(webhooks.Broken)) {
		delivery := webhooks.Broken[owner]
		hook := health.BrokenHook{Of: owner, Status: delivery.Status, Code: delivery.Code}
		facts.GitHub.BrokenHooks = append(facts.GitHub.BrokenHooks, hook)
	}
	return nil
}

// unreadableRepos returns the repositories that have a loss of the wanted kind.
func unreadableRepos(all []records.Unreadable, wanted func(records.Loss) bool) (repos []health.UnreadableRepo) {
	for _, u := range all {
		parts := u.Parts(wanted)
		if len(parts) == 0 {
			continue
		}
		first := u.Losses[parts[0]]
		repos = append(repos, health.UnreadableRepo{
			Name:   u.Name,
			Since:  first.Since,
			Error:  github.Describe(first.Failure),
			Hidden: u.Hidden,
			Issues: slices.Contains(parts, item.PartIssues),
			Pulls:  slices.Contains(parts, item.PartPulls),
			Runs:   slices.Contains(parts, item.PartRuns),
		})
	}
	return repos
}
