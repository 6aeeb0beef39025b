package app

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
)

func loadSettings(t *testing.T, file string, environ ...string) *settings {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "pager.toml"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	environ = append(environ, "PAGER_DATA="+dir, "PAGER_TELEGRAM_TOKEN="+fakegram.Token, "PAGER_TELEGRAM_CHAT=-1001")
	cfg, err := config.Load("", environ)
	if err != nil {
		t.Fatal(err)
	}
	s, err := newSettings(cfg, &sandbox.Network{})
	if err != nil {
		t.Fatal(err)
	}
	s.setOwnerLogin("owner")
	return s
}

func appKey(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

func TestWhoseTokenActsForAPerson(t *testing.T) {
	const (
		token     = "PAGER_GITHUB_TOKEN=shared"
		userToken = "PAGER_GITHUB_USER_TOKEN=owners"
		soleUser  = "PAGER_TELEGRAM_USERS=1"
		appID     = "PAGER_GITHUB_APP_ID=7"
		team      = "[[people]]\ntelegram = 1\ngithub = 'owner'\n[[people]]\ntelegram = 2\ngithub = 'other'\ntoken = 'others'"
	)
	key := "PAGER_GITHUB_APP_KEY=" + appKey(t)
	for name, test := range map[string]struct {
		settings *settings
		person   int64
		want     string // the setting that holds the token
		own      bool
	}{
		"a sole user":           {settings: loadSettings(t, "", token, soleUser), person: 1, want: "github.token", own: true},
		"a sole user of an App": {settings: loadSettings(t, "", appID, key, soleUser), person: 1, want: "github.app_key"},
		"an App's owner": {
			settings: loadSettings(t, team, appID, key, userToken), person: 1, want: "github.user_token", own: true,
		},
		"the token's owner in a team": {settings: loadSettings(t, team, token), person: 1, want: "github.token", own: true},
		"a member without a token":    {settings: loadSettings(t, team, token, "PAGER_TELEGRAM_USERS=3"), person: 3, want: "github.token"},
		"a member with a token":       {settings: loadSettings(t, team, token), person: 2, want: "people.other.token", own: true},
	} {
		client, own := test.settings.credential(test.person)
		if client != test.settings.tokens()[test.want] || own != test.own {
			t.Errorf("%s: want %s with own %t; own is %t", name, test.want, test.own, own)
		}
	}
}
