package config

import (
	"errors"
	"strings"
	"testing"
)

// wantProblems checks that err has one problem for each prefix, in order.
func wantProblems(t *testing.T, err error, prefixes ...string) {
	t.Helper()
	problems, _ := errors.AsType[Problems](err)
	ok := len(problems) == len(prefixes)
	for i := 0; ok && i < len(problems); i++ {
		ok = strings.HasPrefix(problems[i].String(), prefixes[i])
	}
	if !ok {
		t.Errorf("got:\n%v\nwant:\n%s", err, strings.Join(prefixes, "\n"))
	}
}

func TestAllProblemsComeAtOnceWithTheirPlaces(t *testing.T) {
	_, err := load(t, "later = ['soon', '1h', 'never']\n[telegram]\nchatt = 5\n\n[[rules]]\naction = 'mute'",
		"PAGER_SCHEDULE_CALLS=7")
	wantProblems(t, err,
		`pager.toml:1: later: "soon" is not a delay`,
		`pager.toml:1: later: "never" is not a delay`,
		`pager.toml:3: telegram.chatt: unknown key; did you mean telegram.chat? (the choices are token, chat, users, api_url,`,
		`pager.toml:6: rules.action: "mute" is not one of page, urgent, silent, drop, default`,
		`PAGER_SCHEDULE_CALLS: schedule.calls: "7" is not a whole number of 8 or more`,
		`telegram.token: is missing; set it in the file or as PAGER_TELEGRAM_TOKEN`,
		`telegram.chat: is missing`,
		`github.token: is missing`,
	)
}

func TestAMistakeInTheFileIsOneProblem(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nlisten = 127.0.0.1:80":              "3: not valid TOML",
		"data = 'a'\rlisten = 80\r":              "1: not valid TOML: a line ends in a carriage return alone; save the file with",
		"```toml\r\ndata = 'a'\r\n```":           "1: not valid TOML: this line is a Markdown code fence; delete",
		"data = 'a'\r\nlisten\r\n":               "2: not valid TOML: expected",
		"data = 'a'\ndata = 'b'":                 "2: not valid TOML",
		"data = 'a'\nData = 'b'":                 "2: data: is already set by pager.toml:1",
		"data = ['a']":                           "1: data: takes one value",
		"github.webhook_secret = false":          "1: github.webhook_secret: cannot be true or false",
		"read_only = 'perhaps'":                  `1: read_only: "perhaps" is not true or false`,
		"schedule.calls = 1.5":                   `1: schedule.calls: "1.5" is not a whole number`,
		"schedule.cron = 'TZ=UTC'":               "1: schedule.cron: not a usable cron line",
		"[github]\nlisten = 80":                  "2: github.listen: unknown key; did you mean to put listen above the first section?",
		"chat = 5":                               "1: chat: unknown key; did you mean to put chat under [telegram] or under [[rules]]?",
		"[telegram]\nchat_id = 5":                "2: telegram.chat_id: unknown key; did you mean telegram.chat?",
		"[telgram]\nchat = 5":                    "2: telgram.chat: unknown key; did you mean telegram.chat?",
		"schedule = '@daily'":                    "1: schedule: unknown key; it is a section: write [schedule], and under it cron, calls",
		"[listen]\nport = 80":                    "2: listen.port: unknown key; listen is not a section",
		`"\u001b[2J" = 1`:                        `1: \x1b[2j: unknown key`,
		"[[rule]]\nkind = 'issue'":               "2: rule.kind: unknown key; did you mean rules.kind?",
		"[[rules]]\ntitle = 'x'":                 "2: rules.title: unknown key; the choices are repo, kind, author,",
		"[[rules]]\nkind = 'pr'":                 `2: rules.kind: "pr" is not one of issue, pull,`,
		"[[rules]]\nseverity = 'bad'":            `2: rules.severity: "bad" is not one of low, medium,`,
		"[[rules]]\nreason = 'ci'":               `2: rules.reason: "ci" is not one of outsider, rule,`,
		"[[rules]]\nreason = 'review'\nchat = 5": "3: rules.chat: cannot be in a rule with a reason",
		"[[rules]]\nevent = 'cron'":              `2: rules.event: "cron" is not one of branch_protection_rule,`,
		"[[rules]]\nevents = 'push'":             "2: rules.events: unknown key; did you mean rules.event?",
		"[[rules]]\nrepo = 'shop'":               `2: rules.repo: "shop" can match no repository`,
		"[[rules]]\nrepo = []":                   "2: rules.repo: is empty",
		"[[rules]]\nlabel = ' '":                 "2: rules.label: is empty",
		"[[people]]\ntelegram = 1":               "2: people.github: is missing",
		"people = ['1:a', '2:A']":                "1: people: 2:A repeats an id or a login",
		"people = [{telegram='@a',github='a'}]":  `1: people.telegram: "@a" is not a Telegram user's numeric id`,

		"people = [{telegram=1,github='a'},\n{telegram=1,github='b'}]": "2: people.telegram: this person repeats",
	} {
		_, err := load(t, text, minimalEnv()...)
		wantProblems(t, err, "pager.toml:"+want)
	}
}

