// Package doctor asks Telegram and GitHub whether pager's settings will work,
// and names the fix for each thing that will not.
//
// Start at [Check]. It is safe beside a running pager: it confirms none of the
// bot's updates, and changes nothing. It may ping a hook, and sends a message only
// if asked.
//
// The package promises no stable API.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pager/pager/github"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// FromLoadError returns the findings for settings that [config.Load] refused.
func FromLoadError(err error) (fs Findings) {
	problems, listed := errors.AsType[config.Problems](err)
	switch {
	case errors.Is(err, config.ErrNoSettings):
		fs.add(Problem, "pager has no settings yet", `run "pager setup"`)
	case !listed:
		fs.add(Problem, err.Error(), `check --config and PAGER_CONFIG, or run "pager setup"`)
	default:
		for _, p := range problems {
			fs.addSentence(Problem, p.String(), "see docs/settings.md")
		}
	}
	return fs
}

// An Input is the settings to check, and the clients made from them.
type Input struct {
	Settings *config.Config
	Telegram *telegram.Client
	GitHub   *github.Client            // the shared credential
	Tokens   map[string]*github.Client // every credential, by the name of its setting
	Running  *health.Report            // of the pager that runs on these settings, if one does
	Database error                     // why the PostgreSQL database cannot be used, if the settings name one
	Stored   []records.Repo            // the watched repositories that pager has heard of, by webhooks too
	Send     bool                      // send a sample card to each chat

	// NotInPrivate has those in the rotation who are not known to have started the bot.
	NotInPrivate []string

	// Credential returns the client that acts for a person, and whether its token is their own.
	Credential func(telegramID int64) (client *github.Client, own bool)
}

// A checker holds the state of one call of [Check].
type checker struct {
	in       Input
	findings Findings

	// What earlier checks have learnt, for later ones.
	publicChats []string
	repos       []item.Repo        // those that pager watches
	watchesOrg  bool               // one of them is an organisation's
	appSettings github.AppSettings // zero unless the credential is an App
}

// Check runs the checks. It skips one that depends on a check that has failed.
func Check(ctx context.Context, in Input) Findings {
	c := &checker{in: in}
	if file := in.Settings.File; file != "" {
		c.findings.ok("the settings in %s are valid", file)
	} else {
		c.findings.ok("the settings in the environment are valid")
	}
	c.checkDatabase()
	c.checkRunning()
	c.checkTelegram(ctx)
	c.checkRotation(ctx)
	c.checkGitHub(ctx)
	c.checkPrivacy()
	return c.findings
}

func (c *checker) checkDatabase() {
	if c.in.Database != nil {
		c.findings.add(Problem, fmt.Sprintf("cannot use the database (%v)", c.in.Database),
			"check the database setting, and that its server is up")
	} else if c.in.Settings.Database != "" {
		c.findings.ok("the database answers")
	}
}

// checkRunning passes on what the running pager's health report says.
func (c *checker) checkRunning() {
	if c.in.Running == nil {
		return
	}
	c.findings.ok("pager is running")
	const (
		prefix     = "it reports that "
		defaultFix = "see pager's log"
	)
	for _, sentence := range c.in.Running.Problems {
		c.findings.addSentence(Problem, prefix+sentence, defaultFix)
	}
	for _, sentence := range c.in.Running.Notes {
		level := Note
		// Health calls a second poller a note for its first two minutes. Here it is a problem at once.
		if strings.HasPrefix(sentence, "another program") {
			level = Problem
		}
		c.findings.addSentence(level, prefix+sentence, defaultFix)
	}
}

// checkPrivacy looks for the two reasons why a private repository would never page:
// the chat is public, or pager does not know whose mentions matter.
func (c *checker) checkPrivacy() {
	var private []string
	for _, repo := range c.repos {
		if repo.Private {
			private = append(private, repo.Name)
		}
	}
	if len(private) == 0 {
		return
	}
	for _, chat := range c.publicChats {
		c.findings.add(Problem,
			fmt.Sprintf("%s is public, so nothing from a private repository is shown in it (%s)", chat, listSome(private)),
			"make the group private, or send those repositories to a private chat with a rule")
	}
	// A sole user is taken to be the token's user, and so needs no [[people]].
	soleUserWithToken := len(c.in.Settings.Telegram.Users) <= 1 && c.in.Settings.GitHub.Token != ""
	if len(c.in.Settings.People) == 0 && !soleUserWithToken {
		c.findings.add(Problem,
			"there are no [[people]], and a private repository has no outsiders, "+
				"so no issue or pull request in one will page ("+listSome(private)+")",
			"add [[people]] with each person's Telegram id and GitHub login, "+
				"so that mentions, assignments and review requests page")
	}
}
