package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func alertsTitle(item.Item) string { return "Security alerts" }

func alertsFace(v view) face {
	open, listed := v.Alerts.Open(), v.Alerts.Listed()
	f := face{icon: "🛡", settled: "All are fixed or dismissed"}
	if closed := v.Alerts.Closed(); len(closed) > 0 {
		f.settled += lead(", the last by ", name(closed[0].By))
	}
	if len(open) == 0 {
		return f
	}
	f.about, f.notice = count(len(open), "open", "open"), count(len(open), "security alert is", "security alerts are")+" open"
	for _, a := range listed {
		f.lines = append(f.lines, severity(a.Severity)+" · "+telegram.Link(v.Repo.Link(a.URL), text(a.Title, 90)))
	}
	f.lines = append(f.lines, more(len(listed), len(open)))
	return f
}

func severity(s string) telegram.HTML {
	return map[string]telegram.HTML{"critical": "🔴 Critical", "high": "🟠 High", "medium": "🟡 Medium", "low": "⚪ Low"}[s]
}

func askDismiss(v view, p *item.Prompt) telegram.HTML {
	which := telegram.HTML("the alert")
	if n := len(v.Alerts.Listed()); n > 1 {
		which = telegram.Escape(fmt.Sprint("the ", n, " alerts"))
	}
	if p.Choice == "" {
		return sure("Why dismiss %s above?", which)
	}
	return sure("Dismiss %s above in %s as “%s”?", which, v.target(), name(Choice(p.Button, p.Choice)))
}

func advisoryTitle(it item.Item) string { return "Vulnerability report " + it.Advisory.GHSA }

func advisoryFace(v view) face {
	a := v.Advisory
	f := face{
		icon: "🔒", about: severity(a.State.Severity), settled: name(sentence(verbs[a.State.Ended])),
		lines: []telegram.HTML{
			telegram.Format("%s reported it privately on %s.", telegram.Bold(name(a.Report.By.Login)), when(a.Report.At, v.policy)),
			"Its text stays on GitHub.",
		},
	}
	if days := a.Reminder(v.Triage.Ack != nil, v.now); days > 0 {
		f.lines = append(f.lines, "⏰ Reminder: it is over "+count(days, "day", "days")+" old, and still open.")
	}
	return f
}
