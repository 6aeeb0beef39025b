package config

import (
	"fmt"
	"slices"
)

// checkRequired reports the settings that are missing or do not go together. It
// asks whether a key was given, not whether it was valid, so that a bad value is
// not also reported as missing.
func (l *loader) checkRequired() {
	l.require("telegram.token", "get one from @BotFather")
	l.require("telegram.chat", `"pager setup" finds the chat's id`)
	isGroup := l.cfg.Telegram.Chat < 0
	hasPeople := l.has("people") || len(l.tables("people")) > 0
	if isGroup && !hasPeople {
		l.require("telegram.users", "in a group, only the users listed here or in [[people]] may press buttons")
	}
	if l.cfg.Telegram.Updates == UpdatesWebhook {
		l.require("public_url", `telegram.updates = "webhook" needs the address at which Telegram reaches pager`)
	}
	if l.has("control.repo") {
		l.require("control.secret", "the jobs of control.repo sign their answers with it")
	}
	l.requireCredential()
}

func (l *loader) requireCredential() {
	token, hasToken := l.find("github.token")
	isApp := l.has("github.app_id") || l.has("github.app_key")
	switch {
	case isApp && hasToken:
		l.report(token, "cannot be used with an App; keep one, or make this token github.user_token")
	case isApp:
		l.require("github.app_id", "an App's key goes with the App ID on its settings page")
		l.require("github.app_key", "an App needs the private key from its settings page")
	default:
		l.require("github.token", "pager needs a personal access token, or github.app_id and github.app_key")
	}
}

// require reports a key that has no value.
func (l *loader) require(key, hint string) {
	if !l.has(key) {
		l.report(entry{key: key}, fmt.Sprintf("is missing; set it in the file or as %s (%s)", variableName(key), hint))
	}
}

func (l *loader) has(key string) bool {
	_, ok := l.find(key)
	return ok
}

// find returns the entry that gives a key its value, directly or in its _file form.
func (l *loader) find(key string) (entry, bool) {
	found := withKeys(slices.Concat(l.env, l.file), key, key+fileSuffix)
	if len(found) == 0 {
		return entry{}, false
	}
	return found[0], true
}
