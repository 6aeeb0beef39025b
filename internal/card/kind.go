package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// A face is what an item's kind puts on its card.
type face struct {
	icon    telegram.HTML
	about   telegram.HTML   // follows the repository's name
	lines   []telegram.HTML // why it needs someone; empty ones are left out
	lasting telegram.HTML   // shown whatever its status
	settled telegram.HTML   // how it ended, and by whom
	notice  telegram.HTML   // its newest news, in a line
}

var faces = map[item.Kind]func(view) face{
	item.KindIssue:      threadFace("📝"),
	item.KindPull:       threadFace("🔀"),
	item.KindDiscussion: threadFace("💬"),
	item.KindWorkflow:   workflowFace,
	item.KindDeployment: deploymentFace,
	item.KindAlerts:     alertsFace,
	item.KindAdvisory:   advisoryFace,
	item.KindDependency: dependencyFace,
	item.KindToken:      tokenFace,
	item.KindQuestion:   questionFace,
	item.KindReport:     reportFace,
	item.KindTrouble:    troubleFace,
	item.KindStorm:      stormFace,
}

func (v view) face() face { return faces[v.Kind](v) }

// nouns names the kinds that a summary may have to count.
var nouns = map[item.Kind]struct{ one, many string }{
	item.KindIssue:      {"issue", "issues"},
	item.KindPull:       {"pull request", "pull requests"},
	item.KindDiscussion: {"discussion", "discussions"},
	item.KindWorkflow:   {"red workflow", "red workflows"},
	item.KindDeployment: {"deployment", "deployments"},
	item.KindAlerts:     {"set of alerts", "sets of alerts"},
	item.KindAdvisory:   {"vulnerability report", "vulnerability reports"},
	item.KindDependency: {"dependency update", "dependency updates"},
	item.KindReport:     {"report", "reports"},
}
