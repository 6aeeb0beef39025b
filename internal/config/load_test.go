package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/pager/pager/item"
)

const (
	minimalFile = "[telegram]\ntoken = '1:file'\nchat = 7\n[github]\ntoken = 'file'\n"
	appKey      = "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----\n"
)

// minimalEnv returns the least that is enough, overridden by extra.
func minimalEnv(extra ...string) []string {
	return append([]string{"PAGER_TELEGRAM_TOKEN=1:env", "PAGER_TELEGRAM_CHAT=7", "PAGER_GITHUB_TOKEN=env"}, extra...)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// load reads text as pager.toml in the working directory, a new one.
func load(t *testing.T, text string, environ ...string) (*Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "pager.toml", text)
	return Load("pager.toml", environ)
}

func mustLoad(t *testing.T, text string, environ ...string) *Config {
	t.Helper()
	cfg, err := load(t, text, environ...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTheEnvironmentAloneIsEnoughAndGetsTheDefaults(t *testing.T) {
	dir := t.TempDir()
	cfg, err := Load("", minimalEnv("PAGER_DATA="+dir))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, cfg.Schedule.Cron.String(), "*/15 * * * *")
	equal(t, cfg, &Config{
		Digest: item.ClockTime{Hour: 9, Days: "*"},
		OnCall: item.OnCall{Handoff: item.ClockTime{Hour: 9, Days: "1"}, Wait: 10 * time.Minute, Rounds: 3},
		Data:   dir, Listen: "127.0.0.1:8080", Timezone: time.Local, Later: []item.Delay{"1h", "4h", "tomorrow"},
		Telegram: Telegram{
			Token: "1:env", Chat: 7, Users: []int64{7}, APIURL: "https://api.telegram.org", Updates: UpdatesPoll, Layout: LayoutItem,
		},
		GitHub:   GitHub{Token: "env", APIURL: "https://api.github.com", Poll: Poll{Every: time.Minute, Hooked: time.Hour}, Follow: true},
		Schedule: Schedule{Cron: cfg.Schedule.Cron, Calls: 200},
		Control:  Control{Language: "en"},
	})
}

func TestTheEnvironmentOverridesTheFileUnlessEmpty(t *testing.T) {
	cfg := mustLoad(t, "later = ['1h', '2h']\n"+minimalFile+"user_token = 'file'",
		"PAGER_TELEGRAM_TOKEN=1:env", "PAGER_GITHUB_TOKEN= ", "PAGER_LATER=3d", `PAGER_TELEGRAM_CHAT="8"`,
		"GITHUB_USER_TOKEN=alias", "PAGER_TELEGRAM_TYPO=")
	equal(t, []Secret{cfg.Telegram.Token, cfg.GitHub.Token, cfg.GitHub.UserToken}, []Secret{"1:env", "file", "alias"})
	equal(t, cfg.Later, []item.Delay{"3d"})
	equal(t, cfg.Telegram.Chat, 8)
	equal(t, mustLoad(t, minimalFile, "GITHUB_USER_TOKEN=alias", "PAGER_GITHUB_USER_TOKEN=own").GitHub.UserToken, "own")
}

func TestFindsTheFileAndWhatItNames(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "pager.toml")
	write(t, name, minimalFile+"webhook_secret_file = 'secret'")
	write(t, filepath.Join(dir, "secret"), "\ufeffhush\r\n")
	for _, environ := range [][]string{{"PAGER_DATA=" + dir}, {"PAGER_CONFIG=" + name, "PAGER_DATA=elsewhere"}} {
		cfg, err := Load("", append(environ, "PAGER_GITHUB_TOKEN_FILE="+filepath.Join(dir, "secret")))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, cfg.File, name)
		equal(t, []Secret{cfg.GitHub.WebhookSecret, cfg.GitHub.Token}, []Secret{"hush", "hush"})
	}
}

func TestAFileThatWasAskedForMustExist(t *testing.T) {
	name := filepath.Join(t.TempDir(), "absent.toml")
	for path, environ := range map[string][]string{name: minimalEnv(), "": minimalEnv("PAGER_CONFIG=" + name)} {
		if _, err := Load(path, environ); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	}
}

