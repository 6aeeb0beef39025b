package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func deploymentTitle(it item.Item) string { return "Deploy to " + it.Deployment.Environment }

func deploymentContent(v view) content {
	d := v.item.Deployment
	c := content{
		icon:     "🚀",
		subtitle: name(d.Run.Name) + " " + runName(d.Run) + " on " + name(d.Branch),
		lines:    []telegram.HTML{telegram.Bold(name(d.Run.Actor.Login)) + " is waiting for a review"},
	}
	c.lines = append(c.lines, v.shipmentLines()...)
	if decision, ok := d.Decided(); ok {
		c.resolution = name(capitalize(decision.State)) + prefixed(" by ", name(decision.By))
	}
	return c
}

// shipmentLines lists the commits that a deployment would add. If those are not known, it
// names the deployment's own commit.
func (v view) shipmentLines() []telegram.HTML {
	d := v.item.Deployment
	s := d.Shipment
	var lines []telegram.HTML
	switch {
	case s.Added > 0:
		url := v.item.Repo.URL + "/compare/" + s.Previous + "..." + d.Run.Commit
		lines = append(lines, telegram.Link(url, count(s.Added, "commit", "commits"))+" since the last deployment:")
		for _, commit := range s.Commits {
			lines = append(lines, shortSHA(commit.SHA)+" "+oneLine(commit.Message, 60)+prefixed(" — ", name(commit.Author)))
		}
		lines = append(lines, andMore(len(s.Commits), s.Added))
	case s.Previous == d.Run.Commit && s.Previous != "":
		lines = append(lines, commitLine(d.Run), "The last deployment was of the same commit")
	default:
		lines = append(lines, commitLine(d.Run))
	}
	if s.Removed > 0 {
		lines = append(lines, "⚠️ It takes back "+count(s.Removed, "commit", "commits")+" of the last deployment")
	}
	return lines
}

func askDeploy(v view, _ *item.Prompt) telegram.HTML {
	d := v.item.Deployment
	return boldQuestion("Deploy %s of %s to %s?", shortSHA(d.Run.Commit), v.target(), name(d.Environment))
}

func askReject(v view, _ *item.Prompt) telegram.HTML {
	d := v.item.Deployment
	return boldQuestion("Reject deploying %s of %s to %s?", shortSHA(d.Run.Commit), v.target(), name(d.Environment))
}
