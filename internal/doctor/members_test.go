package doctor_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// watchOrg has pager watch a public repository of the organisation acme, which has one team.
func (r *rig) watchOrg() *fakehub.Repo {
	repo := r.github.AddRepo("acme/store", fakehub.Settings{Org: true})
	repo.SetRole("owner", fakehub.Owner)
	r.github.AddTeamMember("acme/backend", "owner")
	r.set("GITHUB_REPOS=acme/store")
	return repo
}

// orgApp makes the credential an App that is installed on acme.
func (r *rig) orgApp(events []string) *fakehub.Installation {
	r.app(fakehub.HookConfig{URL: hookURL, Secret: hookSecret, Events: events})
	return r.github.Apps()[0].Install("acme")
}

func TestWhatPagerCannotLearnAboutPeopleIsNamedWithItsFix(t *testing.T) {
	const twoPeople = "PEOPLE=1:owner,2:second"
	for _, tc := range []struct {
		name, text, fix string // no text means that nothing is missing
		arrange         func(*rig, *fakehub.Repo)
	}{
		{"a sole user's classic token", "", "", func(r *rig, _ *fakehub.Repo) { r.token(fakehub.Token{Scopes: []string{"repo"}}) }},
		{"a team's classic token", "teams of owner, second in acme", "read:org", func(r *rig, _ *fakehub.Repo) {
			r.set("TELEGRAM_USERS=", twoPeople)
			r.token(fakehub.Token{Scopes: []string{"repo"}})
		}},
		{"a team's classic token with read:org", "", "", func(r *rig, _ *fakehub.Repo) {
			r.set("TELEGRAM_USERS=", twoPeople)
			r.token(fakehub.Token{Scopes: []string{"repo", "read:org"}})
		}},
		{"a user's fine-grained token", "teams of the token's user in acme", "resource owner is acme", func(*rig, *fakehub.Repo) {}},
		{"an organisation's fine-grained token", "", "", func(r *rig, _ *fakehub.Repo) { r.token(fakehub.Token{Org: "acme"}) }},
		{"an App", "teams of owner in acme", "give the App the organisation permission Members", func(r *rig, _ *fakehub.Repo) {
			r.orgApp(nil)
		}},
		{"an App with Members", "", "", func(r *rig, _ *fakehub.Repo) { r.orgApp(nil).GrantMembers() }},
		{"an App without the event", "lacks events: membership", "Permissions & events", func(r *rig, _ *fakehub.Repo) {
			r.orgApp(eventsBut(true, "membership")).GrantMembers()
		}},
		{"a reader's token", "private members page as outsiders", "write access", func(r *rig, repo *fakehub.Repo) {
			r.token(fakehub.Token{Org: "acme"})
			repo.SetRole("owner", fakehub.Contributor)
			repo.Configure(func(s *fakehub.Settings) { s.Private = true })
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				tc.arrange(r, r.watchOrg())
				got := r.faults()
				if tc.text == "" {
					if len(got) > 0 {
						r.Errorf("got %+v, want nothing", got)
					}
					return
				}
				isWanted := func(f doctor.Finding) bool {
					return f.Level == doctor.Note && strings.Contains(f.Text, tc.text) && strings.Contains(f.Fix, tc.fix)
				}
				if !slices.ContainsFunc(got, isWanted) {
					r.Errorf("got %+v, want the note %q with the fix %q", got, tc.text, tc.fix)
				}
			})
		})
	}
}

func TestEveryEventThatAHookLacksIsNamed(t *testing.T) {
	for _, event := range github.Events(false) {
		inRig(t, func(r *rig) {
			r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret, Events: eventsBut(false, event)})
			got := r.faults()
			if len(got) != 1 || !strings.Contains(got[0].Text, "lacks events: "+event) || !strings.Contains(got[0].Fix, "pager setup") {
				r.Errorf("without %s: got %+v", event, got)
			}
		})
	}
}

// wantNote fails unless there is a note with the text.
func (r *rig) wantNote(text string) {
	r.Helper()
	got := r.faults()
	if !slices.ContainsFunc(got, func(f doctor.Finding) bool { return f.Level == doctor.Note && strings.Contains(f.Text, text) }) {
		r.Errorf("got %+v, want the note %q", got, text)
	}
}

func TestARepositoryThatOnlySendsWebhooksIsCheckedToo(t *testing.T) {
	inRig(t, func(r *rig) {
		repo := r.watchOrg()
		r.set("GITHUB_REPOS=")
		r.stored = []records.Repo{
			{Repo: item.Repo{ID: repo.ID(), Name: "acme/store"}, Delivered: time.Now()},
			{Repo: item.Repo{ID: 999, Name: "hidden/plans"}, Delivered: time.Now()},
		}
		r.wantNote("teams of the token's user in acme")
		r.wantNote("cannot see hidden/plans, which sends webhooks")
	})
}

func TestARefusedQueryForReviewThreadsIsNamed(t *testing.T) {
	inRig(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A fix"})
		if got := r.faults(); len(got) > 0 {
			r.Errorf("got %+v, want nothing", got)
		}
		r.github.Inject(fakehub.Fault{Path: "/graphql", Reply: fakehub.Status(http.StatusForbidden, `{"message":"Not allowed"}`)})
		r.wantNote("query for the review threads in owner/shop")
	})
}