func TestNoSettingsAtAllIsToldApart(t *testing.T) {
	data := "PAGER_DATA=" + t.TempDir()
	_, err := Load("", []string{data})
	if problems, _ := errors.AsType[Problems](err); !errors.Is(err, ErrNoSettings) || len(problems) != 3 {
		t.Errorf("with nothing: %v", err)
	}
	if _, err := Load("", []string{data, "PAGER_TELEGRAM_CHAT=7"}); err == nil || errors.Is(err, ErrNoSettings) {
		t.Errorf("with something: %v", err)
	}
}

func TestLoadLocalRequiresNoKey(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "pager.toml"), "listen = 9000\n[telegram]\ntoken_file = 'absent'\n[admin]\ntoken = 'key'")
	cfg, err := LoadLocal("", []string{"PAGER_DATA=" + dir})
	if err != nil || cfg.Listen != "127.0.0.1:9000" || cfg.Admin.Token != "key" || cfg.Data != dir {
		t.Errorf("got %+v, %v", cfg, err)
	}
}

func TestAFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	want := mustLoad(t, minimalFile)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(minimalFile)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		"\ufeff" + minimalFile,
		utf16,
		strings.ReplaceAll(minimalFile, "\n", "\r\n"),
		"[Telegram]\nTOKEN = ' bot1:file '\nChat = '7'\nAPI-URL = 'https://api.telegram.org/'\n[GitHub]\ntoken = 'file'\nrepos = []",
		"rules = []\ntelegram = {token = '1:file', chat = 7}\ngithub.token = 'file'\ngithub.poll = ''",
	} {
		equal(t, mustLoad(t, text), want)
	}
}

func TestAnAppIsACredential(t *testing.T) {
	onOneLine := strings.ReplaceAll(appKey, "\n", `\n  `)
	cfg := mustLoad(t, "", minimalEnv("PAGER_GITHUB_TOKEN=", "PAGER_GITHUB_APP_ID=5", "PAGER_GITHUB_APP_KEY="+onOneLine)...)
	if cfg.GitHub.AppID != 5 || strings.TrimSpace(cfg.GitHub.AppKey.Reveal()) != strings.TrimSpace(appKey) {
		t.Errorf("app %d with key %q", cfg.GitHub.AppID, cfg.GitHub.AppKey.Reveal())
	}
}

func TestPeopleCountAsUsers(t *testing.T) {
	text := minimalFile + "[[people]]\ntelegram = 2\ngithub = '@octocat'\ntoken = 'own'\nteams = '@acme/web, acme/api'\n" +
		"[[people]]\ntelegram = '3'\ngithub = 'hubot'"
	octocat := item.Person{Telegram: 2, GitHub: "octocat", Teams: []string{"acme/web", "acme/api"}}
	cfg := mustLoad(t, text, "PAGER_TELEGRAM_CHAT=-100", "PAGER_TELEGRAM_USERS=4, 2,")
	equal(t, cfg.Telegram.Users, []int64{2, 3, 4})
	equal(t, cfg.People[0], Person{Person: octocat, Token: "own"})
	equal(t, cfg.Team(), item.Team{octocat, {Telegram: 3, GitHub: "hubot"}, {Telegram: 4}})

	cfg = mustLoad(t, text, "PAGER_TELEGRAM_CHAT=-100", "PAGER_PEOPLE=5:one, 6 : @two")
	equal(t, cfg.Team(), item.Team{{Telegram: 5, GitHub: "one"}, {Telegram: 6, GitHub: "two"}})
}

func TestRulesKeepTheirOrderInEitherSyntax(t *testing.T) {
	first := []string{"kind = 'Issue, PULL'", "label = ['a, b']", "workflow = 'Build, test'", "bot = false", "action = 'Drop'"}
	second := []string{
		"author = '@dependabot[bot]'", "branch = 'refs/heads/v*'", "severity = ['Moderate', 'crit*']", "chat = -5",
		"topic = 9",
	}
	for _, text := range []string{
		strings.Join(slices.Concat([]string{"[[rules]]"}, first, []string{"[[rules]]"}, second), "\n"),
		"rules = [{" + strings.Join(first, ",") + "}, {" + strings.Join(second, ",") + "}]",
	} {
		equal(t, mustLoad(t, text, minimalEnv()...).Rules, []item.Rule{
			{
				Kind: []item.Kind{"issue", "pull"}, Label: []string{"a, b"}, Workflow: []string{"Build, test"}, Bot: new(false),
				Level: item.LevelDrop,
			},
			{Author: []string{"dependabot[bot]"}, Branch: []string{"v*"}, Severity: []string{"medium", "crit*"}, Chat: -5, Topic: 9},
		})
	}
}
