package item

import (
	"fmt"
	"slices"
	"strings"
	"time"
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
	Repo, Author, Label, Branch, Workflow, Environment, Severity []string

	Kind       []Kind
	Bot, Draft *bool

	Level Level
	Chat  int64 // where the cards go; zero is the main chat
	Topic int64 // zero follows the layout
}

// Traits are what rules match on. What does not apply to a kind is left empty.
type Traits struct {
	Author, Branch, Workflow, Environment, Severity string

	Labels     []string
	Bot, Draft bool
}

// A Routing is what the settings say about one item.
type Routing struct {
	Rule  int   `json:"rule,omitempty"` // counted from 1; zero if none matched
	Level Level `json:"level,omitempty"`
	// Explicit is set when the rule pages for something that it names, such as an
	// author or a branch. Only that wakes what is quiet by default, so a rule for
	// a whole repository does not page for every bot and every branch in it.
	Explicit   bool          `json:"explicit,omitempty"`
	Chat       int64         `json:"chat,omitempty"` // zero is the main chat
	Topic      int64         `json:"topic,omitempty"`
	Unwatched  bool          `json:"unwatched,omitempty"`  // it is dropped because its repository is
	Unreadable bool          `json:"unreadable,omitempty"` // it is dropped until its repository can be read again
	Grace      time.Duration `json:"grace,omitempty"`      // how long a red workflow may wait for its rerun
}

func (r Rule) matches(kind Kind, repos []string, t Traits) bool {
	return (r.Kind == nil || slices.Contains(r.Kind, kind)) &&
		(r.Bot == nil || kind != KindAlerts && *r.Bot == t.Bot) &&
		(r.Draft == nil || kind == KindPull && *r.Draft == t.Draft) &&
		Matches(r.Repo, repos...) &&
		Matches(r.Label, t.Labels...) &&
		Matches(r.Author, t.Author) &&
		Matches(r.Branch, t.Branch) &&
		Matches(r.Workflow, t.Workflow) &&
		Matches(r.Environment, t.Environment) &&
		Matches(r.Severity, t.Severity)
}

func (r Rule) isExplicit(kind Kind) bool {
	switch {
	case r.Level == LevelDefault || r.Level == LevelDrop:
		return false
	case kind == KindWorkflow:
		return len(r.Branch) > 0
	default:
		return len(r.Author)+len(r.Label) > 0 || r.Bot != nil && *r.Bot || r.Draft != nil && *r.Draft
	}
}

// Matches reports whether there are no patterns, or one matches one of the values.
func Matches(patterns []string, values ...string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(values, func(v string) bool {
		return v != "" && slices.ContainsFunc(patterns, func(p string) bool { return Glob(p, v) })
	})
}

// Glob matches in any letter case. A star stands for any text, slashes included,
// and nothing else is special: "dependabot[bot]" means what it says.
func Glob(pattern, value string) bool {
	pieces := strings.Split(strings.ToLower(AsSeen(pattern)), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(AsSeen(value)), pieces[0])
	if len(pieces) == 1 {
		return ok && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, piece)
		}
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}
