package config

import (
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/schedule"
)

// localSettings are those that a command needs to find the server or the store.
func (c *Config) localSettings() []setting {
	return []setting{
		pathSetting("data", &c.Data),
		secret("database", &c.Database, parseDatabase),
		single("listen", &c.Listen, parseListen).withDefault("127.0.0.1:8080"),
		single("public_url", &c.PublicURL, parsePublicURL),
		single("timezone", &c.Timezone, ParseTimezone).withDefault("Local"),
		secret("health.token", &c.Health.Token, ParseToken),
		secret("admin.token", &c.Admin.Token, ParseToken),
	}
}

// settings declares every key outside the [[people]] and [[rules]] tables.
func (c *Config) settings() []setting {
	return append(c.localSettings(),
		single("quiet_hours", &c.QuietHours, ParseQuietHours),
		list("later", &c.Later, item.ParseDelay).withDefault("1h,4h,tomorrow"),
		single("read_only", &c.ReadOnly, parseBool),
		single("digest", &c.Digest, parseDigest).withDefault("09:00"),
		list("people", &c.People, parsePerson),

		list("oncall.people", &c.OnCall.People, ParseLogin),
		single("oncall.handoff", &c.OnCall.Handoff, parseHandoff).withDefault("mon 09:00"),
		single("oncall.wait", &c.OnCall.Wait, parseWait).withDefault("10m"),
		single("oncall.rounds", &c.OnCall.Rounds, parseRounds).withDefault("3"),

		secret("telegram.token", &c.Telegram.Token, ParseBotToken),
		single("telegram.chat", &c.Telegram.Chat, parseChat),
		list("telegram.users", &c.Telegram.Users, parseUser),
		single("telegram.api_url", &c.Telegram.APIURL, parseBaseURL).withDefault(DefaultTelegramAPI),
		single("telegram.updates", &c.Telegram.Updates, oneOf(UpdatesPoll, UpdatesWebhook)).withDefault("poll"),
		single("telegram.layout", &c.Telegram.Layout, oneOf(LayoutItem, LayoutRepo, LayoutPlain)).withDefault("item"),
		single("telegram.rate", &c.Telegram.Rate, atLeast(1)),

		secret("github.token", &c.GitHub.Token, ParseToken),
		single("github.app_id", &c.GitHub.AppID, atLeast[int64](1)),
		secret("github.app_key", &c.GitHub.AppKey, parseAppKey),
		single("github.api_url", &c.GitHub.APIURL, parseBaseURL).withDefault(DefaultGitHubAPI),
		secret("github.user_token", &c.GitHub.UserToken, ParseToken),
		single("github.shared_merge", &c.GitHub.SharedMerge, parseBool),
		signingSecret("github.webhook_secret", &c.GitHub.WebhookSecret),
		list("github.repos", &c.GitHub.Repos, ParseRepoOrOwner),
		single("github.poll", &c.GitHub.Poll, parsePoll).withDefault("auto"),
		list("github.bots", &c.GitHub.Bots, parseAuthor),
		list("github.update_bots", &c.GitHub.UpdateBots, parseAuthor),
		single("github.follow", &c.GitHub.Follow, parseBool).withDefault("true"),

		single("workflows.grace", &c.Workflows.Grace, parseDuration),
		single("schedule.cron", &c.Schedule.Cron, schedule.Parse).withDefault("*/15 * * * *"),
		single("schedule.calls", &c.Schedule.Calls, atLeast(schedule.ItemCalls)).withDefault("200"),
		secret("health.heartbeat_url", &c.Health.HeartbeatURL, parseURL),

		single("control.repo", &c.Control.Repo, parseRepo),
		signingSecret("control.secret", &c.Control.Secret),
		single("control.language", &c.Control.Language, parseText).withDefault("en"),
	)
}

// personSettings declares the keys of one [[people]] table.
func personSettings(p *Person) []setting {
	return []setting{
		single("people.telegram", &p.Telegram, parseUser),
		single("people.github", &p.GitHub, ParseLogin),
		secret("people.token", &p.Token, ParseToken),
		list("people.teams", &p.Teams, parseTeam),
		single("people.timezone", &p.Timezone, ParseTimezone),
		single("people.quiet_hours", &p.QuietHours, ParseQuietHours),
	}
}

// ruleSettings declares the keys of one [[rules]] table.
func ruleSettings(r *item.Rule) []setting {
	return []setting{
		list("rules.repo", &r.Repo, parseRepoPattern),
		list("rules.kind", &r.Kind, item.ParseKind),
		list("rules.author", &r.Author, parseAuthor),
		single("rules.bot", &r.Bot, parseOptionalBool),
		list("rules.label", &r.Label, parseText),
		list("rules.branch", &r.Branch, parseBranch),
		list("rules.workflow", &r.Workflow, parseText).keepingCommas(), // a name may be "Build, test and lint"
		list("rules.environment", &r.Environment, parseText),
		list("rules.event", &r.Event, oneOf(item.RunEvents()...)),
		list("rules.severity", &r.Severity, parseSeverity),
		single("rules.draft", &r.Draft, parseOptionalBool),
		list("rules.reason", &r.Reason, oneOf(item.TurnReasons()...)),
		single("rules.action", &r.Level, item.ParseLevel),
		single("rules.chat", &r.Chat, parseChat),
		single("rules.topic", &r.Topic, atLeast[int64](1)),
	}
}

// fileKeys returns every key that a file may hold.
func fileKeys() []string {
	return keysOf(slices.Concat(new(Config).settings(), personSettings(new(Person)), ruleSettings(new(item.Rule))))
}

// environmentKeys returns the keys that an environment variable can set.
func environmentKeys() []string { return keysOf(new(Config).settings()) }

func keysOf(settings []setting) []string {
	var keys []string
	for _, s := range settings {
		keys = append(keys, s.keys()...)
	}
	return keys
}
