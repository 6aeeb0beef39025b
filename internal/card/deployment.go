package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func deploymentTitle(it item.Item) string { return "Deploy to " + it.Deployment.Environment }

func deploymentFace(v view) face {
	d := v.Deployment
	f := face{
		icon:  "🚀",
		about: name(d.Run.Name) + " " + runName(d.Run) + " on " + name(d.Branch),
		lines: []telegram.HTML{telegram.Bold(name(d.Run.Actor.Login)) + " is waiting for a review", change(d.Run)},
	}
	if decision, ok := d.Decided(); ok {
		f.settled = name(sentence(decision.State)) + lead(" by ", name(decision.By))
	}
	return f
}

func askDeploy(v view, _ *item.Prompt) telegram.HTML {
	return sure("Deploy %s of %s to %s?", commit(v.Deployment.Run.Commit), v.target(), name(v.Deployment.Environment))
}

func askReject(v view, _ *item.Prompt) telegram.HTML {
	return sure("Reject deploying %s of %s to %s?", commit(v.Deployment.Run.Commit), v.target(), name(v.Deployment.Environment))
}