func TestAMistakeInTheEnvironmentIsOneProblem(t *testing.T) {
	for pair, want := range map[string]string{
		"PAGER_TELEGRAM_CHAT=-100":       "telegram.users: is missing",
		"PAGER_TELEGRAM_CHAT=@group":     `PAGER_TELEGRAM_CHAT: telegram.chat: "@group" is not a chat's numeric id`,
		"PAGER_TELEGRAM_UPDATES=webhook": "public_url: is missing",
		"PAGER_CONTROL_REPO=acme/jobs":   "control.secret: is missing",
		"PAGER_GITHUB_APP_ID=5":          "PAGER_GITHUB_TOKEN: github.token: cannot be used with an App",
		"PAGER_GITHUB_TOKEN_FILE=absent": "PAGER_GITHUB_TOKEN_FILE: github.token_file: is already set by PAGER_GITHUB_TOKEN",
		"PAGER_ADMIN_TOKEN_FILE=absent":  "PAGER_ADMIN_TOKEN_FILE: admin.token_file: cannot read the file",
		"PAGER_PEOPLE=octocat":           `PAGER_PEOPLE: people: "octocat" is not a Telegram id and a GitHub login`,
		"PAGER_LISTN=80":                 "PAGER_LISTN: unknown variable; did you mean PAGER_LISTEN?",
		"PAGER_TELEGRAM_CHAT_ID=5":       "PAGER_TELEGRAM_CHAT_ID: unknown variable; did you mean PAGER_TELEGRAM_CHAT?",
		"PAGER_SCHEDULE_EVERY=5m":        "PAGER_SCHEDULE_EVERY: unknown variable; the choices are PAGER_SCHEDULE_CRON, PAGER_SCHEDULE_CALLS",
		"PAGER_RULES=drop":               "PAGER_RULES: unknown variable; write [[rules]] in the settings file",

		"PAGER_ADMIN_TOKEN_FILE=pager.toml": "PAGER_ADMIN_TOKEN_FILE: admin.token_file: the file is empty",
	} {
		_, err := load(t, "", minimalEnv(pair)...)
		wantProblems(t, err, want)
	}
}

func TestAHugeFileIsRefusedUnparsed(t *testing.T) {
	if _, err := load(t, strings.Repeat("key = 1\n", 40_000)); err == nil || !strings.Contains(err.Error(), "larger than 256 KB") {
		t.Errorf("got %v", err)
	}
}

func TestHalfAnAppIsNoCredential(t *testing.T) {
	_, err := load(t, "", minimalEnv("PAGER_GITHUB_TOKEN=", "PAGER_GITHUB_APP_KEY=app.pem")...)
	wantProblems(t, err, "PAGER_GITHUB_APP_KEY: github.app_key: is not a private key; give the path", "github.app_id: is missing")
}

func TestOtherProgramsVariablesAreLeftAlone(t *testing.T) {
	mustLoad(t, minimalFile, "PAGER=less", "PAGER_OPTS=-R", "PAGER_URL=x", "PAGER_VERSION=1",
		"PAGER_PORT=tcp://x", "PAGER_SERVICE_HOST=x",
		"PAGER_PORT_8080_TCP_ADDR=x", "PAGER_ADMIN_SERVICE_PORT=80", "PAGER_DATABASE_PORT=tcp://x")
}

func TestNoProblemShowsASecretWhereverItIsPut(t *testing.T) {
	const token = "123456789:AAHUSHhushHUSHhushHUSHhushHUSHhush"
	texts := []string{
		token, "token = " + token, "token = '" + token,
		"database = 'mysql://u:hush@h'", "public_url = 'https://u:hush@h'", "admin.token = 'hush hush'",
	}
	for _, key := range fileKeys() {
		texts = append(texts, key+" = '"+token+"'", key+" = ['"+token+"']", key+" = '"+token+"  x'")
	}
	for _, text := range texts {
		if _, err := load(t, text); err == nil || strings.Contains(strings.ToLower(err.Error()), "hush") {
			t.Errorf("%s gave:\n%v", text, err)
		}
	}
}
