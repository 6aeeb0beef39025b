package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// An alert is of any of the three scanners. It must never get a field for
// "secret", which REST replies hold.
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
		Package struct{ Name string }
	} `json:"dependency"`
	Advisory struct{ Summary, Severity string } `json:"security_advisory"` // a published one
	Rule     struct {
		ID, Description, Severity string
		Security                  string `json:"security_severity_level"`
	} `json:"rule"`
	SecretType string `json:"secret_type"`
	SecretName string `json:"secret_type_display_name"`
}

func openingActions() []string {
	return []string{"created", "reopened", "reopened_by_user", "auto_reopened", "reintroduced"}
}

func alertActions() []string {
	return append(openingActions(), "publicly_leaked", "appeared_in_branch",
		"fixed", "dismissed", "auto_dismissed", "closed_by_user", "resolved", "revoked")
}

func alertSignals(scanner item.Scanner) func(*payload) []item.Signal {
	return func(p *payload) []item.Signal {
		a := p.Alert.item(scanner, p.Repository.repo(), p.seq())
		switch {
		case slices.Contains(openingActions(), p.Action), a.Open && p.Action == "publicly_leaked":
			a.Open, a.Raised = true, a.At
		case a.Open && p.Action == "appeared_in_branch": // news only if the alert is
			a.Raised = p.Alert.Created.Time
		default:
			a.Open, a.Seq = false, item.SeqEnd
		}
		return []item.Signal{alertSignal(p.Repository.repo(), a)}
	}
}

func alertSignal(repo item.Repo, a item.Alert) item.Signal {
	return item.Signal{Kind: item.KindAlerts, Repo: repo, Facts: item.Facts{Alerts: &item.Alerts{a.Key(): a}}}
}

func (a alert) endedAt() time.Time { return newest(a.Fixed, a.Dismissed, a.AutoDismissed, a.Resolved) }

func (a alert) changedAt() time.Time { return newest(a.Created, a.Updated, timestamp{a.endedAt()}) }

func (a alert) item(scanner item.Scanner, repo item.Repo, seq int64) item.Alert {
	out := item.Alert{
		Stamp:   item.Stamp{At: a.changedAt(), Seq: seq},
		Scanner: scanner, Number: a.Number, Open: a.State == "open" || a.State == "" && a.endedAt().IsZero(),
		URL: cmp.Or(a.URL, fmt.Sprintf("%s/security/%s/%d", repo.URL, scanner, a.Number)),
		By:  cmp.Or(a.DismissedBy.Login, a.ResolvedBy.Login),
	}
	switch scanner {
	case item.Dependabot:
		out.Title, out.Severity = a.Dependency.Package.Name+": "+a.Advisory.Summary, severity(a.Advisory.Severity)
	case item.CodeScanning:
		out.Title, out.Severity = cmp.Or(a.Rule.Description, a.Rule.ID), severity(cmp.Or(a.Rule.Security, a.Rule.Severity))
	case item.SecretScanning:
		out.Title, out.Severity = "Leaked secret: "+cmp.Or(a.SecretName, a.SecretType), "critical"
	}
	out.Title = cut(out.Title, 150)
	return out
}

// severity maps the scanners' words to those of [item.Severities].
func severity(word string) string {
	switch word {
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

// Alert reads an alert again.
func (c *Client) Alert(ctx context.Context, repo item.Repo, a item.Alert) (item.Signal, error) {
	path := inRepo(repo, "/%s/alerts/%d", a.Scanner, a.Number)
	if a.Scanner == item.SecretScanning {
		path = path.withQuery("hide_secret=true")
	}
	at := time.Now()
	got, err := get[alert](ctx, c, path)
	now := got.item(a.Scanner, repo, item.SeqRead(at))
	if now.Open && !a.Open {
		now.Raised = now.At
	}
	return fromAPI(alertSignal(repo, now))[0], err
}

// Dismiss closes an alert for one of the item package's reasons, and returns
// what GitHub then says of it.
func (c *Client) Dismiss(ctx context.Context, repo item.Repo, a item.Alert, reason string) (item.Signal, error) {
	var body map[string]string
	switch a.Scanner {
	case item.Dependabot:
		words := map[string]string{item.FalsePositive: "inaccurate", item.WontFix: "tolerable_risk", item.UsedInTests: "not_used"}
		body = map[string]string{"state": "dismissed", "dismissed_reason": words[reason]}
	case item.CodeScanning:
		words := map[string]string{item.FalsePositive: "false positive", item.WontFix: "won't fix", item.UsedInTests: "used in tests"}
		body = map[string]string{"state": "dismissed", "dismissed_reason": words[reason]}
	case item.SecretScanning:
		words := map[string]string{
			item.FalsePositive: "false_positive", item.WontFix: "wont_fix", item.UsedInTests: "used_in_tests", item.Revoked: "revoked",
		}
		body = map[string]string{"state": "resolved", "resolution": words[reason]}
	}
	var got alert
	err := c.write(ctx, http.MethodPatch, inRepo(repo, "/%s/alerts/%d", a.Scanner, a.Number), body, &got)
	return fromAPI(alertSignal(repo, got.item(a.Scanner, repo, item.SeqRead(time.Now()))))[0], err
}
