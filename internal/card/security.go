package card

import (
	"fmt"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func alertsTitle(item.Item) string { return "Security alerts" }

func alertsContent(v view) content {
	open := v.item.Alerts.Open()
	c := content{icon: "🛡", resolution: "All are fixed or dismissed"}
	if closed := v.item.Alerts.Closed(); len(closed) > 0 {
		c.resolution += prefixed(", the last by ", name(closed[0].By))
	}
	if len(open) == 0 {
		return c
	}
	c.subtitle = count(len(open), "open", "open")
	c.notice = count(len(open), "security alert is", "security alerts are") + " open"
	listed := v.item.Alerts.Listed()
	for _, a := range listed {
		c.lines = append(c.lines, severities[a.Severity]+" · "+telegram.Link(v.item.Repo.Link(a.URL), oneLine(a.Title, 90)))
		c.lines = append(c.lines, prefixed("└ ", alertPlace(a)))
	}
	c.lines = append(c.lines, andMore(len(listed), len(open)))
	return c
}

// alertPlace says where an alert was found, and which version fixes it.
func alertPlace(a item.Alert) telegram.HTML {
	return telegram.Join(" · ", telegram.Code(shortPath(a.Path)), prefixed("fixed in ", name(a.FixedIn)))
}

var severities = map[string]telegram.HTML{
	"critical": "🔴 Critical",
	"high":     "🟠 High",
	"medium":   "🟡 Medium",
	"low":      "⚪ Low",
}

func askDismiss(v view, p *item.Prompt) telegram.HTML {
	which := telegram.HTML("the alert")
	if n := len(v.item.Alerts.Listed()); n > 1 {
		which = telegram.Escape(fmt.Sprint("the ", n, " alerts"))
	}
	if p.Choice == "" {
		return boldQuestion("Why dismiss %s above?", which)
	}
	return boldQuestion("Dismiss %s above in %s as “%s”?", which, v.target(), name(Choice(p.Button, p.Choice)))
}

func advisoryTitle(it item.Item) string { return "Vulnerability report " + it.Advisory.GHSA }

func advisoryContent(v view) content {
	a := v.item.Advisory
	reporter := telegram.Bold(name(a.Report.By.Login))
	c := content{
		icon:     "🔒",
		subtitle: severities[a.State.Severity],
		lines: []telegram.HTML{
			telegram.Format("%s reported it privately on %s.", reporter, formatTime(a.Report.At, v.policy)),
			"Its text stays on GitHub.",
		},
		resolution: name(capitalize(verbs[a.State.Ended])),
	}
	if days := a.Reminder(v.item.Triage.Ack != nil, v.now); days > 0 {
		c.lines = append(c.lines, "⏰ Reminder: it is over "+count(days, "day", "days")+" old, and still open.")
	}
	return c
}
