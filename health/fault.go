package health

import (
	"fmt"
	"strings"
	"time"
)

// A code names a kind of fault. Codes are stored.
type code string

const (
	storeUnwritable   code = "store"
	scheduleLate      code = "schedule late"
	scheduleFailing   code = "schedule failing"
	botTokenRefused   code = "telegram token"
	chatRefused       code = "telegram chat"
	secondPoller      code = "telegram second poller"
	webhookMissing    code = "telegram webhook missing"
	webhookFailing    code = "telegram webhook failing"
	updatesFailing    code = "telegram updates"
	telegramOutage    code = "telegram outage"
	cardWaiting       code = "card waiting"
	credentialRefused code = "github credential"
	githubOutage      code = "github outage"
	hookBroken        code = "github hook"
	reposUnreadable   code = "github access"
	watchingNothing   code = "watching nothing"
	tokenRefused      code = "token refused"
	tokenExpiring     code = "token expiring"
	followFailing     code = "follow failing"
)

// A fault is one thing that is wrong, or was. It is stored, so it holds a code and
// facts. Its sentence is made for each report.
type fault struct {
	Code code `json:"code"`
	// Of is the setting or the hook that it is about, if its code does not say.
	Of string `json:"of,omitempty"`
	// Start is zero if the facts do not say. The history then uses the time when it was first seen.
	Start time.Time `json:"start"`
	End   time.Time `json:"end,omitzero"`

	Error      string           `json:"error,omitempty"`
	HTTPStatus int              `json:"http_status,omitempty"`
	Expires    time.Time        `json:"expires,omitzero"`
	Repos      []UnreadableRepo `json:"repos,omitempty"` // the first few
	Count      int              `json:"count,omitempty"` // of all the repositories

	// inGrace is set while it has not lasted long enough to be a problem. The report
	// has it among the notes until then.
	inGrace bool
}

func (f fault) sameAs(other fault) bool { return f.Code == other.Code && f.Of == other.Of }

// sentence says what is wrong at now, and what to do.
func (f fault) sentence(now time.Time) string {
	cause, advice := f.describe(now)
	return cause + "; " + advice
}

func (f fault) describe(now time.Time) (cause, advice string) {
	const replaceToken = "make a new token, put it in the settings and restart pager"
	age := formatDuration(now.Sub(f.Start))
	switch f.Code {
	case storeUnwritable:
		return fmt.Sprintf("the store cannot write (%s)", f.Error),
			"check its free space and permissions, or the database server"
	case scheduleLate:
		return "the schedule has not completed for " + age,
			"see pager's log, and restart it if no run is under way"
	case scheduleFailing:
		return "the schedule has not completed for " + age,
			`see the last failure, and "The schedule failed at" in pager's log`
	case botTokenRefused:
		return fmt.Sprintf("Telegram refuses the bot's token (%s)", f.Error),
			"get the current one from BotFather and set telegram.token"
	case chatRefused:
		return fmt.Sprintf("Telegram refuses the chat (%s)", f.Error),
			"check telegram.chat, and that the bot is in it and may post"
	case secondPoller:
		return "another program has been taking this bot's Telegram updates for " + age,
			"stop it, or give pager a bot of its own"
	case webhookMissing:
		return "Telegram's webhook does not point at pager, so presses do not arrive",
			"check public_url and restart pager"
	case webhookFailing:
		return fmt.Sprintf("Telegram's webhook is failing (%s)", f.Error),
			`check that public_url reaches pager, or set telegram.updates to "poll"`
	case updatesFailing:
		return fmt.Sprintf("Telegram has not answered properly for %s (%s), so presses have not arrived", age, f.Error),
			"check the network and telegram.api_url"
	case telegramOutage:
		return fmt.Sprintf("calls to Telegram have been failing for %s (%s)", age, f.Error),
			"check the network and telegram.api_url, and that nothing else uses up the bot's rate limit"
	case cardWaiting:
		return fmt.Sprintf("a card has waited for %s to be sent", age),
			"see pager's log, and check that nothing else uses up the bot's rate limit"
	case credentialRefused:
		return fmt.Sprintf("GitHub refuses the credential (%s)", f.Error),
			"replace github.token, or check github.app_id and github.app_key"
	case githubOutage:
		return fmt.Sprintf("calls to GitHub have been failing for %s (%s)", age, f.Error),
			"check the network, the credential's account, and what else uses it"
	case hookBroken:
		return fmt.Sprintf("the GitHub webhook of %s is broken (%s)", f.Of, f.describeDeliveries()),
			"check that its URL reaches pager and its secret is github.webhook_secret"
	case reposUnreadable:
		return cannotRead(f.Repos, f.Count),
			`check the credential's access with "pager doctor", or press Done on the card about it`
	case watchingNothing:
		return "nothing is being watched",
			"name repositories in github.repos, install the App on some, or add a webhook"
	case tokenRefused:
		return f.Of + " is refused", replaceToken
	case tokenExpiring:
		if !f.Expires.After(now) {
			return f.Of + " has expired", replaceToken
		}
		return f.Of + " expires in " + formatDuration(f.Expires.Sub(now)), replaceToken
	case followFailing:
		return fmt.Sprintf("following the owner of %s into other repositories has been failing for %s (%s)",
				f.Of, age, f.describeStatus()),
			`check that token with "pager doctor", and see pager's log`
	default: // from the history of another version
		return string(f.Code), "see pager's log"
	}
}

func (f fault) describeStatus() string {
	if f.HTTPStatus == 0 {
		return "no usable answer from GitHub"
	}
	return fmt.Sprintf("GitHub answered %d", f.HTTPStatus)
}

func (f fault) describeDeliveries() string {
	if f.HTTPStatus >= 200 && f.HTTPStatus < 300 {
		return "deliveries are acknowledged by something other than this pager"
	}
	return fmt.Sprintf("deliveries end in %q (%d)", f.Error, f.HTTPStatus)
}

// namedRepos is how many unreadable repositories a sentence names.
const namedRepos = 3

func firstFew(repos []UnreadableRepo) []UnreadableRepo { return repos[:min(len(repos), namedRepos)] }

// cannotRead says that count repositories are unreadable, and names the first few.
func cannotRead(first []UnreadableRepo, count int) string {
	var each []string
	for _, repo := range first {
		each = append(each, fmt.Sprintf("%s in %s (%s)", repo.what(), repo.Name, repo.Error))
	}
	if others := count - len(first); others > 0 {
		each = append(each, fmt.Sprintf("all or part of %d more", others))
	}
	return "pager cannot read " + strings.Join(each, ", nor ")
}

func (r UnreadableRepo) what() string {
	if r.Hidden {
		return "anything"
	}
	var parts []string
	if r.Issues {
		parts = append(parts, "issues")
	}
	if r.Pulls {
		parts = append(parts, "pull requests")
	}
	if r.Runs {
		parts = append(parts, "workflow runs")
	}
	return strings.Join(parts, " or ")
}

// formatDuration writes a duration as "40s", "5m", "2h10m" or "3 days".
func formatDuration(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < 2*day:
		return strings.TrimSuffix(d.Truncate(time.Minute).String(), "0s")
	}
	return fmt.Sprintf("%d days", d/day)
}
