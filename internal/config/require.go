package config

import (
	"fmt"
	"slices"
)

// require reports the settings that are missing or do not go together. It asks
// whether a key was given, not whether it was valid, so that one slip makes one
// problem.
func (l *loader) require() {
	l.need("telegram.token", "get one from @BotFather")
	l.need("telegram.chat", `"pager setup" finds the chat's id`)
	if l.cfg.Telegram.Chat < 0 && !l.has("people") && len(l.tables("people")) == 0 {
		l.need("telegram.users", "in a group, only the users listed here or in [[people]] may press buttons")
	}
	if l.cfg.Telegram.Updates == UpdatesWebhook {
		l.need("public_url", `telegram.updates = "webhook" needs the address at which Telegram reaches pager`)
	}
	if l.has("control.repo") {
		l.need("control.secret", "the jobs of control.repo sign their answers with it")
	}
	l.requireCredential()
}

func (l *loader) requireCredential() {
	token, hasToken := l.find("github.token")
	switch isApp := l.has("github.app_id") || l.has("github.app_key"); {
	case isApp && hasToken:
		l.report(token, "cannot be used with an App; keep one, or make this token github.user_token")
	case isApp:
		l.need("github.app_id", "an App's key goes with the App ID on its settings page")
		l.need("github.app_key", "an App needs the private key from its settings page")
	default:
		l.need("github.token", "pager needs a personal access token, or github.app_id and github.app_key")
	}
}

func (l *loader) need(key, hint string) {
	if !l.has(key) {
		l.report(entry{key: key}, fmt.Sprintf("is missing; set it in the file or as %s (%s)", variable(key), hint))
	}
}

func (l *loader) has(key string) bool {
	_, ok := l.find(key)
	return ok
}

// find returns the entry that gives a key its value, in either form.
func (l *loader) find(key string) (entry, bool) {
	found := setting{key: key, secret: true}.among(slices.Concat(l.env, l.file))
	if len(found) == 0 {
		return entry{}, false
	}
	return found[0], true
}
