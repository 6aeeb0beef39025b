package item

import "time"

// A Kind is a kind of item, as rules and the command line spell it.
type Kind string

// The kinds.
const (
	KindIssue      Kind = "issue"
	KindPull       Kind = "pull"
	KindDiscussion Kind = "discussion"
	KindWorkflow   Kind = "workflow"
	KindDeployment Kind = "deployment"
	KindAlerts     Kind = "alerts"
	KindAdvisory   Kind = "advisory"
	KindDependency Kind = "dependency"
	KindToken      Kind = "token"
	KindQuestion   Kind = "question"
	KindReport     Kind = "report"
	KindTrouble    Kind = "trouble"
	KindStorm      Kind = "storm"
)

// Facts are what is known of an item's subject. Exactly one field is set.
type Facts struct {
	Thread     *Thread     `json:"thread,omitempty"` // issue, pull request or discussion
	Workflow   *Workflow   `json:"workflow,omitempty"`
	Deployment *Deployment `json:"deployment,omitempty"`
	Alerts     *Alerts     `json:"alerts,omitempty"`
	Advisory   *Advisory   `json:"advisory,omitempty"`
	Dependency *Dependency `json:"dependency,omitempty"`
	Token      *Token      `json:"token,omitempty"`
	Question   *Question   `json:"question,omitempty"`
	Report     *Report     `json:"report,omitempty"`
	Trouble    *Trouble    `json:"trouble,omitempty"`
	Storm      *Storm      `json:"storm,omitempty"`
}

func (f Facts) merge(g Facts) Facts {
	return Facts{
		Thread:     mergeSet(f.Thread, g.Thread, Thread.merge),
		Workflow:   mergeSet(f.Workflow, g.Workflow, Workflow.merge),
		Deployment: mergeSet(f.Deployment, g.Deployment, Deployment.merge),
		Alerts:     mergeSet(f.Alerts, g.Alerts, Alerts.merge),
		Advisory:   mergeSet(f.Advisory, g.Advisory, Advisory.merge),
		Dependency: mergeSet(f.Dependency, g.Dependency, Dependency.merge),
		Token:      mergeSet(f.Token, g.Token, Token.merge),
		Question:   mergeSet(f.Question, g.Question, Question.merge),
		Report:     mergeSet(f.Report, g.Report, Report.merge),
		Trouble:    mergeSet(f.Trouble, g.Trouble, Trouble.merge),
		Storm:      mergeSet(f.Storm, g.Storm, Storm.merge),
	}
}

func (f Facts) subject() subject {
	switch {
	case f.Thread != nil:
		return f.Thread
	case f.Workflow != nil:
		return f.Workflow
	case f.Deployment != nil:
		return f.Deployment
	case f.Alerts != nil:
		return f.Alerts
	case f.Advisory != nil:
		return f.Advisory
	case f.Dependency != nil:
		return f.Dependency
	case f.Token != nil:
		return f.Token
	case f.Question != nil:
		return f.Question
	case f.Report != nil:
		return f.Report
	case f.Trouble != nil:
		return f.Trouble
	case f.Storm != nil:
		return f.Storm
	default:
		return nil
	}
}

// A subject is the facts of one kind of item.
type subject interface {
	// key tells the subject from the others of its kind.
	key(repo Repo) string
	summary(repo Repo) Summary
	need(it Item, now time.Time) Need
	// buttons are the subject's own buttons, each pinned to what it would act on.
	buttons(it Item) []Offer
}

// A githubSubject is a subject that is on GitHub, and not pager's own.
type githubSubject interface {
	// traits are what rules can match, besides the repository and the kind.
	traits() Traits
	// lookupKey, contradicts and wantsDetails answer for the [Item] methods of those names.
	lookupKey(repo Repo) string
	contradicts(Facts) bool
	wantsDetails(Kind, Need) bool
	// gone returns the facts that end what the subject has in a repository.
	gone(repo Repo, how Verb, now time.Time) Facts
}

var _ = []githubSubject{Thread{}, Workflow{}, Deployment{}, Alerts{}, Advisory{}, Dependency{}}
