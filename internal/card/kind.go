package card

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// content is the part of a card that depends on its item's kind. Empty parts are left out.
type content struct {
	icon       telegram.HTML   // comes before the title while the item is open
	subtitle   telegram.HTML   // follows the repository's name
	body       telegram.HTML   // shown whatever the item's status
	lines      []telegram.HTML // shown while it is open: why it needs someone
	resolution telegram.HTML   // shown once it has settled: how it ended, and by whom
	notice     telegram.HTML   // its latest news, for a notice
}

// A kindWording is all that is said of one kind of item.
type kindWording struct {
	title   func(item.Item) string
	content func(view) content
	// mark says how a settled item ended. Without it the mark is [markQuiet].
	mark func(item.Item) string
	// one and many are the nouns that a storm summary counts by. Only a foldable kind needs them.
	one, many string
}

// wordingOf is the table of kinds. It is a function and not a map, because stormContent
// looks other kinds up in it, and Go does not let a variable's initializer refer to itself.
func wordingOf(kind item.Kind) kindWording {
	switch kind {
	case item.KindIssue:
		return kindWording{
			title: threadTitle, content: threadContent("📝", "issue"), mark: threadMark,
			one: "issue", many: "issues",
		}
	case item.KindPull:
		return kindWording{
			title: threadTitle, content: threadContent("🔀", "pull request"), mark: threadMark,
			one: "pull request", many: "pull requests",
		}
	case item.KindDiscussion:
		return kindWording{
			title: threadTitle, content: threadContent("💬", "discussion"), mark: threadMark,
			one: "discussion", many: "discussions",
		}
	case item.KindWorkflow:
		return kindWording{
			title: workflowTitle, content: workflowContent, mark: workflowMark,
			one: "red workflow", many: "red workflows",
		}
	case item.KindDeployment:
		return kindWording{
			title: deploymentTitle, content: deploymentContent, mark: deploymentMark,
			one: "deployment", many: "deployments",
		}
	case item.KindStatus:
		return kindWording{
			title: statusTitle, content: workflowContent, mark: workflowMark,
			one: "failed check or deployment", many: "failed checks and deployments",
		}
	case item.KindAlerts:
		return kindWording{
			title: alertsTitle, content: alertsContent, mark: alertsMark,
			one: "set of alerts", many: "sets of alerts",
		}
	case item.KindAdvisory:
		return kindWording{
			title: advisoryTitle, content: advisoryContent, mark: advisoryMark,
			one: "vulnerability report", many: "vulnerability reports",
		}
	case item.KindDependency:
		return kindWording{
			title: dependencyTitle, content: dependencyContent, mark: dependencyMark,
			one: "dependency update", many: "dependency updates",
		}
	case item.KindNotification:
		return kindWording{
			title: notificationTitle, content: notificationContent,
			one: "notification", many: "notifications",
		}
	case item.KindToken:
		return kindWording{title: tokenTitle, content: tokenContent}
	case item.KindQuestion:
		return kindWording{title: questionTitle, content: questionContent, mark: questionMark}
	case item.KindReport:
		return kindWording{
			title: reportTitle, content: reportContent,
			one: "report", many: "reports",
		}
	case item.KindPractice:
		return kindWording{title: practiceTitle, content: practiceContent}
	case item.KindTrouble:
		return kindWording{title: troubleTitle, content: troubleContent}
	case item.KindStorm:
		return kindWording{title: stormTitle, content: stormContent}
	default:
		return kindWording{}
	}
}

func (v view) content() content { return wordingOf(v.item.Kind).content(v) }
