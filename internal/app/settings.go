package app

import (
	"net/http"
	"sync"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/members"
	"github.com/pager/pager/item"
	"github.com/pager/pager/schedule"
)

// settings holds what can change while pager runs: the rules, the people and their
// tokens, and the logins behind the configured credentials. It is safe for concurrent use.
type settings struct {
	transport http.RoundTripper
	// shared is the credential that pager reads with: github.token, or the App.
	shared *github.Client
	// owner is the credential of the person who runs pager: github.user_token, or else
	// github.token. It is nil for an App without github.user_token.
	owner *github.Client

	mu         sync.Mutex
	cfg        config.Config
	ownerLogin string                   // empty until GitHub has said
	appLogin   string                   // likewise
	personal   map[int64]*github.Client // people's own tokens, by Telegram id
	roster     members.Roster
	current    item.Policy
}

func newSettings(cfg *config.Config, transport http.RoundTripper) (*settings, error) {
	shared, err := newSharedClient(cfg, transport)
	if err != nil {
		return nil, err
	}
	s := &settings{transport: transport, shared: shared, cfg: *cfg}
	switch {
	case cfg.GitHub.UserToken != "":
		s.owner, err = github.New(cfg.GitHub.APIURL, cfg.GitHub.UserToken.Reveal(), transport)
		if err != nil {
			return nil, err
		}
	case !shared.IsApp():
		s.owner = shared
	}
	if err := s.reload(cfg); err != nil {
		return nil, err
	}
	return s, nil
}

func newSharedClient(cfg *config.Config, transport http.RoundTripper) (*github.Client, error) {
	if cfg.GitHub.AppID == 0 {
		return github.New(cfg.GitHub.APIURL, cfg.GitHub.Token.Reveal(), transport)
	}
	app := github.App{ID: cfg.GitHub.AppID, Key: cfg.GitHub.AppKey.Reveal(), Minting: schedule.Uncounted}
	return github.NewApp(cfg.GitHub.APIURL, app, transport)
}

// reload takes the rules, the people and the rotation from cfg. The rest needs a restart.
func (s *settings) reload(cfg *config.Config) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	personal := map[int64]*github.Client{}
	if users := cfg.Telegram.Users; len(users) == 1 {
		personal[users[0]] = s.owner // the only user is the owner
	}
	for _, person := range cfg.People {
		if person.Token == "" {
			continue
		}
		client, err := github.New(s.cfg.GitHub.APIURL, person.Token.Reveal(), s.transport)
		if err != nil {
			return err
		}
		personal[person.Telegram] = client
	}
	s.personal = personal
	s.cfg.Rules = cfg.Rules
	s.cfg.People = cfg.People
	s.cfg.OnCall = cfg.OnCall
	s.cfg.Telegram.Users = cfg.Telegram.Users
	s.updatePolicy()
	return nil
}

func (s *settings) setOwnerLogin(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ownerLogin = login
	s.updatePolicy()
}

func (s *settings) setAppLogin(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.appLogin = login
}

func (s *settings) setRoster(roster members.Roster) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.roster = roster
	s.updatePolicy()
}

// sharedLogin returns the login under which the shared credential posts.
func (s *settings) sharedLogin() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owner == s.shared {
		return s.ownerLogin
	}
	return s.appLogin
}

// knowsLogins reports whether GitHub has named the owner and the App, if there are such.
func (s *settings) knowsLogins() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	lacksOwner := s.owner != nil && s.ownerLogin == ""
	lacksApp := s.shared.IsApp() && s.appLogin == ""
	return !lacksOwner && !lacksApp
}

// updatePolicy is called with the lock held.
func (s *settings) updatePolicy() {
	s.current = policyOf(&s.cfg, s.ownerLogin)
	s.current.Team = s.roster.AddTo(s.current.Team)
	s.current.EnterpriseServer = s.shared.IsEnterpriseServer()
}

// policyOf returns the policy that the settings describe. If there is only one user, and
// the settings give no login for them, they get the owner's.
func policyOf(cfg *config.Config, ownerLogin string) item.Policy {
	team := cfg.Team()
	if len(team) == 1 && team[0].GitHub == "" {
		team[0].GitHub = ownerLogin
	}
	options := item.Options{Later: cfg.Later, ReadOnly: cfg.ReadOnly, Control: cfg.Control.Repo != ""}
	options.Assignees = team.Logins()
	if len(team) == 1 {
		options.SoleLogin = team[0].GitHub
	}
	return item.Policy{
		Options:    options,
		Team:       team,
		Rules:      cfg.Rules,
		Repos:      cfg.GitHub.Repos,
		Bots:       cfg.GitHub.Bots,
		UpdateBots: cfg.GitHub.UpdateBots,
		Chat:       cfg.Telegram.Chat,
		Grace:      cfg.Workflows.Grace,
		Zone:       cfg.Timezone,
		OnCall:     cfg.OnCall,
		Digest:     cfg.Digest,
	}
}

func (s *settings) policy() item.Policy {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

func (s *settings) inQuietHoursOf(person int64, t time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cfg.InQuietHoursOf(person, t)
}

func (s *settings) timezoneOf(person int64) *time.Location {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cfg.TimezoneOf(person)
}

// credential returns the client that acts for a person, given by Telegram id, and
// whether its token is that person's own.
func (s *settings) credential(person int64) (client *github.Client, own bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if client := s.personal[person]; client != nil {
		return client, true
	}
	owner, inTeam := s.current.Team.Find(s.ownerLogin)
	isOwner := inTeam && owner.Telegram == person
	if isOwner && s.owner != nil {
		return s.owner, true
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
		tokens["github.user_token"] = s.owner
	}
	for _, person := range s.cfg.People {
		if person.Token != "" {
			tokens[person.TokenSetting()] = s.personal[person.Telegram]
		}
	}
	return tokens
}
