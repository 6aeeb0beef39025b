package config

import (
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/schedule"
)

// localSettings are those that a command needs to find the server or the store.
func (c *Config) localSettings() []setting {
	return []setting{
		path("data", &c.Data),
		secret("database", &c.Database, parseDatabase),
		one("listen", &c.Listen, parseListen).or("127.0.0.1:8080"),
		one("public_url", &c.PublicURL, parsePublicURL),
		one("timezone", &c.Timezone, parseTimezone).or("Local"),
		secret("health.token", &c.Health.Token, ParseToken),
		secret("admin.token", &c.Admin.Token, ParseToken),
	}
}

func (c *Config) settings() []setting {
	return append(c.localSettings(),
		one("quiet_hours", &c.QuietHours, parseQuietHours),
		many("later", &c.Later, item.ParseDelay).or("1h,4h,tomorrow"),
		one("read_only", &c.ReadOnly, parseBool),
		many("people", &c.People, parsePerson),

		secret("telegram.token", &c.Telegram.Token, ParseBotToken),
		one("telegram.chat", &c.Telegram.Chat, parseChat),
		many("telegram.users", &c.Telegram.Users, parseUser),
		one("telegram.api_url", &c.Telegram.APIURL, parseBaseURL).or(DefaultTelegramAPI),
		one("telegram.updates", &c.Telegram.Updates, oneOf(UpdatesPoll, UpdatesWebhook)).or("poll"),
		one("telegram.layout", &c.Telegram.Layout, oneOf(LayoutItem, LayoutRepo, LayoutPlain)).or("item"),
		one("telegram.rate", &c.Telegram.Rate, atLeast(1)),

		secret("github.token", &c.GitHub.Token, ParseToken),
		one("github.app_id", &c.GitHub.AppID, atLeast[int64](1)),
		secret("github.app_key", &c.GitHub.AppKey, parseAppKey),
		one("github.api_url", &c.GitHub.APIURL, parseBaseURL).or(DefaultGitHubAPI),
		secret("github.user_token", &c.GitHub.UserToken, ParseToken),
		one("github.shared_merge", &c.GitHub.SharedMerge, parseBool),
		signingSecret("github.webhook_secret", &c.GitHub.WebhookSecret),
		many("github.repos", &c.GitHub.Repos, ParseRepoOrOwner),
		one("github.poll", &c.GitHub.Poll, parsePoll).or("auto"),

		one("workflows.grace", &c.Workflows.Grace, parseDuration),
		one("schedule.cron", &c.Schedule.Cron, schedule.Parse).or("*/15 * * * *"),
		one("schedule.calls", &c.Schedule.Calls, atLeast(schedule.ItemCalls)).or("200"),
		secret("health.heartbeat_url", &c.Health.HeartbeatURL, parseURL),

		one("control.repo", &c.Control.Repo, parseRepo),
		signingSecret("control.secret", &c.Control.Secret),
		one("control.language", &c.Control.Language, parseText).or("en"),
	)
}

func personSettings(p *Person) []setting {
	return []setting{
		one("people.telegram", &p.Telegram, parseUser),
		one("people.github", &p.GitHub, ParseLogin),
		secret("people.token", &p.Token, ParseToken),
		many("people.teams", &p.Teams, parseTeam),
	}
}

func ruleSettings(r *item.Rule) []setting {
	return []setting{
		many("rules.repo", &r.Repo, parseRepoPattern),
		many("rules.kind", &r.Kind, item.ParseKind),
		many("rules.author", &r.Author, parseAuthor),
		one("rules.bot", &r.Bot, parseCondition),
		many("rules.label", &r.Label, parseText),
		many("rules.branch", &r.Branch, parseBranch),
		many("rules.workflow", &r.Workflow, parseText).keepingCommas(), // "Build, test and lint"
		many("rules.environment", &r.Environment, parseText),
		many("rules.severity", &r.Severity, parseSeverity),
		one("rules.draft", &r.Draft, parseCondition),
		one("rules.action", &r.Level, item.ParseLevel),
		one("rules.chat", &r.Chat, parseChat),
		one("rules.topic", &r.Topic, atLeast[int64](1)),
	}
}

// fileKeys returns every key that a file may hold.
func fileKeys() []string {
	return keysOf(slices.Concat(new(Config).settings(), personSettings(new(Person)), ruleSettings(new(item.Rule))))
}

// environmentKeys returns the keys that have a variable.
func environmentKeys() []string { return keysOf(new(Config).settings()) }

func keysOf(settings []setting) []string {
	var keys []string
	for _, s := range settings {
		keys = append(keys, s.keys()...)
	}
	return keys
}
