package github

import "fmt"

// An identifier is a field of a payload that says what it is about.
type identifier struct {
	field   string
	present bool
}

// identifiers returns the fields that an event must have. A field of the wrong type was
// skipped in decoding, and so counts as missing.
func (p *payload) identifiers(event string) []identifier {
	var (
		repo       = identifier{field: "repository.id", present: p.Repository.ID > 0}
		issue      = identifier{field: "issue.number", present: p.Issue != nil && p.Issue.Number > 0}
		pull       = identifier{field: "pull_request.number", present: p.Pull != nil && p.Pull.Number > 0}
		discussion = identifier{field: "discussion.number", present: p.Discussion != nil && p.Discussion.Number > 0}
		comment    = identifier{field: "comment.id", present: p.Comment.ID > 0}
		run        = identifier{field: "workflow_run.id", present: p.Run.ID > 0}
	)
	switch event {
	case "issues":
		return []identifier{repo, issue}
	case "issue_comment":
		return []identifier{repo, issue, comment}
	case "pull_request", "pull_request_review_thread":
		return []identifier{repo, pull}
	case "pull_request_review":
		return []identifier{repo, pull, {field: "review.id", present: p.Review.ID > 0}}
	case "pull_request_review_comment":
		return []identifier{repo, pull, comment}
	case "discussion":
		return []identifier{repo, discussion}
	case "discussion_comment":
		return []identifier{repo, discussion, comment}
	case "workflow_run":
		return []identifier{repo, run, {field: "workflow_run.workflow_id", present: p.Run.Workflow > 0}}
	case "deployment_review":
		return []identifier{repo, run}
	case "dependabot_alert", "code_scanning_alert", "secret_scanning_alert":
		return []identifier{repo, {field: "alert.number", present: p.Alert.Number > 0}}
	case "repository_advisory":
		return []identifier{repo, {field: "repository_advisory.ghsa_id", present: p.Advisory.GHSA != ""}}
	case "membership":
		return []identifier{{field: "organization.login", present: p.Organization.Login != ""}}
	case "check_suite", "check_run", "status", "deployment_status", "repository":
		return []identifier{repo}
	default:
		return nil
	}
}

// validate returns an error that names the first identifier that is missing.
func (p *payload) validate(event string) error {
	for _, id := range p.identifiers(event) {
		if !id.present {
			return fmt.Errorf("the payload's %s is missing or of the wrong type", id.field)
		}
	}
	return nil
}
