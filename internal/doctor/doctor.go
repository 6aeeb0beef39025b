// Package doctor asks Telegram and GitHub whether pager's settings will work,
// and names the fix for each thing that will not.
//
// It is safe beside a running pager: it confirms none of the bot's updates, and
// changes nothing. It may ping a hook, and sends a message only if asked.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Note    Level = "note"    // pager works, but could work better
	Problem Level = "problem" // something will be missed, or will fail
)

// A Finding is the outcome of one check. It holds no secret, but may quote outside text.
type Finding struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"` // empty only for OK
}

// Findings are in the order of the checks.
type Findings []Finding

// Problems counts the findings that are problems.
func (fs Findings) Problems() int {
	return len(slices.DeleteFunc(slices.Clone(fs), func(f Finding) bool { return f.Level != Problem }))
}

func (fs *Findings) ok(format string, args ...any) {
	*fs = append(*fs, Finding{Level: OK, Text: fmt.Sprintf(format, args...)})
}

func (fs *Findings) add(level Level, text, fix string) { *fs = append(*fs, Finding{level, text, fix}) }

// relay adds one of pager's own sentences, which end in a semicolon and the fix.
func (fs *Findings) relay(level Level, sentence, otherwise string) {
	if i := strings.LastIndex(sentence, "; "); i >= 0 {
		fs.add(level, sentence[:i], sentence[i+2:])
	} else {
		fs.add(level, sentence, otherwise)
	}
}

// Unloadable returns the findings for settings that [config.Load] refused.
func Unloadable(err error) (fs Findings) {
	problems, listed := errors.AsType[config.Problems](err)
	switch {
	case errors.Is(err, config.ErrNoSettings):
		fs.add(Problem, "pager has no settings yet", `run "pager setup"`)
	case !listed:
		fs.add(Problem, err.Error(), `check --config and PAGER_CONFIG, or run "pager setup"`)
	default:
		for _, p := range problems {
			fs.relay(Problem, p.String(), "see docs/settings.md")
		}
	}
	return fs
}

// A Patient is what is examined.
type Patient struct {
	Settings *config.Config
	Telegram *telegram.Client
	GitHub   *github.Client            // the shared credential
	Tokens   map[string]*github.Client // every credential, by the name of its setting
	Running  *health.Report            // of the pager that runs on these settings, if one does
	Database error                     // why the PostgreSQL database cannot be used, if the settings name one
	Send     bool                      // send a sample card to each chat
}

// An exam is one examination under way.
type exam struct {
	Patient
	Findings
	publicChats []string
	repos       []item.Repo
	appSettings github.AppSettings // zero unless the credential is an App
}

// Examine runs every check that the ones before it allow.
func Examine(ctx context.Context, p Patient) Findings {
	e := &exam{Patient: p}
	if file := p.Settings.File; file != "" {
		e.ok("the settings in %s are valid", file)
	} else {
		e.ok("the settings in the environment are valid")
	}
	e.database()
	e.running()
	e.telegram(ctx)
	e.github(ctx)
	e.privacy()
	return e.Findings
}

func (e *exam) database() {
	if e.Database != nil {
		e.add(Problem, fmt.Sprintf("cannot use the database (%v)", e.Database), "check the database setting, and that its server is up")
	} else if e.Settings.Database != "" {
		e.ok("the database answers")
	}
}

func (e *exam) running() {
	if e.Running == nil {
		return
	}
	e.ok("pager is running")
	const from, otherwise = "it reports that ", "see pager's log"
	for _, sentence := range e.Running.Problems {
		e.relay(Problem, from+sentence, otherwise)
	}
	for _, sentence := range e.Running.Notes {
		level := Note
		if strings.HasPrefix(sentence, "another program") { // health gives it two minutes to go away
			level = Problem
		}
		e.relay(level, from+sentence, otherwise)
	}
}

// privacy looks for the two ways in which a private repository stays silent.
func (e *exam) privacy() {
	var private []string
	for _, repo := range e.repos {
		if repo.Private {
			private = append(private, repo.Name)
		}
	}
	if len(private) == 0 {
		return
	}
	for _, chat := range e.publicChats {
		e.add(Problem, fmt.Sprintf("%s is public, so nothing from a private repository is shown in it (%s)", chat, some(private)),
			"make the group private, or send those repositories to a private chat with a rule")
	}
	if s := e.Settings; len(s.People) == 0 && (len(s.Telegram.Users) > 1 || s.GitHub.Token == "") {
		e.add(Problem, fmt.Sprintf("there are no [[people]], and a private repository has no outsiders, so no issue or pull request in one will page (%s)", some(private)),
			"add [[people]] with each person's Telegram id and GitHub login, so that mentions, assignments and review requests page")
	}
}

// some lists the first few names.
func some(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
