package doctor_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/doctor"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestASoundSetupHasNoFaultsAndIsLeftAsItWas(t *testing.T) {
	for name, arrange := range map[string]func(*rig){
		"polling": func(r *rig) { r.token(fakehub.Token{Lacks: []fakehub.Permission{fakehub.RepoHooks}}) },
		"polling beside another program's hook": func(r *rig) {
			r.set("PUBLIC_URL=https://pager.test")
			r.repo.AddHook(fakehub.HookConfig{URL: "https://other.test/github"})
		},
		"a control repository": func(r *rig) { r.set("CONTROL_REPO=owner/shop", "CONTROL_SECRET=s") },
		"a fine-grained token, which cannot have Checks": func(r *rig) {
			r.token(fakehub.Token{Lacks: []fakehub.Permission{fakehub.Checks}})
		},
		"Enterprise Server, which has no vulnerability reports": func(r *rig) {
			r.apiURL += "/api/v3"
			r.network.Handle("github.test", r.github.Enterprise())
			r.token(fakehub.Token{Lacks: []fakehub.Permission{fakehub.Advisories}})
			r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret, Events: eventsBut(false, "repository_advisory")})
		},
		"an App": func(r *rig) { r.app(fakehub.HookConfig{URL: hookURL, Secret: hookSecret}) },
		"hooked": func(r *rig) { r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret}) },
	} {
		inRig(t, func(r *rig) {
			arrange(r)
			r.telegram.Say(fakegram.User{ID: 1}, chat, 0, "/inbox")
			got := r.faults()
			writes := len(r.telegram.Writes()) + len(r.repo.Dispatches())
			if len(got) > 0 || r.telegram.Pending() != 1 || writes > 0 {
				r.Errorf("%s: %+v, with %d updates left and the writes %v", name, got, r.telegram.Pending(), r.telegram.Writes())
			}
		})
	}
}

