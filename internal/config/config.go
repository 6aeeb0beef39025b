// Package config reads pager's settings: a TOML file, overridden by the
// environment.
//
// Start at [Load], and at settings.go, which declares each key once with its
// field, its parser and its default. The file and the environment are both read
// into a flat list of entries, so a value means the same in either. All problems
// are reported together, each with its line or variable, and none shows a secret.
//
// The package promises no stable API.
package config

import (
	"cmp"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/schedule"
)

// Config holds valid settings with their defaults filled in. Its URLs have no
// trailing slash, except Health.HeartbeatURL, which is kept as it was typed.
type Config struct {
	File string // the file that was read, or "" if there was none

	Data       string         // the data folder; see [Config.PrepareData]
	Database   Secret         // a PostgreSQL URL, or "" for pager.db in Data
	Listen     string         // host:port; the host may be empty
	PublicURL  string         // may be empty
	Timezone   *time.Location // never nil
	QuietHours QuietHours
	Later      []item.Delay // never empty
	ReadOnly   bool
	Digest     item.ClockTime // zero if it is off

	Telegram  Telegram
	GitHub    GitHub
	Workflows Workflows
	Schedule  Schedule
	Health    Health
	Admin     Admin
	Control   Control
	OnCall    item.OnCall
	People    []Person // only those declared; see [Config.Team]
	Rules     []item.Rule

	peopleInEnvironment bool // PAGER_PEOPLE replaces the file's
}

// Telegram is the [telegram] section.
type Telegram struct {
	Token Secret
	Chat  int64
	// Users is everyone who may use the bot, each once: telegram.users, the
	// people, and the other party of a private chat.
	Users   []int64
	APIURL  string
	Updates Updates
	Layout  Layout
	Rate    int // writes a minute per chat; zero means Telegram's own limits
}

// Updates is the way in which Telegram's updates reach pager.
type Updates string

// The values of telegram.updates. UpdatesWebhook requires a PublicURL.
const (
	UpdatesPoll    Updates = "poll"
	UpdatesWebhook Updates = "webhook"
)

// Layout says what gets a topic of its own.
type Layout string

// The values of telegram.layout.
const (
	LayoutItem  Layout = "item"
	LayoutRepo  Layout = "repo"
	LayoutPlain Layout = "plain"
)

// GitHub is the [github] section. It has either Token, or AppID and AppKey.
type GitHub struct {
	Token         Secret
	AppID         int64
	AppKey        Secret // PEM
	APIURL        string
	UserToken     Secret
	SharedMerge   bool
	WebhookSecret Secret
	Repos         []string // "owner/name" or "owner/*", in the case typed
	Poll          Poll
	Bots          []string // patterns of further logins that are bots
	UpdateBots    []string // likewise, of those that open dependency updates
	Follow        bool
}

// Follows reports whether pager follows people into other repositories. That is done by polling.
func (g GitHub) Follows() bool { return g.Follow && g.Poll.Every > 0 }

// Poll says how often a repository is polled. Both fields are zero if polling
// is off. They differ only for poll = "auto".
type Poll struct {
	Every  time.Duration
	Hooked time.Duration // replaces Every while the repository's webhooks are arriving
}

// Workflows is the [workflows] section.
type Workflows struct {
	Grace time.Duration
}

// Schedule is the [schedule] section.
type Schedule struct {
	Cron  schedule.Cron
	Calls int // at least [schedule.ItemCalls]
}

// Health is the [health] section.
type Health struct {
	Token        Secret // if not set, empty until [Config.PrepareData]
	HeartbeatURL Secret // whoever knows it can report pager alive
}

// Admin is the [admin] section.
type Admin struct {
	Token Secret // if not set, empty until [Config.PrepareData]
}

// Control is the [control] section. If Repo is set, so is Secret.
type Control struct {
	Repo     string // "owner/name"
	Secret   Secret
	Language string
}

// A Person is one of the [[people]]. No two share an id or a login.
type Person struct {
	item.Person
	Token     Secret // their own GitHub token; may be empty
	TokenFile string // the value of token_file as it was typed; may be empty

	// These two apply to their private chat. If one is zero, the general setting applies.
	Timezone   *time.Location
	QuietHours QuietHours
}

// TokenSetting names the person's token in reports.
func (p Person) TokenSetting() string { return "people." + p.GitHub + ".token" }

// InQuietHoursOf reports whether t is in the quiet hours of a person, given by Telegram id.
func (c *Config) InQuietHoursOf(telegramID int64, t time.Time) bool {
	return cmp.Or(c.person(telegramID).QuietHours, c.QuietHours).Contains(t.In(c.TimezoneOf(telegramID)))
}

// TimezoneOf returns the time zone of a person, given by Telegram id.
func (c *Config) TimezoneOf(telegramID int64) *time.Location {
	return cmp.Or(c.person(telegramID).Timezone, c.Timezone)
}

// person returns the zero Person for someone who is not one of the [[people]].
func (c *Config) person(telegramID int64) Person {
	if i := slices.IndexFunc(c.People, func(p Person) bool { return p.Telegram == telegramID }); i >= 0 {
		return c.People[i]
	}
	return Person{}
}

// Team returns everyone who may use the bot: the people, then the other users,
// whose GitHub logins are empty.
func (c *Config) Team() item.Team {
	var team item.Team
	for _, p := range c.People {
		team = append(team, p.Person)
	}
	for _, id := range c.Telegram.Users {
		if !slices.ContainsFunc(team, func(p item.Person) bool { return p.Telegram == id }) {
			team = append(team, item.Person{Telegram: id})
		}
	}
	return team
}
