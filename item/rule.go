package item

import (
	"fmt"
	"slices"
	"strings"
)

// A Level is what a rule says to do with the items it matches.
type Level string

// The levels. The zero Level leaves the decision to the defaults.
const (
	LevelDefault Level = ""
	LevelPage    Level = "page"
	LevelUrgent  Level = "urgent"
	LevelSilent  Level = "silent"
	LevelDrop    Level = "drop"
)

// loudness orders the levels that a turn can have.
func (l Level) loudness() int { return slices.Index([]Level{LevelSilent, LevelPage, LevelUrgent}, l) }

// Levels returns the names that [ParseLevel] accepts.
func Levels() []string { return []string{"page", "urgent", "silent", "drop", "default"} }

// ParseLevel reads a level in any letter case.
func ParseLevel(s string) (Level, error) {
	name, err := choose(s, Levels())
	if name == "default" {
		return LevelDefault, nil
	}
	return Level(name), err
}

// RuleKinds returns the names of the kinds that rules can match.
func RuleKinds() []string {
	var names []string
	for _, kind := range Kinds() {
		if !kind.IsOwn() {
			names = append(names, string(kind))
		}
	}
	return names
}

// ParseKind reads one of [RuleKinds] in any letter case.
func ParseKind(s string) (Kind, error) {
	name, err := choose(s, RuleKinds())
	return Kind(name), err
}

// Severities returns the severities of alerts and advisories, the mildest first.
func Severities() []string { return []string{"low", "medium", "high", "critical"} }

func choose(s string, choices []string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(s))
	if !slices.Contains(choices, name) {
		return "", fmt.Errorf("%q is not one of %s", s, strings.Join(choices, ", "))
	}
	return name, nil
}

// A Rule overrides the defaults for the items it matches. Every condition that
// is set must hold; a list holds if any of its patterns matches. See [Glob].
type Rule struct {
	Repo, Author, Label, Branch, Workflow, Environment, Event, Severity []string

	Kind       []Kind
	Bot, Draft *bool
	// Reason limits the rule to the turns with these reasons. Such a rule has only a level,
	// since all of an item's turns share one card.
	Reason []TurnReason `json:",omitempty"`

	Level Level
	Chat  int64 // where the cards go; zero is the main chat
	Topic int64 // zero follows the layout
}

// Traits are what rules match on. What does not apply to a kind is left empty.
type Traits struct {
	Author, Branch, Workflow, Environment, Event, Severity string

	Labels     []string
	Bot, Draft bool
}

func (r Rule) matches(kind Kind, repoNames []string, t Traits) bool {
	if r.Kind != nil && !slices.Contains(r.Kind, kind) {
		return false
	}
	if r.Bot != nil && (kind == KindAlerts || *r.Bot != t.Bot) { // alerts have no author
		return false
	}
	if r.Draft != nil && (kind != KindPull || *r.Draft != t.Draft) {
		return false
	}
	return Matches(r.Repo, repoNames...) &&
		Matches(r.Label, t.Labels...) &&
		Matches(r.Author, t.Author) &&
		Matches(r.Branch, t.Branch) &&
		Matches(r.Workflow, t.Workflow) &&
		Matches(r.Environment, t.Environment) &&
		Matches(r.Event, t.Event) &&
		Matches(r.Severity, t.Severity)
}

// isExplicit returns [Routing.Explicit] for an item of a kind that the rule matches.
func (r Rule) isExplicit(kind Kind) bool {
	if r.Level == LevelDefault || r.Level == LevelDrop {
		return false
	}
	if kind == KindWorkflow {
		return len(r.Branch) > 0
	}
	namesBots := r.Bot != nil && *r.Bot
	namesDrafts := r.Draft != nil && *r.Draft
	return len(r.Author) > 0 || len(r.Label) > 0 || namesBots || namesDrafts
}
