package config

import (
	"os"
	"strings"
	"testing"

	"github.com/pager/pager/item"
)

// spaced has a value of every sort. A ␣ stands for a space, and a · for nothing.
const spaced = `
timezone = "America/New␣York·"
quiet_hours = "22:00␣-␣07:·00"
later = "1h,␣4·h,␣·"
data = "·/var/lib/pager␣"
public_url = "␣pager.·example.com"
[telegram]
token = "·1:fi·le␣"
chat = "·-100·7"
users = ["␣7·"]
"lay·out␣" = "·plain"
[github]
token = "fi·le"
webhook_secret = "·two words␣"
repos = ["acme␣/␣sh·op"]
[schedule]
cron = "*/5␣*␣*␣*␣*·"
[[people]]
telegram = "8␣"
github = "octo·cat"
[[rules]]
label = ["needs␣tri·age", "·bug␣"]
workflow = "Build,␣test"
environment = "pre␣prod"
branch = "ma·in"
action = "drop·"
`

func TestUnicodeSpacesAndInvisibleCharactersReadLikeCleanValues(t *testing.T) {
	read := func(space, nothing string) *Config {
		fill := strings.NewReplacer("␣", space, "·", nothing).Replace
		return mustLoad(t, fill(spaced), fill(`·PAGER_READ_ONLY␣=·"tr·ue"␣`), fill("PAGER_LISTEN=␣·"))
	}
	want := read(" ", "")
	equal(t, want.Rules[0].Label, []string{"needs triage", "bug"})
	equal(t, want.ReadOnly, true)
	for _, space := range "\u00a0\u2007\u2009\u202f\u3000" {
		for _, nothing := range "\u200b\u200d\u200e\u2060\ufeff\u00ad" {
			equal(t, read(string(space), string(nothing)), want)
		}
	}
}

func TestHiddenCharactersThatCannotBeGuessedAtAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		minimalFile + "webhook_secret = 'two\u00a0words'":            "github.webhook_secret: has a no-break or other special space (U+00A0)",
		minimalFile + "[control]\nsecret = 'se\u200bcret'":           "control.secret: has an invisible character (U+200B)",
		"data = 'my\u00a0data'\n" + minimalFile:                      "data: has a no-break or other special space (U+00A0)",
		minimalFile + "user_token_file = 'to\u200bken'":              "github.user_token_file: has an invisible character (U+200B)",
		minimalFile + "poll\u00a0= 'off'":                            "pager.toml:6: not valid TOML: this line has a no-break or other special space (U+00A0)",
		minimalFile + "[[rules]]\nlabel = '\u00a0'\naction = 'drop'": "rules.label: is empty",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFolderWhoseNameHasANoBreakSpaceIsUsed(t *testing.T) {
	dir := t.TempDir() + "/my\u00a0data"
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	equal(t, mustLoad(t, minimalFile, "PAGER_DATA="+dir).Data, dir)
}

func TestARuleMatchesALabelThatHasHiddenCharactersItself(t *testing.T) {
	for _, label := range []string{"needs\u00a0triage", "👨\u200d💻 dev", "⚠\ufe0f bug"} {
		rule := mustLoad(t, minimalFile+"[[rules]]\nlabel = '"+label+"'\naction = 'drop'").Rules[0]
		if !item.Matches(rule.Label, label) {
			t.Errorf("%q does not match %q", rule.Label, label)
		}
	}
}
