package config

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

// Any file and any variable give either settings or problems, and no problem
// shows a token.
func FuzzLoad(f *testing.F) {
	const token = "1:sesame"
	f.Add(minimalFile, "PAGER_TIMEZONE=Europe/Paris")
	f.Add("quiet_hours = '22:00-07:00'\n[schedule]\ncron = '*/15 * * * *'\n", "PAGER_GITHUB_REPOS=acme,acme/web")
	f.Add("[[rules]]\nlabel = 'bug'\naction = 'page'\n[[people]]\ntelegram = 1\ngithub = 'ada'\n", "PAGER_SCHEDULE_CRON=@every 1m")
	f.Add("listen = '127.0.0.1:8080'\ngithub = {poll = '1m'}\n", "PAGER_PUBLIC_URL=https://pager.example.com")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text, variable string) {
		input := strings.ToLower(text + variable)
		if strings.Contains(input, fileSuffix) || strings.Contains(input, "sesame") {
			t.Skip("it would read some other file, or quotes the token itself")
		}
		path := filepath.Join(dir, "pager.toml")
		write(t, path, text)
		cfg, err := Load(path, minimalEnv("PAGER_DATA="+dir, "PAGER_TELEGRAM_TOKEN="+token, variable))
		problems, _ := errors.AsType[Problems](err)
		switch {
		case err == nil && cfg == nil, err != nil && len(problems) == 0:
			t.Errorf("Load = %v, %v; want settings or problems", cfg, err)
		case err != nil && strings.Contains(err.Error(), token):
			t.Errorf("the token was shown: %v", err)
		}
	})
}
