package main

import (
	"net/http"
	"sync"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
)

// settings holds what can change while pager runs: the rules, the people and
// their tokens, and who owns the shared token.
type settings struct {
	transport http.RoundTripper
	shared    *github.Client

	mu      sync.Mutex
	cfg     config.Config
	owner   string                   // the shared token's login, once GitHub has said
	own     map[int64]*github.Client // by Telegram id
	current item.Policy
}

func newSettings(cfg *config.Config, transport http.RoundTripper) (*settings, error) {
	shared, err := github.New(cfg.GitHub.APIURL, cfg.GitHub.Token.Reveal(), transport)
	if err != nil {
		return nil, err
	}
	s := &settings{transport: transport, shared: shared, cfg: *cfg}
	return s, s.reload(cfg)
}

// reload takes the rules and the people from cfg. The rest needs a restart.
func (s *settings) reload(cfg *config.Config) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := map[int64]*github.Client{}
	if users := cfg.Telegram.Users; len(users) == 1 {
		own[users[0]] = s.shared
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
	s.own, s.current = own, policyOf(&s.cfg, s.owner)
	return nil
}

func (s *settings) setOwner(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.owner, s.current = login, policyOf(&s.cfg, login)
}

// policyOf takes a sole user who has given no login to be the shared token's owner.
func policyOf(cfg *config.Config, owner string) item.Policy {
	team := cfg.Team()
	if len(team) == 1 && team[0].GitHub == "" {
		team[0].GitHub = owner
	}
	return item.Policy{
		Options: item.Options{Later: cfg.Later, ReadOnly: cfg.ReadOnly},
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
	return s.shared, false
}

// tokens returns each credential by the name of its setting.
func (s *settings) tokens() map[string]*github.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	tokens := map[string]*github.Client{"github.token": s.shared}
	for _, person := range s.cfg.People {
		if person.Token != "" {
			tokens["people."+person.GitHub+".token"] = s.own[person.Telegram]
		}
	}
	return tokens
}
