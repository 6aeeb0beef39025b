package setup_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/setup"
	"github.com/pager/pager/telegram"
)

func (r *rig) wantPrivate(name string) {
	r.Helper()
	info, err := os.Stat(name)
	r.must(err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		r.Errorf("%s has mode %v", name, info.Mode())
	}
}

func TestThePlainPathIsThreeAnswersAndACode(t *testing.T) {
	for _, chat := range []fakegram.Chat{
		fakegram.Forum(forum), fakegram.Private(owner.ID), {ID: -4001, Kind: fakegram.KindGroup, Role: fakegram.Member},
	} {
		inRig(t, func(r *rig) {
			r.telegram.AddChat(chat)
			r.start()
			r.telegram.Say(owner, chat.ID, 0, r.code())
			cfg := r.finish()
			r.equal(cfg.Telegram.Chat, fmt.Sprint(chat.ID))
			r.equal(cfg.Telegram.Users, "[1001]")
			r.equal(cfg.People[0].GitHub, "owner")
			r.equal(cfg.GitHub.APIURL, "http://github.test")
			cards := r.telegram.Shown(chat.ID)
			if len(cards) != 1 || !strings.Contains(cards[0].Text, "own issues and comments will not page") {
				r.Errorf("the chat shows %+v", cards)
			}
			r.wantPrivate(r.path)
			files, _ := os.ReadDir(filepath.Dir(r.path))
			r.equal([]int{len(files), r.telegram.Pending()}, "[1 0]")
		})
	}
}

func TestAWrongAnswerIsAskedAgainWithTheReason(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start()
		for answer, reason := range map[string]string{
			"": "nothing was pasted", "1:wrong": "not known to Telegram", "two words": "not a bot's token",
		} {
			r.answer("Bot token", answer)
			r.expect(reason)
		}
		code := r.code()
		r.telegram.Say(teammate, forum, 0, "/start@pager_bot WRONG")
		r.expect("another code")
		r.telegram.Say(fakegram.User{ID: 1087968824, Bot: true}, forum, 0, code)
		r.expect("sent anonymously")
		r.telegram.AddChat(fakegram.Chat{ID: -4001, Kind: fakegram.KindGroup, Role: fakegram.Muted})
		r.telegram.Say(owner, -4001, 0, code)
		r.expect("may not send messages")
		r.telegram.Say(owner, forum, 0, code)
		for answer, reason := range map[string]string{"wrong": "not known to GitHub", fakegram.Token: "the bot's token again"} {
			r.answer("GitHub token", answer)
			r.expect(reason)
		}
		r.answer("GitHub token", githubToken)
		for answer, reason := range map[string]string{
			"owner/gone": "cannot see owner/gone", "other/*": `cannot see other/\*`, githubToken: "not a repository",
		} {
			r.answer("Repositories", answer)
			r.expect(reason)
		}
		r.answer("Repositories", "https://github.com/owner/shop/issues, owner/*")
		cfg := r.settings()
		r.equal([]any{cfg.Telegram.Chat, cfg.Telegram.Users, cfg.GitHub.Repos}, "[-1001000000001 [1001] [owner/shop owner/*]]")
	})
}

func TestAnInterruptedSetupAsksNothingTwice(t *testing.T) {
	inRig(t, func(r *rig) {
		again := func() {
			r.interrupt()
			if err := <-r.ended; !errors.Is(err, setup.ErrInterrupted) {
				r.Fatalf("setup ended with %v", err)
			}
			r.wantPrivate(r.path + ".draft")
			if _, err := os.Stat(r.path); err == nil {
				r.Error("half a setup wrote the settings")
			}
			r.environ = nil // the draft remembers the servers
			r.start()
		}
		r.start()
		code := r.code()
		again()
		r.telegram.Say(owner, forum, 0, code)
		r.expect("GitHub token.*: $")
		again()
		r.answer("GitHub token", githubToken)
		r.expect("Repositories.*: $")
		again()
		r.answer("Repositories", "")
		r.equal(r.settings().Telegram.Users, "[1001]")
	})
}

func TestADraftsTokenGoesToNoOtherServer(t *testing.T) {
	inRig(t, func(r *rig) {
		r.throughTelegram()
		r.answer("GitHub token", githubToken)
		r.expect("Repositories")
		r.interrupt()
		r.equal(<-r.ended, setup.ErrInterrupted.Error())

		other := fakehub.New(r.network.Client())
		r.network.Handle("other.test", other)
		r.environ = append(r.environ, "PAGER_GITHUB_API_URL=http://other.test")
		r.start()
		r.expect(`GitHub token \(not shown\): $`)
		r.equal(len(other.Calls("", "")), "0")
		r.interrupt()
		r.equal(<-r.ended, setup.ErrInterrupted.Error())
	})
}