func TestEachFaultIsTheOneFindingAndHasItsFix(t *testing.T) {
	const problem, note = doctor.Problem, doctor.Note
	for _, tc := range []struct {
		level     doctor.Level
		text, fix string
		arrange   func(*rig)
	}{
		{problem, "no settings", "pager setup", func(r *rig) { r.environ = r.environ[:1] }},
		{problem, "unknown variable", "PAGER_TELEGRAM_CHAT", func(r *rig) { r.set("TELEGRAM_CHATT=1") }},
		{problem, "Unauthorized", "@BotFather", func(r *rig) { r.telegram.SetToken("7000000001:new") }},
		{problem, "no answer from Telegram", "network", func(r *rig) { r.network.Down("telegram.test") }},
		{problem, "kicked", "add the bot", func(r *rig) { r.telegram.Kick(chat) }},
		{problem, "may not write", "admin", func(r *rig) { r.role(fakegram.Muted) }},
		{problem, "may not make topics", "Manage topics", func(r *rig) { r.role(fakegram.Member) }},
		{note, "topics are off", "turn on Topics", func(r *rig) { r.telegram.SetTopics(chat, false) }},
		{note, "become a supergroup", "-1009", func(r *rig) { r.telegram.Migrate(fakegram.User{ID: 1}, chat, -1009) }},
		{
			problem, "is public", "make the group private",
			func(r *rig) { r.telegram.ChangeChat(chat, func(c *fakegram.Chat) { c.Username = "open" }) },
		},
		{problem, "taking this bot's updates", "stop it", func(r *rig) {
			var rival sync.WaitGroup
			rival.Go(func() { r.bot().Poll(r.Context(), nil) })
			r.Cleanup(rival.Wait)
			synctest.Wait()
		}},
		{problem, "another program has been taking", "stop it", func(r *rig) {
			r.running = new(health.Assess(health.Facts{Telegram: health.TelegramFacts{SecondPollerSince: time.Now()}}, time.Now()))
		}},
		{problem, "a webhook at other.test,", "a bot of its own", func(r *rig) { r.webhook("https://other.test/" + hookSecret) }},
		{note, "still set", "pager serve", func(r *rig) { r.set("PUBLIC_URL=pager.test"); r.webhook("https://pager.test/telegram") }},
		{problem, "has no webhook", "https", func(r *rig) {
			r.set("PUBLIC_URL=pager.test", "TELEGRAM_UPDATES=webhook")
			r.running = &health.Report{}
		}},
		{problem, "github.token is refused", "make a new one", func(r *rig) { r.github.RevokeToken(githubToken) }},
		{
			problem, "expires on 2000-01-04", "make a new one",
			func(r *rig) { r.token(fakehub.Token{Expires: time.Now().Add(84 * time.Hour)}) },
		},
		{problem, "lacks the repo scope", "read_only", func(r *rig) { r.token(fakehub.Token{Scopes: []string{"gist"}}) }},
		{problem, "cannot see owner/gone", "github.repos", func(r *rig) { r.set("GITHUB_REPOS=owner/shop,owner/gone") }},
		{problem, "nothing is watched", "github.repos", func(r *rig) { r.repo.Delete("owner") }},
		{
			problem, "workflow runs in owner/shop", "actions",
			func(r *rig) { r.token(fakehub.Token{Lacks: []fakehub.Permission{fakehub.Actions}}) },
		},
		{
			problem, "failed deployments in owner/shop", "deployments",
			func(r *rig) { r.token(fakehub.Token{Lacks: []fakehub.Permission{fakehub.Deployments}}) },
		},
		{
			problem, "tags in owner/shop", "contents",
			func(r *rig) { r.token(fakehub.Token{Lacks: []fakehub.Permission{fakehub.Contents}}) },
		},
		{note, "webhook deliveries", "repository_hooks", func(r *rig) {
			r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret})
			r.token(fakehub.Token{Lacks: []fakehub.Permission{fakehub.RepoHooks}})
		}},
		{
			problem, "goes to https://pager.test/hook", hookURL,
			func(r *rig) { r.hook(fakehub.HookConfig{URL: "https://pager.test/hook"}) },
		},
		{
			note, "no webhook to pager", "pager setup",
			func(r *rig) { r.hook(fakehub.HookConfig{URL: "https://other.test/" + hookSecret + "/github"}) },
		},
		{problem, "has no secret", "webhook_secret", func(r *rig) { r.hook(fakehub.HookConfig{URL: hookURL}) }},
		{problem, "the wrong secret", "webhook_secret", func(r *rig) { r.hook(fakehub.HookConfig{URL: hookURL, Secret: "wrong"}) }},
		{problem, "lacks events: issue_comment", "select them", func(r *rig) {
			r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret, Events: []string{"issues", "check_suite", "check_run", "status"}})
		}},
		{
			problem, "turned off", "Active",
			func(r *rig) { r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret}).SetActive(false) },
		},
		{problem, "does not reach pager", "public_url", func(r *rig) {
			r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret})
			r.network.Down("pager.test")
		}},
		{problem, "the App is refused", "app_id", func(r *rig) { r.app(fakehub.HookConfig{URL: hookURL}); r.set("GITHUB_APP_ID=1") }},
		{
			problem, "nothing is watched", "install the App",
			func(r *rig) { r.app(fakehub.HookConfig{URL: hookURL, Secret: hookSecret}).Remove() },
		},
		{problem, "another address", hookURL, func(r *rig) { r.app(fakehub.HookConfig{URL: "https://old.test/github"}) }},
		{problem, "for its secret", "webhook_secret", func(r *rig) { r.app(fakehub.HookConfig{URL: hookURL, Secret: "wrong"}) }},
		{problem, "no news", "github.poll", func(r *rig) { r.set("GITHUB_POLL=off") }},
		{problem, "the App has no webhook", hookURL, func(r *rig) {
			r.app(fakehub.HookConfig{})
			r.set("GITHUB_POLL=off")
		}},
		{problem, "cannot see owner/jobs", "control.repo", func(r *rig) { r.set("CONTROL_REPO=owner/jobs", "CONTROL_SECRET=s") }},
		{problem, "owner/jobs is public", "make it private", func(r *rig) {
			r.github.AddRepo("owner/jobs", fakehub.Settings{})
			r.set("CONTROL_REPO=owner/jobs", "CONTROL_SECRET=s")
		}},
		{problem, "may not write to the control repository", "Contents: write", func(r *rig) {
			r.set("CONTROL_REPO=owner/shop", "CONTROL_SECRET=s")
			r.token(fakehub.Token{ReadOnly: []fakehub.Permission{fakehub.Contents}})
		}},
		{problem, "issues in owner/shop", "the repo scope", func(r *rig) {
			r.token(fakehub.Token{Scopes: []string{"public_repo"}, Lacks: []fakehub.Permission{fakehub.Issues}})
		}},
		{note, "owner/shop lacks events: check_run, status", "pager setup", func(r *rig) {
			r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret, Events: eventsBut(false, "check_run", "status")})
		}},
		{problem, "owner/shop lacks events: status", "pager setup", func(r *rig) {
			r.hook(fakehub.HookConfig{URL: hookURL, Secret: hookSecret, Events: eventsBut(false, "status")})
			r.set("GITHUB_POLL=off")
		}},
		{note, "App's webhook lacks events: check_run, status", "Permissions & events", func(r *rig) {
			r.app(fakehub.HookConfig{URL: hookURL, Secret: hookSecret, Events: eventsBut(true, "check_run", "status")})
		}},
		{problem, "cannot see acme/store", "only on its owner's account, owner", func(r *rig) {
			r.app(fakehub.HookConfig{URL: hookURL, Secret: hookSecret})
			r.github.AddRepo("acme/store", fakehub.Settings{Org: true, Private: true})
			r.set("GITHUB_REPOS=owner/shop,acme/store")
		}},
		{problem, "no [[people]]", "add [[people]]", func(r *rig) { r.set("TELEGRAM_USERS=1,2") }},
	} {
		t.Run(tc.text, func(t *testing.T) {
			inRig(t, func(r *rig) {
				tc.arrange(r)
				got := r.faults()
				if len(got) != 1 {
					r.Fatalf("got %+v, want one finding", got)
				}
				if got[0].Level != tc.level || !strings.Contains(got[0].Text, tc.text) || !strings.Contains(got[0].Fix, tc.fix) {
					r.Errorf("got %+v, want a %s with the fix %q", got, tc.level, tc.fix)
				}
				for _, secret := range []string{fakegram.Token, githubToken, hookSecret} {
					if strings.Contains(fmt.Sprint(got), secret) {
						r.Errorf("%+v holds a secret", got)
					}
				}
			})
		})
	}
}
