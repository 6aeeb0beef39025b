package item

import (
	"slices"
	"strings"
)

// An Actor is an account on GitHub. An outsider is one that is neither a bot nor a maintainer.
type Actor struct {
	Login      string `json:"login"`
	Bot        bool   `json:"bot,omitempty"`
	Maintainer bool   `json:"maintainer,omitempty"` // one of the team, or anyone with write access
	Updater    bool   `json:"updater,omitempty"`    // one of [Policy.UpdateBots], or Renovate as a pull request's author
}

func (a Actor) isHumanMaintainer() bool { return a.Maintainer && !a.Bot }

// Identify completes what a message from GitHub says of an actor with what the settings say.
// One of the team is a maintainer, and is not taken for a bot because of their login.
func (p Policy) Identify(a Actor) Actor {
	if _, inTeam := p.Team.Find(a.Login); inTeam {
		a.Maintainer = true
		return a
	}
	isInSettings := len(p.UpdateBots) > 0 && Matches(p.UpdateBots, a.Login)
	a.Updater = a.Updater || isInSettings
	a.Bot = a.isBot(p.Bots)
	return a
}

// WithActors returns a thread's signal with what change makes of the thread's author,
// and of whoever acted.
func (s Signal) WithActors(change func(Actor) Actor) Signal {
	thread := *s.Thread
	if thread.Header.Author.Login != "" {
		thread.Header.Author = change(thread.Header.Author)
	}
	s.Thread = &thread
	if s.Event != nil {
		event := *s.Event
		event.By = change(event.By)
		s.Event = &event
	}
	return s
}

// maxLogin is far more bytes than any real login has.
const maxLogin = 100

// Outsiders returns the lower-case logins of the outsiders among the actors of a thread's signal.
func (s Signal) Outsiders() (logins []string) {
	s.WithActors(func(a Actor) Actor {
		isLogin := a.Login != "" && len(a.Login) <= maxLogin
		if isLogin && !a.Maintainer && !a.Bot {
			logins = append(logins, strings.ToLower(a.Login))
		}
		return a
	})
	return slices.Compact(logins)
}

// WithMaintainer returns a thread's signal with a login as a maintainer.
func (s Signal) WithMaintainer(login string) Signal {
	return s.WithActors(func(a Actor) Actor { return a.withMaintainer(login) })
}

// WithMaintainer returns a thread's item with a login as a maintainer, in all that is stored.
func (it Item) WithMaintainer(login string) Item {
	thread := *it.Thread
	thread.Header.Author = thread.Header.Author.withMaintainer(login)
	thread.Timeline = slices.Clone(thread.Timeline)
	for i, e := range thread.Timeline {
		thread.Timeline[i].By = e.By.withMaintainer(login)
	}
	it.Thread = &thread
	return it
}

// withMaintainer returns the actor, given that a login has turned out to have write access.
// GitHub's messages do not tell that of an organisation's private members.
func (a Actor) withMaintainer(login string) Actor {
	if !a.Maintainer && strings.EqualFold(a.Login, login) {
		a.Maintainer = true
		a.Bot = a.isBot(nil)
	}
	return a
}

// plainBots are well-known services whose accounts GitHub takes for people's.
var plainBots = []string{"codecov-commenter", "CLAassistant", "coveralls"}

// isBot is the one rule for who is a bot. a.Bot says whether the account is an App's, and
// patterns are the logins that the settings name.
//
// Anyone may choose a login such as "mr-robot", so that ending counts only for a maintainer.
func (a Actor) isBot(patterns []string) bool {
	isInSettings := len(patterns) > 0 && Matches(patterns, a.Login)
	isMachineUser := a.Maintainer && Matches([]string{"*-bot", "*-robot"}, a.Login)
	return a.Bot || a.Updater || isInSettings || containsFold(plainBots, a.Login) || isMachineUser
}
