package config

import (
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
)

// A Secret is a string that prints as "[redacted]" in fmt, slog and JSON, or as
// nothing if it is empty. Fmt cannot call the methods of an unexported field,
// so do not print a struct that keeps one there.
type Secret string

// Reveal returns the secret itself.
func (s Secret) Reveal() string { return string(s) }

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "[redacted]"
}

// Format hides the secret from every verb, %#v and %d included.
func (s Secret) Format(f fmt.State, _ rune) { fmt.Fprint(f, s.String()) }

// LogValue implements [slog.LogValuer].
func (s Secret) LogValue() slog.Value { return slog.StringValue(s.String()) }

// MarshalText hides the secret from JSON and TOML encoders.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

var (
	headerSafe = regexp.MustCompile(`^[!-~]+$`)
	pathSafe   = regexp.MustCompile(`^[\w:.-]+$`)
	botPrefix  = regexp.MustCompile(`^(?i:bot) *(\d+:)`)
)

// ParseToken reads a secret that travels in an Authorization header.
func ParseToken(s string) (string, error) {
	if !headerSafe.MatchString(s) {
		return "", errors.New("has a space, a line break or a character outside ASCII in it; give the token alone")
	}
	return s, nil
}

// parseSigningSecret refuses a hidden character. Removing it and keeping it are
// both unsafe, since GitHub's copy of the secret may or may not have it.
func parseSigningSecret(s string) (string, error) {
	if hidden := describeHiddenChar(s); hidden != "" {
		return "", fmt.Errorf("has %s in it; type the secret again, here and on GitHub", hidden)
	}
	return s, nil
}

// ParseBotToken reads a bot's token. It drops the prefix "bot", which a token
// copied from one of the Bot API's URLs has.
func ParseBotToken(s string) (string, error) {
	s = botPrefix.ReplaceAllString(s, "$1")
	if !pathSafe.MatchString(s) {
		return "", errors.New("is not a bot's token; copy the one that @BotFather gave, which is digits, a colon and letters")
	}
	return s, nil
}

// parseAppKey also takes a key that is indented, or on one line with \n in it.
func parseAppKey(s string) (string, error) {
	var key strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(s, `\n`, "\n")) {
		key.WriteString(strings.TrimSpace(line) + "\n")
	}
	block, _ := pem.Decode([]byte(key.String()))
	if block == nil || !strings.HasSuffix(block.Type, "PRIVATE KEY") {
		return "", errors.New("is not a private key; " +
			"give the path of the App's .pem file as github.app_key_file or PAGER_GITHUB_APP_KEY_FILE")
	}
	return key.String(), nil
}