func TestAGroupIsFollowedWhenItBecomesASupergroup(t *testing.T) {
	inRig(t, func(r *rig) {
		r.telegram.AddChat(fakegram.Group(-4001))
		r.start()
		code := r.code()
		r.telegram.Say(owner, -4001, 0, code)
		r.expect("turn on Topics")
		r.telegram.Migrate(owner, -4001, -1009)
		r.equal([]any{r.finish().Telegram.Chat, len(r.telegram.Shown(-1009))}, "[-1009 1]")
	})
}

func TestTeammatesWhoSendTheCodeAreAskedAbout(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start()
		code := r.code()
		elsewhere := fakegram.User{ID: 1004}
		r.telegram.AddChat(fakegram.Private(elsewhere.ID))
		r.telegram.Say(owner, forum, 0, code)
		r.answer("GitHub token", githubToken)
		for _, who := range []fakegram.User{teammate, teammate, {ID: 1003, Name: "Guest"}} {
			r.telegram.Say(who, forum, 0, code)
		}
		r.telegram.Say(elsewhere, elsewhere.ID, 0, code)
		r.answer("Repositories", "")
		r.answer(`"Owner" \[owner\]`, "")
		r.answer("Teammate", "Owner")
		r.expect("already someone else's")
		r.answer("Teammate", "@mate")
		r.answer("Guest", "")
		cfg := r.settings()
		r.equal([]any{cfg.Telegram.Users, cfg.People[0].GitHub, cfg.People[1].GitHub}, "[[1001 1002] owner mate]")
	})
}

func TestExistingSettingsChangeOnlyWhenAskedAndKeepTheRest(t *testing.T) {
	const old = `# mine
read_only = true
[telegram]
token = "` + fakegram.Token + `"
chat = -1001000000001
users = [7]
[GitHub]
token_file = "token"
[[rules]]
kind = "issue"
action = "silent"
`
	inRig(t, func(r *rig) {
		r.must(config.WriteFile(r.path, []byte(old)))
		r.must(config.WriteFile(filepath.Join(filepath.Dir(r.path), "token"), []byte("revoked")))
		r.start()
		r.answer("exists", "")
		text, _ := os.ReadFile(r.path)
		if !errors.Is(<-r.ended, setup.ErrDeclined) || string(text) != old {
			r.Errorf("after a no, the file holds %q", text)
		}

		r.telegram.Say(owner, forum, 0, "for pager, once it runs")
		r.start()
		r.answer("exists", "y")
		r.answer("Bot token.*Enter keeps", "")
		r.answer("Keep the chat", "")
		cfg := r.finish()
		copied, _ := os.ReadFile(r.path + ".old")
		r.equal(cfg.ReadOnly, "true")
		r.equal(len(cfg.Rules), "1")
		r.equal(cfg.Telegram.Users, "[7]")
		r.equal(cfg.GitHub.Token.Reveal(), githubToken)
		r.equal(string(copied), old)
		r.equal(r.telegram.Pending(), "1") // the message is still there for pager
	})
}

func TestAnotherProgramsBotIsLeftAlone(t *testing.T) {
	inRig(t, func(r *rig) {
		other := telegram.New(telegram.Config{
			Token: fakegram.Token, APIURL: "http://telegram.test", HTTP: &http.Client{Transport: &r.network},
		})
		r.must(other.SetWebhook(context.Background(), "https://other.test/hook", "secret"))
		r.start()
		r.answer("Bot token", fakegram.Token)
		r.expect("another program's webhook")
		r.equal(r.telegram.Webhook(), "https://other.test/hook")
	})
}

func TestWebhooksAreMadeOrRepairedWithOneSecret(t *testing.T) {
	inRig(t, func(r *rig) {
		const address = "https://pager.test/github"
		hooked := r.github.AddRepo("owner/hooked", fakehub.Settings{})
		theirs := r.github.AddRepo("other/theirs", fakehub.Settings{})
		hooked.AddHook(fakehub.HookConfig{URL: address, Secret: "old", Events: []string{"push"}})
		r.environ = append(r.environ, "PAGER_PUBLIC_URL=pager.test")
		r.throughTelegram()
		r.answer("Your choice", "")
		r.answer("GitHub token", githubToken)
		r.answer("Repositories", "owner/* other/theirs")
		r.expect("other/theirs will be polled")
		cfg := r.settings()
		r.equal([]any{cfg.PublicURL, len(theirs.Hooks())}, "[https://pager.test 0]")
		for _, repo := range []*fakehub.Repo{r.repo, hooked} {
			hook := repo.Hooks()[0].Config()
			r.equal(len(repo.Hooks()), "1")
			r.equal(hook.URL, address)
			r.equal(hook.Secret, cfg.GitHub.WebhookSecret.Reveal())
			if len(hook.Secret) < 20 || !slices.Equal(hook.Events, github.Events(false)) {
				r.Errorf("%s has the hook %+v", repo.FullName(), hook)
			}
		}
	})
}

