package item

import "time"

// A Kind is a kind of item, as rules and the command line spell it.
type Kind string

// The kinds.
const (
	KindIssue        Kind = "issue"
	KindPull         Kind = "pull"
	KindDiscussion   Kind = "discussion"
	KindWorkflow     Kind = "workflow"
	KindDeployment   Kind = "deployment"
	KindStatus       Kind = "status" // a failed deployment, or a failed check from outside Actions
	KindAlerts       Kind = "alerts"
	KindAdvisory     Kind = "advisory"
	KindDependency   Kind = "dependency"
	KindNotification Kind = "notification"
	KindToken        Kind = "token"
	KindQuestion     Kind = "question"
	KindReport       Kind = "report"
	KindPractice     Kind = "practice"
	KindTrouble      Kind = "trouble"
	KindStorm        Kind = "storm"
)

// A kindRow declares what a kind is. The zero row is the safest: such a kind is
// kept out of public chats, and always gets a card of its own.
type kindRow struct {
	kind Kind
	// public is set if a public chat may see it, unless its repository is private.
	public bool
	// foldable is set if a storm summary may stand in for its card.
	foldable bool
	// own is set if it comes from pager or the control repository, and not from GitHub.
	// No rule can match it, so no rule can hide pager's own troubles.
	own bool
	// readFrom is the part of a repository that pager must be able to read to follow it.
	readFrom RepoPart
}

var kinds = []kindRow{
	{kind: KindIssue, public: true, foldable: true, readFrom: PartIssues},
	{kind: KindPull, public: true, foldable: true, readFrom: PartPulls},
	{kind: KindDiscussion, public: true, foldable: true},
	{kind: KindWorkflow, public: true, foldable: true, readFrom: PartRuns},
	{kind: KindDeployment, public: true, foldable: true, readFrom: PartRuns},
	{kind: KindStatus, public: true, foldable: true},
	{kind: KindAlerts, foldable: true},
	{kind: KindAdvisory, foldable: true},
	{kind: KindDependency, public: true, foldable: true, readFrom: PartPulls},
	{kind: KindNotification, public: true, foldable: true},
	{kind: KindToken, public: true, own: true},
	{kind: KindQuestion, public: true, own: true},
	{kind: KindReport, public: true, foldable: true, own: true},
	{kind: KindPractice, public: true, own: true},
	{kind: KindTrouble, public: true, own: true},
	{kind: KindStorm, public: true, own: true},
}

func (k Kind) row() kindRow {
	for _, row := range kinds {
		if row.kind == k {
			return row
		}
	}
	return kindRow{}
}

// Kinds returns every kind.
func Kinds() []Kind {
	var all []Kind
	for _, row := range kinds {
		all = append(all, row.kind)
	}
	return all
}

// IsSecret reports whether items of the kind stay out of public chats, whatever
// their repository.
func (k Kind) IsSecret() bool { return !k.row().public }

// IsFoldable reports whether a storm summary may stand in for a card of the kind.
func (k Kind) IsFoldable() bool { return k.row().foldable }

// IsOwn reports whether the kind comes from pager or the control repository, and
// not from GitHub.
func (k Kind) IsOwn() bool { return k.row().own }

// Facts are what is known of an item's subject. Exactly one field is set.
type Facts struct {
	Thread       *Thread       `json:"thread,omitempty"`   // issue, pull request or discussion
	Workflow     *Workflow     `json:"workflow,omitempty"` // workflow or status
	Deployment   *Deployment   `json:"deployment,omitempty"`
	Alerts       *Alerts       `json:"alerts,omitempty"`
	Advisory     *Advisory     `json:"advisory,omitempty"`
	Dependency   *Dependency   `json:"dependency,omitempty"`
	Notification *Notification `json:"notification,omitempty"`
	Token        *Token        `json:"token,omitempty"`
	Question     *Question     `json:"question,omitempty"`
	Report       *Report       `json:"report,omitempty"`
	Practice     *Practice     `json:"practice,omitempty"`
	Trouble      *Trouble      `json:"trouble,omitempty"`
	Storm        *Storm        `json:"storm,omitempty"`
}

func (f Facts) merge(g Facts) Facts {
	return Facts{
		Thread:       mergeOptional(f.Thread, g.Thread, Thread.merge),
		Workflow:     mergeOptional(f.Workflow, g.Workflow, Workflow.merge),
		Deployment:   mergeOptional(f.Deployment, g.Deployment, Deployment.merge),
		Alerts:       mergeOptional(f.Alerts, g.Alerts, Alerts.merge),
		Advisory:     mergeOptional(f.Advisory, g.Advisory, Advisory.merge),
		Dependency:   mergeOptional(f.Dependency, g.Dependency, Dependency.merge),
		Notification: mergeOptional(f.Notification, g.Notification, Notification.merge),
		Token:        mergeOptional(f.Token, g.Token, Token.merge),
		Question:     mergeOptional(f.Question, g.Question, Question.merge),
		Report:       mergeOptional(f.Report, g.Report, Report.merge),
		Practice:     mergeOptional(f.Practice, g.Practice, Practice.merge),
		Trouble:      mergeOptional(f.Trouble, g.Trouble, Trouble.merge),
		Storm:        mergeOptional(f.Storm, g.Storm, Storm.merge),
	}
}

// kindFacts returns the one field that is set.
func (f Facts) kindFacts() kindFacts {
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
	case f.Notification != nil:
		return f.Notification
	case f.Token != nil:
		return f.Token
	case f.Question != nil:
		return f.Question
	case f.Report != nil:
		return f.Report
	case f.Practice != nil:
		return f.Practice
	case f.Trouble != nil:
		return f.Trouble
	case f.Storm != nil:
		return f.Storm
	default:
		return nil
	}
}

// kindFacts is the facts of one kind of item, such as a [Thread] or a [Workflow].
type kindFacts interface {
	// key tells the subject from the others of its kind. The item's id is made from it,
	// so its spelling must never change.
	key(repo Repo) string
	// url is the subject's page on GitHub, or "".
	url(repo Repo) string
	// need says whether the subject needs a person, and why. The keys of its parts must
	// never change: see [part].
	need(it Item, now time.Time) Need
	// buttons returns the subject's own buttons, each pinned to what it would act on.
	// The pins must never change: see [Offer].
	buttons(it Item) []Offer
}

// githubFacts is the facts of a kind that comes from GitHub.
type githubFacts interface {
	kindFacts
	// traits are what rules can match, besides the repository and the kind.
	traits() Traits
	// lookupKey answers for [Subject.LookupKey].
	lookupKey(repo Repo) string
	// contradicts answers for [Item.Contradicts].
	contradicts(Facts) bool
	// wantsDetails answers for [Item.WantsDetails].
	wantsDetails(Kind, Need) bool
	// gone returns the facts for [Item.GoneSignal].
	gone(repo Repo, how Verb, now time.Time) Facts
}

// The facts of each kind from GitHub are listed here, so that the compiler names a method
// that one lacks. Without all of them, its items would silently match no rule.
var _ = []githubFacts{Thread{}, Workflow{}, Deployment{}, Alerts{}, Advisory{}, Dependency{}, Notification{}}
