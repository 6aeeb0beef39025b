package config

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"
)

const refused = "refused"

// parses checks what a parser makes of each text, as fmt prints it.
func parses[T any](t *testing.T, parse func(string) (T, error), cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		v, err := parse(text)
		got := fmt.Sprint(v)
		if err != nil {
			got = refused
		}
		if got != want {
			t.Errorf("%q gave %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestRepositoriesAsPeoplePasteThem(t *testing.T) {
	for _, text := range []string{
		"acme/shop.js", "acme/shop.js/", "acme / shop.js", "@acme/shop.js", "github.com/acme/shop.js",
		"https://github.com/acme/shop.js.git", "HTTPS://www.GitHub.com/acme/shop.js/pull/3/files",
		"https://github.com/acme/shop.js?tab=readme#top", "git@github.com:acme/shop.js.git",
		"ssh://git@git.example.com:22/acme/shop.js.git", "https://api.github.com/repos/acme/shop.js",
	} {
		for _, parse := range []func(string) (string, error){parseRepo, ParseRepoOrOwner, parseRepoPattern} {
			parses(t, parse, map[string]string{text: "acme/shop.js"})
		}
	}
	parses(t, ParseRepoOrOwner, map[string]string{
		"acme/*": "acme/*", "https://github.com/acme/": "acme/*", "https://github.com/orgs/acme/repositories": "acme/*",
		"acme/.github": "acme/.github", "acme": refused, "acme/web-*": refused, "a/b/c": refused, "acme/..": refused,
		"a/b c/d": refused, "https://github.com/": refused,
	})
	parses(t, parseRepo, map[string]string{"acme/*": refused})
	parses(t, parseRepoPattern, map[string]string{"*": "*", "*/docs": "*/docs", "acme/web-*": "acme/web-*", "docs": refused})
}

func TestNamesAsPeopleTypeThem(t *testing.T) {
	parses(t, ParseLogin, map[string]string{
		"@octocat": "octocat", "https://github.com/octocat/": "octocat", "a@example.com": refused, "a/b": refused,
	})
	parses(t, parseAuthor, map[string]string{"*[bot]": "*[bot]", "Mona Lisa": refused})
	parses(t, parseTeam, map[string]string{"https://github.com/orgs/acme/teams/web/members": "acme/web", "web": refused})
	parses(t, ParseBotToken, map[string]string{"bot12:ab": "12:ab", "Bot 12:ab": "12:ab", "bottle": "bottle", "12:ab/getMe": refused})
	parses(t, parseChat, map[string]string{"-1_001": "-1001", "−1001234567890": "-1001234567890", "0": refused})
}

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	parses(t, parseListen, map[string]string{
		"8080": "127.0.0.1:8080", ":8080": ":8080", "[::1]:0": "[::1]:0", "http://localhost:80/": "localhost:80",
		"localhost": refused, ":70000": refused, "https://localhost:80": refused,
	})
	parses(t, parsePublicURL, map[string]string{
		"pager.example.com/": "https://pager.example.com", "HTTP://Example.com:81/Pager//": "http://example.com:81/Pager",
		"ftp://example.com": refused, "https:/example.com": refused, "https://example.com/?a=b": refused,
	})
	parses(t, parseURL, map[string]string{"https://example.com/ping/?a=b": "https://example.com/ping/?a=b", "example.com": refused})
	parses(t, parseDatabase, map[string]string{"PostgreSQL:///pager": "postgresql:///pager", "pager.db": refused})
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	parses(t, parseDuration, map[string]string{"1H 30m": "1h30m0s", "0": "0s", "5": refused, "-5m": refused})
	parses(t, parsePoll, map[string]string{"OFF": "{0s 0s}", "5s": "{5s 5s}", "often": refused})
	parses(t, ParseQuietHours, map[string]string{
		"22:00 – 7:30": "22:00-07:30", "10 PM - 7:30am": "22:00-07:30", "10-7": refused, "22:00": refused, "9:00-09:00": refused,
	})
	for text, want := range map[string]int{"america/new york": -5, "EUROPE/BERLIN": 1, "utc": 0} {
		zone, err := ParseTimezone(text)
		if err != nil {
			t.Fatal(err)
		}
		_, offset := time.Date(2027, time.January, 1, 0, 0, 0, 0, zone).Zone()
		equal(t, offset, want*3600)
	}
	parses(t, ParseTimezone, map[string]string{"Berlin": refused})
}

func TestQuietHoursMayCrossMidnight(t *testing.T) {
	for want, q := range map[string]QuietHours{
		"qqqqqqq...............qq": {From: 22 * time.Hour, Until: 7 * time.Hour},
		"............qq..........": {From: 12 * time.Hour, Until: 14 * time.Hour},
		"........................": {},
	} {
		for hour, mark := range want {
			if got := q.Contains(time.Date(2027, time.January, 1, hour, 0, 0, 0, time.FixedZone("", 3600))); got != (mark == 'q') {
				t.Errorf("%v at %d o'clock: quiet is %t", q, hour, got)
			}
		}
	}
}

func TestASecretHidesItself(t *testing.T) {
	cfg := mustLoad(t, "[[people]]\ntelegram = 1\ngithub = 'a'\ntoken = 'hush'", minimalEnv("PAGER_GITHUB_TOKEN=hush")...)
	var out strings.Builder
	for _, v := range []any{cfg, cfg.GitHub.Token} {
		fmt.Fprintf(&out, "%v %+v %#v %s %q %d", v, v, v, v, v, v)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", v)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", v)
		if err := json.NewEncoder(&out).Encode(v); err != nil {
			t.Fatal(err)
		}
	}
	if strings.Contains(out.String(), "hush") || cfg.GitHub.Token.Reveal() != "hush" {
		t.Errorf("printed %s", out.String())
	}
}
