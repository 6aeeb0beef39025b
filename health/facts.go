package health

import "time"

// Facts are what pager knows about itself. A field's zero value means that
// nothing is wrong, as far as is known. Strings go into the report as they
// are, so they must hold no secret and nothing of what an item says.
type Facts struct {
	Version  string
	Schedule ScheduleFacts
	Telegram TelegramFacts
	GitHub   GitHubFacts
	// Tokens is keyed by setting, such as "github.token".
	Tokens map[string]TokenFacts
	// StoreError says why the store cannot write.
	StoreError string
	// Backlog, FailedRuns and Damaged go into [Details] as they are. No count
	// makes pager unhealthy.
	Backlog, FailedRuns, Damaged int
	// ReloadRefused is true if the last reload found the settings wrong.
	ReloadRefused bool
	// NeedRestart has the changed settings that the last reload could not apply.
	NeedRestart []string
	// Notes are passed on, such as a missing permission that polling covers.
	Notes []string
}

// ScheduleFacts describe the schedule's runs.
type ScheduleFacts struct {
	// FirstStart is when pager first started. Until a run completes, lateness
	// counts from here, so it must survive restarts or a crash loop would
	// look healthy.
	FirstStart time.Time
	// Period is the longest wait between two runs.
	Period time.Duration
	// Completed is when the last complete run ended.
	Completed time.Time
	// Failure is the last failure. Spaces around its What are dropped.
	Failure *Failure
}

// CallFacts are what the calls to one service have shown.
type CallFacts struct {
	// Unanswered is set until the service has answered a call since the start.
	Unanswered bool
	// Outages are keyed by the kind of call. One is a note at first, and a problem
	// once it is known to have lasted 15 minutes.
	Outages map[string]Outage
}

// TelegramFacts describe the bot's dealings with Telegram.
type TelegramFacts struct {
	Calls CallFacts
	// These are set until pager has, since its start, checked every chat, tried
	// to get updates, and asked how the webhook is doing.
	ChatsUnchecked, UpdatesUnchecked, WebhookUnchecked bool
	// TokenRefusal and ChatRefusal are Telegram's answers, for as long as it
	// refuses the bot's token or the chat.
	TokenRefusal, ChatRefusal string
	// SecondPollerSince is when another program began to take the bot's
	// updates. That is a note at first, since processes overlap in an upgrade,
	// and a problem after two minutes.
	SecondPollerSince time.Time
	// UpdatesFailingSince is when taking updates began to fail, for any other
	// reason, and UpdatesError the latest. That is a note at first, and a problem
	// after 15 minutes.
	UpdatesFailingSince time.Time
	UpdatesError        string
	// CardWaitingSince is when the card that is next to page someone began to
	// wait. That is a problem after an hour.
	CardWaitingSince time.Time
	// Webhook is true in webhook mode. The next two fields count only then.
	Webhook bool
	// WebhookMissing is true if Telegram has no webhook, or another's.
	WebhookMissing bool
	// WebhookError is Telegram's account of why its deliveries are failing.
	// Telegram keeps its last error after it recovers; leave that one out.
	WebhookError string
	// Pending counts the updates that Telegram holds for pager.
	Pending int

	// updatesInGrace keeps trouble with updates a note, however old it is. It is set
	// after a restart until the first poll, if the trouble was only a note before.
	updatesInGrace bool
}

// GitHubFacts describe pager's dealings with GitHub.
type GitHubFacts struct {
	// Refusal is GitHub's answer, for as long as it refuses the credential.
	Refusal     string
	Calls       CallFacts
	BrokenHooks []BrokenHook
	// The repositories that pager cannot read are a problem, unless that is
	// unconfirmed so far or a person has dismissed it.
	Unreadable, Unconfirmed, Dismissed []UnreadableRepo
	// WatchingNothing is true if no repository is polled or sends webhooks.
	WatchingNothing bool
	// NoWebhookYet is true if pager depends on webhooks, and none has ever arrived.
	NoWebhookYet bool
}

// A BrokenHook is a GitHub webhook whose deliveries do not arrive.
type BrokenHook struct {
	// Of names the hook's owner: "acme/shop", "acme" or "the App".
	Of string
	// Status and Code are what GitHub's log has on the latest delivery: its text, such as
	// "timed out", and the HTTP status or 0. With a 2xx, something else has acknowledged it.
	Status string
	Code   int
}

// An UnreadableRepo is a watched repository that pager cannot read, or not all of it.
type UnreadableRepo struct {
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
	// Hidden is set if GitHub does not show it at all.
	Hidden bool `json:"hidden,omitempty"`
	// Issues, Pulls and Runs are set for what cannot be read.
	Issues bool   `json:"issues,omitempty"`
	Pulls  bool   `json:"pulls,omitempty"`
	Runs   bool   `json:"runs,omitempty"`
	Error  string `json:"error"`
}

// TokenFacts describe one credential.
type TokenFacts struct {
	// Expires is zero if the token does not expire, or that is not known.
	Expires time.Time `json:"expires,omitzero"`
	Refused bool      `json:"refused,omitempty"`
	// Unchecked is set until GitHub has accepted the token since the start.
	Unchecked bool `json:"-"`
	// Shared marks the credential that [GitHubFacts] tell of.
	Shared bool `json:"-"`
	// BlindSince is when following the token's owner began to fail, by both notifications and
	// search. That is a note at first, and a problem after 30 minutes. BlindStatus is the
	// latest HTTP status, or 0 if there was none.
	BlindSince  time.Time `json:"-"`
	BlindStatus int       `json:"-"`
}
