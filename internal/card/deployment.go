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
		lines:    []telegram.HTML{telegram.Bold(name(d.Run.Actor.Login)) + " is waiting for a review", commitLine(d.Run)},
	}
	if decision, ok := d.Decided(); ok {
		c.resolution = name(capitalize(decision.State)) + prefixed(" by ", name(decision.By))
	}
	return c
}

func askDeploy(v view, _ *item.Prompt) telegram.HTML {
	d := v.item.Deployment
	return boldQuestion("Deploy %s of %s to %s?", shortSHA(d.Run.Commit), v.target(), name(d.Environment))
}

func askReject(v view, _ *item.Prompt) telegram.HTML {
	d := v.item.Deployment
	return boldQuestion("Reject deploying %s of %s to %s?", shortSHA(d.Run.Commit), v.target(), name(d.Environment))
}
