package item

import (
	"slices"
	"strings"
	"unicode"
)

// Level says how loudly a run pages when no rule says otherwise: urgently, as an ordinary
// card, silently, or not at all. The first case that fits decides.
func (r Run) Level() Level {
	onOtherBranch := !r.Default && r.Tag == "" && r.Stage == ""
	switch {
	case !r.Result.isFailure(): // it may have been rejected, or stopped on purpose
		return LevelDrop
	case r.Dynamic:
		return LevelSilent
	case onOtherBranch, r.Stage == StagePreview:
		return LevelDrop
	case r.Result == Cancelled, r.Stage == StageOther:
		return LevelPage
	case r.Tag != "", r.Stage == StageProduction:
		return LevelUrgent
	case r.isChore(), r.isDispatched():
		return LevelPage
	default: // a run or an outside check on the default branch
		return LevelUrgent
	}
}

// isChore reports whether the clock or a thread started the run. Its failure says
// little about its commit.
func (r Run) isChore() bool {
	return slices.Contains([]string{"schedule", "issues", "issue_comment", "discussion", "discussion_comment"}, r.Event)
}

func (r Run) isDispatched() bool {
	return r.Event == "workflow_dispatch" || r.Event == "repository_dispatch"
}

// MayBeForTag reports whether what GitHub gives as the run's branch may be a tag's name.
// A run does not say which of the two it is.
func (r Run) MayBeForTag() bool {
	return !r.Default && r.Tag == "" && slices.Contains([]string{"push", "release", "create", "workflow_dispatch"}, r.Event)
}

// RunEvents returns the events that can start a run, as GitHub spells them.
func RunEvents() []string {
	return strings.Fields(`branch_protection_rule check_run check_suite create delete deployment deployment_status
		discussion discussion_comment dynamic fork gollum image_version issue_comment issues label merge_group
		milestone page_build public pull_request pull_request_review pull_request_review_comment pull_request_target
		push registry_package release repository_dispatch schedule status watch workflow_dispatch workflow_run`)
}

// A Stage is the sort of environment that a deployment goes to.
type Stage string

// The stages.
const (
	StageProduction Stage = "production"
	StageOther      Stage = "other" // any other environment that lasts, such as staging
	StagePreview    Stage = "preview"
)

// StageOf judges an environment. GitHub has a flag for production and one for a transient
// environment, but most deployments set neither, so the words of its name count too.
func StageOf(environment string, production, transient bool) Stage {
	words := strings.FieldsFunc(strings.ToLower(environment), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch {
	case production:
		return StageProduction
	case transient, has("preview", "review", "pr"):
		return StagePreview
	case has("production", "prod") && !has("pre", "non"):
		return StageProduction
	default:
		return StageOther
	}
}
