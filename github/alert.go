package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// An alert is a Dependabot, code scanning or secret scanning alert in JSON. Never add a
// field for "secret", which REST responses can hold.
type alert struct {
	Number        int       `json:"number"`
	State         string    `json:"state"`
	URL           string    `json:"html_url"`
	Created       timestamp `json:"created_at"`
	Updated       timestamp `json:"updated_at"`
	Fixed         timestamp `json:"fixed_at"`
	Dismissed     timestamp `json:"dismissed_at"`
	AutoDismissed timestamp `json:"auto_dismissed_at"`
	Resolved      timestamp `json:"resolved_at"`
	DismissedBy   user      `json:"dismissed_by"`
	ResolvedBy    user      `json:"resolved_by"`

	Dependency struct {
		Package  struct{ Name string }
		Manifest string `json:"manifest_path"`
	} `json:"dependency"`
	Vulnerability struct {
		FirstPatched struct{ Identifier string } `json:"first_patched_version"` // null while there is no fix
	} `json:"security_vulnerability"`
	Instance struct {
		Location struct {
			Path string
			Line int `json:"start_line"`
		}
	} `json:"most_recent_instance"`
	Advisory struct{ Summary, Severity string } `json:"security_advisory"` // already public
	Rule     struct {
		ID, Description, Severity string
		Security                  string `json:"security_severity_level"`
	} `json:"rule"`
	SecretType string `json:"secret_type"`
	SecretName string `json:"secret_type_display_name"`
}

// openingActions returns the webhook actions that open an alert.
func openingActions() []string {
	return []string{"created", "reopened", "reopened_by_user", "auto_reopened", "reintroduced"}
}

func alertActions() []string {
	return append(openingActions(), "publicly_leaked", "appeared_in_branch",
		"fixed", "dismissed", "auto_dismissed", "closed_by_user", "resolved", "revoked")
}

// alertSignals returns the function that translates one scanner's webhooks.
func alertSignals(scanner item.Scanner) func(*payload) []item.Signal {
	return func(p *payload) []item.Signal {
		a := p.Alert.item(scanner, p.Repository.repo(), p.seq())
		leaked := a.Open && p.Action == "publicly_leaked"
		switch {
		case leaked || slices.Contains(openingActions(), p.Action):
			a.Open = true
			a.Raised = a.At
		case a.Open && p.Action == "appeared_in_branch":
			a.Raised = p.Alert.Created.Time // so it pages only if pager has not seen the alert before
		default:
			a.Open = false
			a.Seq = item.SeqEnd
		}
		return []item.Signal{alertSignal(p.Repository.repo(), a)}
	}
}

func alertSignal(repo item.Repo, a item.Alert) item.Signal {
	return item.Signal{Kind: item.KindAlerts, Repo: repo, Facts: item.Facts{Alerts: &item.Alerts{a.Key(): a}}}
}

func (a alert) endedAt() time.Time { return newest(a.Fixed, a.Dismissed, a.AutoDismissed, a.Resolved) }

func (a alert) changedAt() time.Time { return later(newest(a.Created, a.Updated), a.endedAt()) }

// isOpen allows for a code scanning alert, whose state can be null.
func (a alert) isOpen() bool {
	if a.State == "" {
		return a.endedAt().IsZero()
	}
	return a.State == "open"
}

func (a alert) item(scanner item.Scanner, repo item.Repo, seq int64) item.Alert {
	out := item.Alert{
		Stamp:   item.Stamp{At: a.changedAt(), Seq: seq},
		Scanner: scanner, Number: a.Number, Open: a.isOpen(),
		URL: cmp.Or(a.URL, fmt.Sprintf("%s/security/%s/%d", repo.URL, scanner, a.Number)),
		By:  cmp.Or(a.DismissedBy.Login, a.ResolvedBy.Login),
	}
	switch scanner {
	case item.Dependabot:
		out.Title = a.Dependency.Package.Name + ": " + a.Advisory.Summary
		out.Severity = severity(a.Advisory.Severity)
		out.Path = a.Dependency.Manifest
		out.FixedIn = truncate.Runes(a.Vulnerability.FirstPatched.Identifier, 40)
	case item.CodeScanning:
		out.Title = cmp.Or(a.Rule.Description, a.Rule.ID)
		out.Severity = severity(cmp.Or(a.Rule.Security, a.Rule.Severity))
		if at := a.Instance.Location; at.Line > 0 {
			out.Path = fmt.Sprint(at.Path, ":", at.Line)
		}
	case item.SecretScanning:
		out.Title = "Leaked secret: " + cmp.Or(a.SecretName, a.SecretType)
		out.Severity = "critical"
	}
	out.Title = truncate.Runes(out.Title, 150)
	out.Path = truncate.Runes(out.Path, 255)
	return out
}

// severity maps the scanners' severities to [item.Severities].
func severity(level string) string {
	switch level {
	case "critical":
		return "critical"
	case "high", "error":
		return "high"
	case "medium", "moderate", "warning":
		return "medium"
	default:
		return "low"
	}
}

// hidingSecrets asks GitHub to leave the secret itself out of a secret scanning alert.
func hidingSecrets(scanner item.Scanner, alerts endpoint) endpoint {
	if scanner == item.SecretScanning {
		return alerts.withQuery("hide_secret=true")
	}
	return alerts
}

// Alert reads an alert again.
func (c *Client) Alert(ctx context.Context, repo item.Repo, a item.Alert) (item.Signal, error) {
	at := time.Now()
	got, err := get[alert](ctx, c, hidingSecrets(a.Scanner, inRepo(repo, "/%s/alerts/%d", a.Scanner, a.Number)))
	current := got.item(a.Scanner, repo, item.SeqRead(at))
	if current.Open && !a.Open {
		current.Raised = current.At
	}
	signal := alertSignal(repo, current)
	signal.FromAPI = true
	return signal, err
}

// dismissReasons gives each scanner's name for the item package's reasons.
var dismissReasons = map[item.Scanner]map[string]string{
	item.Dependabot:   {item.FalsePositive: "inaccurate", item.WontFix: "tolerable_risk", item.UsedInTests: "not_used"},
	item.CodeScanning: {item.FalsePositive: "false positive", item.WontFix: "won't fix", item.UsedInTests: "used in tests"},
	item.SecretScanning: {
		item.FalsePositive: "false_positive", item.WontFix: "wont_fix", item.UsedInTests: "used_in_tests", item.Revoked: "revoked",
	},
}

// Dismiss closes an alert for one of the item package's reasons, and returns its new state.
func (c *Client) Dismiss(ctx context.Context, repo item.Repo, a item.Alert, reason string) (item.Signal, error) {
	reason = dismissReasons[a.Scanner][reason]
	body := map[string]string{"state": "dismissed", "dismissed_reason": reason}
	if a.Scanner == item.SecretScanning {
		body = map[string]string{"state": "resolved", "resolution": reason}
	}
	var got alert
	err := c.write(ctx, http.MethodPatch, inRepo(repo, "/%s/alerts/%d", a.Scanner, a.Number), body, &got)
	signal := alertSignal(repo, got.item(a.Scanner, repo, item.SeqRead(time.Now())))
	signal.FromAPI = true
	return signal, err
}
