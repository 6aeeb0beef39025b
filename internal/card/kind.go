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

// A kindWording is all that is said of one kind of item.
type kindWording struct {
	title func(item.Item) string
	face  func(view) face
	// one and many count a foldable kind in a storm's summary.
	one, many string
}

// wordingOf is the table of kinds. It is a function, since a storm's face looks other
// kinds up in it, and a variable may not refer to itself.
func wordingOf(kind item.Kind) kindWording {
	switch kind {
	case item.KindIssue:
		return kindWording{title: threadTitle, face: threadFace("📝", "issue"), one: "issue", many: "issues"}
	case item.KindPull:
		return kindWording{title: threadTitle, face: threadFace("🔀", "pull request"), one: "pull request", many: "pull requests"}
	case item.KindDiscussion:
		return kindWording{title: threadTitle, face: threadFace("💬", "discussion"), one: "discussion", many: "discussions"}
	case item.KindWorkflow:
		return kindWording{title: workflowTitle, face: workflowFace, one: "red workflow", many: "red workflows"}
	case item.KindDeployment:
		return kindWording{title: deploymentTitle, face: deploymentFace, one: "deployment", many: "deployments"}
	case item.KindAlerts:
		return kindWording{title: alertsTitle, face: alertsFace, one: "set of alerts", many: "sets of alerts"}
	case item.KindAdvisory:
		return kindWording{title: advisoryTitle, face: advisoryFace, one: "vulnerability report", many: "vulnerability reports"}
	case item.KindDependency:
		return kindWording{title: dependencyTitle, face: dependencyFace, one: "dependency update", many: "dependency updates"}
	case item.KindToken:
		return kindWording{title: tokenTitle, face: tokenFace}
	case item.KindQuestion:
		return kindWording{title: questionTitle, face: questionFace}
	case item.KindReport:
		return kindWording{title: reportTitle, face: reportFace, one: "report", many: "reports"}
	case item.KindTrouble:
		return kindWording{title: troubleTitle, face: troubleFace}
	case item.KindStorm:
		return kindWording{title: stormTitle, face: stormFace}
	default:
		return kindWording{}
	}
}

func (v view) face() face { return wordingOf(v.Kind).face(v) }
