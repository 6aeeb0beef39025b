package members_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/intake/intaketest"
	"github.com/pager/pager/internal/members"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// The shared token is "owner"'s, who is in acme/web. "second" has no token, and is in acme/ops.
// Both teams are in acme/all.
func TestEachKindOfTokenLearnsWhatGitHubLetsIt(t *testing.T) {
	const (
		everyone = "map[owner:[web all] second:[all ops]]"
		ownOnly  = "map[owner:[web all]]"
		nobody   = "map[]"
	)
	for _, tc := range []struct {
		name  string
		token fakehub.Token
		want  string
	}{
		{"classic with read:org", fakehub.Token{Scopes: []string{"repo", "read:org"}}, everyone},
		{"classic", fakehub.Token{Scopes: []string{"repo"}}, ownOnly},
		{"classic for public repositories", fakehub.Token{Scopes: []string{"public_repo"}}, nobody},
		{"the organisation's", fakehub.Token{Org: "acme"}, everyone},
		{"the organisation's without Members", fakehub.Token{Org: "acme", Lacks: []fakehub.Permission{fakehub.Members}}, ownOnly},
		{"another organisation's", fakehub.Token{Org: "other"}, nobody},
		{"a user's", fakehub.Token{}, nobody},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tc.token.Value = "token"
				tc.token.Login = "owner"
				if got := fmt.Sprint(learn(t, tc.token)["acme"]); got != tc.want {
					t.Errorf("got %s, want %s", got, tc.want)
				}
			})
		})
	}
}

func learn(t *testing.T, token fakehub.Token) members.Roster {
	f := intaketest.New(t)
	f.Hub.AddToken(token)
	repo := f.Hub.AddRepo("acme/shop", fakehub.Settings{Org: true})
	f.Hub.AddTeamMember("acme/web", "owner")
	f.Hub.AddTeamMember("acme/ops", "Second")
	f.Hub.SetParentTeam("acme/web", "acme/all")
	f.Hub.SetParentTeam("acme/ops", "acme/all")
	f.Must(f.Records.Update(func(tx *store.Tx) error {
		_, err := f.Records.MergeRepo(tx, item.Repo{ID: repo.ID(), Name: "Acme/shop"})
		return err
	}))

	var (
		mu     sync.Mutex
		roster members.Roster
	)
	teams, err := members.NewTeams(members.TeamsConfig{
		Records: f.Records,
		GitHub:  f.GitHub,
		Policy: func() item.Policy {
			return item.Policy{Team: item.Team{{Telegram: 1, GitHub: "owner"}, {Telegram: 2, GitHub: "Second"}}}
		},
		Credential: func(telegramID int64) (*github.Client, bool) { return f.GitHub, telegramID == 1 },
		OnChange: func(r members.Roster) {
			mu.Lock()
			defer mu.Unlock()
			roster = r
		},
		Log: f.Logger,
	})
	f.Must(err)
	f.Start(teams.Run)
	teams.Await(t.Context())
	mu.Lock()
	defer mu.Unlock()
	return roster
}