func TestAHookOnEnterpriseServerHasOnlyTheEventsThatItKnows(t *testing.T) {
	inRig(t, func(r *rig) {
		r.network.Handle("github.test", r.github.Enterprise())
		r.environ = append(r.environ, "PAGER_PUBLIC_URL=pager.test", "PAGER_GITHUB_API_URL=http://github.test/api/v3")
		r.throughTelegram()
		r.answer("Your choice", "")
		r.finish()
		r.expect("owner/shop has its webhook")
		events := r.repo.Hooks()[0].Config().Events
		r.equal([]bool{slices.Contains(events, "status"), slices.Contains(events, "repository_advisory")}, "[true false]")
	})
}

func TestAPersonsTokenStaysInItsOwnFile(t *testing.T) {
	inRig(t, func(r *rig) {
		r.must(config.WriteFile(r.path, []byte("[[people]]\ntelegram = 1001\ngithub = 'owner'\ntoken_file = 'own'\n")))
		r.must(config.WriteFile(filepath.Join(filepath.Dir(r.path), "own"), []byte("their-own-token")))
		r.start()
		r.answer("exists", "y")
		r.telegram.Say(owner, forum, 0, r.code())
		cfg := r.finish()
		text, _ := os.ReadFile(r.path)
		r.equal([]any{cfg.People[0].Token.Reveal(), strings.Contains(string(text), "their-own-token")}, "[their-own-token false]")
	})
}

func TestTheLinksFillInTheBotsRightsAndTheTokensPermissions(t *testing.T) {
	inRig(t, func(r *rig) {
		r.throughTelegram()
		link, err := url.Parse(r.expect(`http://github.test/settings/personal-access-tokens/new\S+`))
		r.must(err)
		form := link.Query()
		r.equal(form.Get("name"), "pager")
		r.equal([]string{form.Get("pull_requests"), form.Get("deployments"), form.Get("statuses")}, "[write write read]")
		r.equal([]bool{form.Has("checks"), form.Has("repository_hooks")}, "[false false]")
		r.finish()
		r.equal(strings.Contains(r.shown(), "&admin=manage_topics+delete_messages\n"), "true")
	})
}

func TestATeammatesCodeIsAcknowledgedAtOnceAndKept(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start()
		code := r.code()
		r.telegram.Say(owner, forum, 0, code)
		r.expect("GitHub token.*: $")
		r.telegram.Say(teammate, forum, 0, code)
		r.expect(`"Teammate" has sent the code.\nGitHub token.*: $`)
		if shown := r.telegram.Shown(forum); len(shown) != 1 || !strings.Contains(shown[0].Text, "Your code has arrived, Teammate") {
			r.Errorf("the chat shows %+v", shown)
		}

		r.interrupt()
		r.equal(<-r.ended, setup.ErrInterrupted.Error())
		r.start()
		r.answer("GitHub token", githubToken)
		r.answer("Repositories", "")
		r.answer("Owner", "")
		r.answer("Teammate", "mate")
		r.equal(r.settings().Telegram.Users, "[1001 1002]")
	})
}

func TestTheTimeZoneAndQuietHoursAreOfferedAndKept(t *testing.T) {
	inRig(t, func(r *rig) {
		r.throughTelegram()
		r.answer("GitHub token", githubToken)
		r.answer("Repositories", "")
		r.answer("Time zone", "Mars")
		r.expect("not a time zone")
		r.answer("Time zone", "america/new york")
		r.answer("Quiet hours", "at night")
		r.expect("not two different times")
		r.answer("Quiet hours", "10pm-7am")
		cfg := r.settings()
		r.equal([]any{cfg.Timezone, cfg.QuietHours}, "[America/New_York 22:00-07:00]")

		r.start()
		r.answer("exists", "y")
		r.answer("Bot token", "")
		r.answer("Keep the chat", "")
		r.answer("GitHub token", "")
		r.answer("Repositories", "")
		r.answer("Time zone.*America/New_York", "")
		r.answer(`Quiet hours.*\[22:00-07:00`, "none")
		cfg = r.settings()
		r.equal([]any{cfg.Timezone, cfg.QuietHours == config.QuietHours{}}, "[America/New_York true]")
	})
}
