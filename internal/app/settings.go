package app

import (
	"net/http"
	"sync"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
	"github.com/pager/pager/schedule"
)

// settings holds what can change while pager runs: the rules, the people and
// their tokens, and whose the configured credentials are.
type settings struct {
	transport http.RoundTripper
	shared    *github.Client // a personal token or an App
	owners    *github.Client // github.user_token, or else a shared personal token; may be nil

	mu      sync.Mutex
	cfg     config.Config
	owner   string                   // the login behind owners, once GitHub has said
	app     string                   // the App's login, likewise
	own     map[int64]*github.Client // by Telegram id
	current item.Policy
}

func newSettings(cfg *config.Config, transport http.RoundTripper) (s *settings, err error) {
	s = &settings{transport: transport, cfg: *cfg}
	gh := cfg.GitHub
	if gh.AppID != 0 {
		s.shared, err = github.NewApp(gh.APIURL, github.App{ID: gh.AppID, Key: gh.AppKey.Reveal(), Minting: schedule.Uncounted}, transport)
	} else {
		s.shared, err = github.New(gh.APIURL, gh.Token.Reveal(), transport)
		s.owners = s.shared
	}
	if err == nil && gh.UserToken != "" {
		s.owners, err = github.New(gh.APIURL, gh.UserToken.Reveal(), transport)
	}
	if err != nil {
		return nil, err
	}
	return s, s.reload(cfg)
}

// reload takes the rules and the people from cfg. The rest needs a restart.
func (s *settings) reload(cfg *config.Config) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := map[int64]*github.Client{}
	if users := cfg.Telegram.Users; len(users) == 1 {
		own[users[0]] = s.owners
	}
	for _, person := range cfg.People {
		if person.Token == "" {
			continue
		}
		if own[person.Telegram], err = github.New(s.cfg.GitHub.APIURL, person.Token.Reveal(), s.transport); err != nil {
			return err
		}
	}
	s.cfg.Rules, s.cfg.People, s.cfg.Telegram.Users = cfg.Rules, cfg.People, cfg.Telegram.Users
	s.own = own
	s.updatePolicy()
	return nil
}

func (s *settings) setOwner(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.owner = login
	s.updatePolicy()
}

// updatePolicy is called with the lock held.
func (s *settings) updatePolicy() {
	s.current = policyOf(&s.cfg, s.owner)
	s.current.EnterpriseServer = s.shared.IsEnterpriseServer()
}

func (s *settings) setAppLogin(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.app = login
}

// sharedLogin returns the login under which the shared credential posts.
func (s *settings) sharedLogin() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owners == s.shared {
		return s.owner
	}
	return s.app
}

// acquainted reports whether it is known whose each configured credential is.
func (s *settings) acquainted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return (s.owners == nil || s.owner != "") && (!s.shared.IsApp() || s.app != "")
}

// policyOf takes a sole user who has given no login to be the owner.
func policyOf(cfg *config.Config, owner string) item.Policy {
	team := cfg.Team()
	if len(team) == 1 && team[0].GitHub == "" {
		team[0].GitHub = owner
	}
	options := item.Options{Later: cfg.Later, ReadOnly: cfg.ReadOnly, Control: cfg.Control.Repo != ""}
	if len(team) == 1 {
		options.SoleLogin = team[0].GitHub
	}
	return item.Policy{
		Options: options,
		Team:    team, Rules: cfg.Rules, Repos: cfg.GitHub.Repos,
		Chat: cfg.Telegram.Chat, Grace: cfg.Workflows.Grace, Zone: cfg.Timezone,
	}
}

func (s *settings) policy() item.Policy {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

func (s *settings) credential(person int64) (client *github.Client, own bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if client := s.own[person]; client != nil {
		return client, true
	}
	if owner, known := s.current.Team.Find(s.owner); known && owner.Telegram == person && s.cfg.GitHub.UserToken != "" {
		return s.owners, true
	}
	return s.shared, false
}

// tokens returns each credential by the name of its setting.
func (s *settings) tokens() map[string]*github.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	tokens := map[string]*github.Client{"github.token": s.shared}
	if s.shared.IsApp() {
		tokens = map[string]*github.Client{"github.app_key": s.shared}
	}
	if s.cfg.GitHub.UserToken != "" {
		tokens["github.user_token"] = s.owners
	}
	for _, person := range s.cfg.People {
		if person.Token != "" {
			tokens["people."+person.GitHub+".token"] = s.own[person.Telegram]
		}
	}
	return tokens
}
