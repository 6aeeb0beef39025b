package config

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/item"
)

func projectFile(t *testing.T, name string) string {
	t.Helper()
	text, err := readText("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheExampleLoads(t *testing.T) {
	equal(t, mustLoad(t, projectFile(t, "pager.example.toml")).Telegram.Chat, -1001234567890)
}

func TestTheExampleLoadsWithEverySettingEnabled(t *testing.T) {
	text := regexp.MustCompile(`(?m)^# (\w+ = |\[\[)`).ReplaceAllString(projectFile(t, "pager.example.toml"), "$1")
	// The only two that exclude each other are the token and the App.
	_, err := load(t, text)
	if err == nil || !strings.Contains(err.Error(), "cannot be used with an App") {
		t.Fatalf("with both credentials: %v", err)
	}
	entries, err := readFile("pager.toml")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range fileKeys() {
		shown := slices.ContainsFunc(entries, func(e entry) bool { return strings.TrimSuffix(e.key, fileSuffix) == key })
		if !shown && key != "people" && !strings.HasSuffix(key, fileSuffix) {
			t.Errorf("the example lacks %s", key)
		}
	}

	write(t, "app.pem", appKey)
	write(t, "pager.toml", strings.Replace(text, `token = "replace-with-the-github-token"`, "", 1))
	cfg, err := Load("pager.toml", []string{"PAGER_CONTROL_SECRET=chosen"})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []int{len(cfg.People), len(cfg.Rules)}, []int{1, 7})

	// The example is public, so it must not supply a secret that lets anyone in.
	equal(t, cfg.Admin.Token+cfg.Health.Token+cfg.GitHub.WebhookSecret, "")
	if _, err := Load("pager.toml", nil); err == nil || !strings.Contains(err.Error(), "control.secret: is missing") {
		t.Errorf("without a secret of one's own: %v", err)
	}
}

func TestTheManualHasEveryKeyAndNoOther(t *testing.T) {
	manual := projectFile(t, "docs/settings.md")
	for _, s := range slices.Concat(new(Config).settings(), personSettings(new(Person)), ruleSettings(new(item.Rule))) {
		want := "`" + s.key + "`"
		if s.isSecret {
			want += " 🔒"
		}
		if s.defaultValue != "" && s.key != "timezone" {
			want += " | `" + s.defaultValue + "`"
		}
		if !strings.Contains(manual, want) {
			t.Errorf("the manual lacks %s", want)
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)`").FindAllStringSubmatch(manual, -1) {
		if !slices.Contains(fileKeys(), row[1]) {
			t.Errorf("the manual has %s, which is no key", row[1])
		}
	}
}
